import pytest

from tests.compaction.sample import Claims


@pytest.fixture
def store(project):
    return Claims(project)
