import pytest

from tests.repo.shop import Shop


@pytest.fixture
def shop(tmp_path, monkeypatch):
    made = Shop(tmp_path.resolve() / "shop")
    monkeypatch.chdir(made.path)
    return made
