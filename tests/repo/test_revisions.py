"""Any commit, or the work tree, as a revision."""

from contextlib import contextmanager

import pytest

from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.repo import definitions, repository
from tests.repo.shop import TAX


@contextmanager
def opened(shop):
    settings = shop.settings()
    with Cache() as cache:
        yield repository.of(*enumerate_roots([shop.memory], settings), settings, cache)


@pytest.fixture
def parsed(monkeypatch):
    paths, real = [], definitions.read
    monkeypatch.setattr(definitions, "read", lambda path, text: paths.append(path) or real(path, text))
    return paths


def test_each_revision_has_its_own_files_and_definitions(shop):
    shop.write("lib/limits.py", "MAX_ITEMS = 20\n")
    shop.remember()
    old = shop.commit(age=60)
    shop.rework()
    shop.write("lib/limits.py", "\nMAX_ITEMS = 30\n")
    new = shop.commit(age=20)
    shop.write("lib/limits.py", "# Raised\n\nMAX_ITEMS = 40\n")
    shop.write("lib/use.py", "print(MAX_ITEMS)\n")
    with opened(shop) as repo:
        revisions = [repo.at(old), repo.at(new), repo.at("refs/heads/main"), repo.at()]
        limits = [
            (path, own.first_line, own.value) for each in revisions for path, own in each.code.defining("MAX_ITEMS")
        ]
        assert limits == [("lib/limits.py", *each) for each in ((1, "20"), (2, "30"), (2, "30"), (3, "40"))]
        assert repo.at(old).paths.all() == ["lib/cart.py", "lib/limits.py", "lib/tax.py", "package.json"]
        assert repo.at(old).read("lib/tax.py") == TAX.encode() and repo.at().read("lib/tax.py") is None
        assert [each.name for each in repo.at(old).code.definitions("lib/cart.py")] == ["add_to_cart", "empty_cart"]
        assert [each.name for each in repo.at().code.definitions("lib/cart.py")] == ["add_to_cart"]
        assert repo.at().code.definitions("lib/tax.py") is None


def test_a_blob_is_parsed_once_and_only_when_asked_for(shop, parsed):
    old = shop.commit(age=60)
    shop.rework()
    for _ in range(2):
        with opened(shop) as repo:
            homes = [path for name in (old, "") for path, _ in repo.at(name).code.defining("tax_of")]
        assert homes == ["lib/tax.py", "lib/vat.py"] and parsed == ["lib/tax.py"]


def test_a_secret_literal_stays_out_of_the_cache(shop):
    token, password = "ghp_" + "a1B2c3D4" * 4 + "e5F6", "tr0ub4dor-horse-9"
    shop.write("lib/keys.py", f'HOOK = "{token}"\nDB_PASSWORD = "{password}"\nREGION = "eu-north"\n')
    old = shop.commit(age=60)
    shop.write("lib/keys.yaml", f"hook: {token}\npassword: {password}\n")
    shop.git("add", "-A")
    with opened(shop) as repo:
        assert len(repo.at(old).code.definitions("lib/keys.py")) == 3
        assert len(repo.at().code.definitions("lib/keys.yaml")) == 2
    stored = b"".join(file.read_bytes() for file in places.cache_dir().rglob("*") if file.is_file())
    assert b"eu-north" in stored and token.encode() not in stored and password.encode() not in stored
