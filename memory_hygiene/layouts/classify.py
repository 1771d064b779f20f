"""Gives each page a type, an age and a freshness."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path

from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.ages import Committed, commit_times
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.text import dates

_EPOCH = date(1980, 1, 2)  # tools that have no time to give write 1970, or 1980 in a zip file
Dated = tuple[date | None, str | None]


def classify(memory: Memory) -> tuple[Entry, ...]:
    """Also fills `memory.entries`."""
    ledger = ledgers.load(memory.settings.state_dir, memory.root.path)
    commits = cache(lambda: commit_times(memory.root.path, memory.pages, memory.cache))
    memory.entries = {page.path: _entry(page, memory, ledger, commits) for page in memory.pages}
    return tuple(memory.entries.values())


def _entry(page: Page, memory: Memory, ledger: ledgers.Ledger, commits: Callable[[], dict[Path, Committed]]) -> Entry:
    settings, store = memory.settings, memory.layout
    kind = store.type_of(page)
    threshold = store.threshold(page, kind, memory.root, settings)
    known = (page.path, memory.root.path, kind, page.digest)
    try:
        # A page that cannot be read may hold any date, so the file's time says nothing.
        dated, source = (None, None) if page.problem else _dated(page, threshold, memory, ledger, commits)
        if dated is None:
            return Entry(*known, None, None, None, threshold, "AGE-UNKNOWN")
        age = (settings.as_of - dated).days
        if threshold is not None and age > threshold:
            return Entry(*known, dated, age, source, threshold, "STALE")
        if age and store.overdue(page, dated, settings):
            # The page's own words have shortened its time.
            return Entry(*known, dated, age, source, age - 1, "STALE")
        return Entry(*known, dated, age, source, threshold, "FRESH")
    except HygieneError:
        raise
    except Exception as error:
        # Verifying turns this reason into a finding.
        return Entry(*known, None, None, None, threshold, "AGE-UNKNOWN", reason=failures.describe(error))


def _dated(
    page: Page,
    threshold: int | None,
    memory: Memory,
    ledger: ledgers.Ledger,
    commits: Callable[[], dict[Path, Committed]],
) -> Dated:
    def usable(day: date | None, source: str | None) -> Dated | None:
        return (day, source) if day and _EPOCH < day <= memory.settings.as_of else None

    key = ledgers.page_key(page.path, page.digest)
    written = (
        usable(dates.parse_or_none(page.get("modified")), "modified")
        or usable(memory.layout.stamp_of(page), "stamp")
        or (key in ledger.repaired and (usable(*ledger.repaired[key]) or (None, None)))
        or (page.path in commits() and _committed(commits()[page.path], threshold, memory.settings.as_of))
        or usable(dates.of_timestamp(page.mtime or 0), "mtime")
        or (None, None)
    )
    restarts = (
        usable(dates.parse_or_none(page.nested("verified_at")), "verified_at"),
        usable(ledger.confirmed.get(key), "confirmation"),
    )
    return max(filter(None, (written, *restarts)), key=lambda pair: pair[0] or date.min)


def _committed(commit: Committed, threshold: int | None, today: date) -> Dated | None:
    """Where a shallow clone begins, a page is at least that old. That can make it stale, but never fresh."""
    day = dates.of_timestamp(commit.time) or date.min
    if not commit.is_exact and (threshold is None or (today - day).days <= threshold):
        return None, None
    return (day, "commit") if _EPOCH < day <= today else None
