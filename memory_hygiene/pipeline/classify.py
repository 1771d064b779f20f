"""Gives each page a type, an age and a freshness."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path

from memory_hygiene import dates
from memory_hygiene.git.ages import commit_times
from memory_hygiene.memory import Memory
from memory_hygiene.model import Entry, Freshness
from memory_hygiene.pages.page import Page
from memory_hygiene.state import ledger as ledgers

_EPOCH = date(1980, 1, 2)  # tools that have no time to give write 1970, or 1980 in a zip file
Dated = tuple[date | None, str | None]


def classify(memory: Memory) -> tuple[Entry, ...]:
    """Also fills `memory.entries`."""
    settings, store = memory.settings, memory.store
    ledger = ledgers.load(settings.state_dir, memory.root.path)
    commits = cache(lambda: commit_times(memory.root.path, memory.pages, memory.cache))
    entries = []
    for page in memory.pages:
        kind = store.type_of(page)
        dated, source = _dated(page, memory, ledger, commits)
        age = (settings.as_of - dated).days if dated else None
        threshold = store.threshold(page, kind, memory.root, settings)
        freshness: Freshness = "FRESH"
        if age is None:
            freshness = "AGE-UNKNOWN"
        elif threshold is not None and age > threshold:
            freshness = "STALE"
        elif age and store.overdue(page, dated, settings):
            # The page's own words have shortened its time.
            freshness, threshold = "STALE", age - 1
        entries.append(Entry(page.path, memory.root.path, kind, page.digest, dated, age, source, threshold, freshness))
    memory.entries = {entry.path: entry for entry in entries}
    return tuple(entries)


def _dated(page: Page, memory: Memory, ledger: ledgers.Ledger, commits: Callable[[], dict[Path, int]]) -> Dated:
    def usable(day: date | None, source: str | None) -> Dated | None:
        return (day, source) if day and _EPOCH < day <= memory.settings.as_of else None

    key = ledgers.page_key(page.path, page.digest)
    written = (
        usable(dates.parse_or_none(page.get("modified")), "modified")
        or usable(memory.store.stamp_of(page), "stamp")
        or (key in ledger.repaired and (usable(*ledger.repaired[key]) or (None, None)))
        or usable(dates.of_timestamp(commits().get(page.path, 0)), "commit")
        or usable(dates.of_timestamp(page.mtime or 0), "mtime")
        or (None, None)
    )
    restarts = (
        usable(dates.parse_or_none(page.nested("verified_at")), "verified_at"),
        usable(ledger.confirmed.get(key), "confirmation"),
    )
    return max(filter(None, (written, *restarts)), key=lambda pair: pair[0] or date.min)
