import os
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Proof


def test_expected_slots_read_as_they_would_one_by_one(tmp_path):
    slots = [f"page-{number}" for number in range(250)]
    with Cache(tmp_path) as cache:
        for slot in slots[::2]:
            cache.put("kind", slot, "old", slot)
    with Cache(tmp_path) as cache:
        cache.expect(slots)
        assert cache.get("kind", slots[0], "old") == slots[0]
        cache.put("kind", slots[1], "old", "added")
        cache.put("kind", slots[2], "new", "changed")
        cache.flush()
        assert [cache.get("kind", slot, "old") for slot in slots[:4]] == [slots[0], "added", None, None]
        assert [cache.get("kind", slot, "old") for slot in slots[4:]] == [
            None if number % 2 else slots[number] for number in range(4, 250)
        ]
        assert cache.get("other", slots[4], "old") is None


class Call:
    """Pickles as a call."""

    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize("function", [os.mkdir, Path.touch, Cache], ids=["function", "method", "own class"])
def test_a_pickle_that_is_no_value_reads_as_empty_and_runs_nothing(tmp_path, function):
    value = [Proof("place", 1, 2), date(2026, 1, 1), tmp_path]
    with Cache(tmp_path) as cache:
        cache.put("kind", "call", "", [Call(function, tmp_path / "ran")])
        cache.put("kind", "value", "", value)
    with Cache(tmp_path) as cache:
        assert (cache.get("kind", "call"), cache.get("kind", "value")) == (None, value)
    assert not (tmp_path / "ran").exists()


def test_a_damaged_value_is_worked_out_again(tmp_path):
    with Cache(tmp_path) as cache:
        cache.put("kind", "slot", "", "old")
    with closing(sqlite3.connect(tmp_path / "cache-1.sqlite")) as db, db:
        db.execute("UPDATE memo SET value = substr(value, 1, 5)")
    with Cache(tmp_path) as cache:
        assert cache.memo("kind", "slot", "", lambda: "new") == "new"
