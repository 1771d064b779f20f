"""Gives each page a type, an age and a freshness."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cache, partial
from pathlib import Path

from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry
from memory_hygiene.layouts import index_age
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import index_facts, last_verified
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.ages import Committed, commit_times
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.text import dates

_EPOCH = date(1980, 1, 2)  # tools that have no time to give write 1970, or 1980 in a zip file
Dated = tuple[date | None, str | None]


def classify(memory: Memory) -> tuple[Entry, ...]:
    """Also fills `memory.entries`. The index is among them if it has facts of its own."""
    ledger = ledgers.ages(memory.settings.state_dir, memory.root)
    pages = (*memory.pages, *filter(None, [memory.index if _index_ages(memory) else None]))
    # An index may lie beside its root.
    top = memory.root.path if all(page.path.is_relative_to(memory.root.path) for page in pages[-1:]) else None
    commits = cache(lambda: commit_times(top or pages[-1].path.parent, pages, memory.cache))
    memory.entries = {page.path: _entry(page, memory, ledger, commits) for page in pages}
    return tuple(memory.entries.values())


def _index_ages(memory: Memory) -> bool:
    """Claim pages' index is `compact`'s to keep."""
    index, layout = memory.index, memory.layout
    if index is None or index.problem or layout.labelled:
        return False
    if layout.threshold(index, layout.type_of(index), memory.root, memory.settings) is None:
        return False
    try:
        return bool(index_facts.of(index))
    except Exception:  # the checks meet the same failure, and report it
        return False


def _entry(page: Page, memory: Memory, ledger: ledgers.Ledger, commits: Callable[[], dict[Path, Committed]]) -> Entry:
    settings, store = memory.settings, memory.layout
    kind = store.type_of(page)
    threshold = store.threshold(page, kind, memory.root, settings)
    unknown = Entry(page.path, memory.root.path, kind, page.digest, None, None, None, threshold, "AGE-UNKNOWN")
    if page.problem:  # a page that cannot be read may hold any date, so the file's time says nothing
        return unknown

    def aged(start: Dated) -> Entry:
        dated, source = max([start, *restarts], key=lambda pair: pair[0] or date.min)
        if dated is None:
            return unknown
        age = (settings.as_of - dated).days
        entry = replace(unknown, dated=dated, age_days=age, age_source=source, freshness="FRESH")
        if threshold is not None and age > threshold:
            return replace(entry, freshness="STALE")
        if age and store.overdue(page, dated, settings):
            # The page's own words have shortened its time.
            return replace(entry, freshness="STALE", threshold=age - 1)
        return entry

    try:
        restarts = _restarts(page, memory, ledger)
        written = _written(page, threshold, memory, ledger, commits)
        start = _by_its_own_word(page, memory, _by_its_facts(page, memory, ledger, written))
        return aged(start) if start == written else replace(aged(start), by_edit=aged(written))
    except HygieneError:
        raise
    except Exception as error:
        # Verifying turns this reason into a finding.
        return replace(unknown, reason=failures.describe(error))


def _usable(memory: Memory, day: date | None, source: str | None) -> Dated | None:
    return (day, source) if day and _EPOCH < day <= memory.settings.as_of else None


def _written(
    page: Page,
    threshold: int | None,
    memory: Memory,
    ledger: ledgers.Ledger,
    commits: Callable[[], dict[Path, Committed]],
) -> Dated:
    usable, key = partial(_usable, memory), ledgers.page_key(page.path, page.digest)
    return (
        usable(dates.parse_or_none(page.get("modified")), "modified")
        or usable(memory.layout.stamp_of(page), "stamp")
        or (key in ledger.repaired and (usable(*ledger.repaired[key]) or (None, None)))
        or (page.path in commits() and _committed(commits()[page.path], threshold, memory.settings.as_of))
        or usable(dates.of_timestamp(page.mtime or 0), "mtime")
        or (None, None)
    )


def _by_its_facts(page: Page, memory: Memory, ledger: ledgers.Ledger, written: Dated) -> Dated:
    if page is not memory.index or not written[0]:
        return written
    repaired = ledger.repaired.get(ledgers.page_key(page.path, index_age.digest(page)), (None, None))
    known = (written, _usable(memory, *repaired), _usable(memory, *index_age.since(page, memory)))
    return min(filter(None, known), key=lambda pair: pair[0] or date.max)


def _by_its_own_word(page: Page, memory: Memory, written: Dated) -> Dated:
    """A date for the whole page is its age, whatever was edited since. One for a part can only make it older."""
    told = last_verified.mentions(page)
    if not told or memory.layout.is_journal(page) or memory.layout.stamp_of(page):
        return written
    if page is memory.index:  # in a pointer's description, the date is that page's
        facts = index_facts.of(page)
        told = [each for each in told if each.is_whole or any(start <= each.offset < end for start, end in facts)]
    days = [(day, each.is_whole) for each in told if (day := each.day) and _usable(memory, day, "")]
    if whole := [day for day, is_whole in days if is_whole]:
        return max(whole), "last-verified"
    oldest = min(days)[0] if days else None
    return (oldest, "last-verified") if oldest and written[0] and oldest < written[0] else written


def _restarts(page: Page, memory: Memory, ledger: ledgers.Ledger) -> list[Dated]:
    digest = index_age.digest(page) if page is memory.index else page.digest
    found = (
        _usable(memory, dates.parse_or_none(page.nested("verified_at")), "verified_at"),
        _usable(memory, ledger.confirmed.get(ledgers.page_key(page.path, digest)), "confirmation"),
    )
    return list(filter(None, found))


def _committed(commit: Committed, threshold: int | None, today: date) -> Dated | None:
    """Where a shallow clone begins, a page is at least that old. That can make it stale, but never fresh."""
    day = dates.of_timestamp(commit.time) or date.min
    if not commit.is_exact and (threshold is None or (today - day).days <= threshold):
        return None, None
    return (day, "commit") if _EPOCH < day <= today else None
