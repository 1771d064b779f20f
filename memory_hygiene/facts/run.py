"""Checks the facts of a root's pages. A page is examined again only when it, or an answer that it got, has changed."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.memo import Memo
from memory_hygiene.core.model import Results
from memory_hygiene.facts.record import PageRecord, written_at
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import repository
from memory_hygiene.repo.repository import Repository
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.state import first_seen

T = TypeVar("T")


def check(memory: Memory, *, with_project: bool = True) -> Results:
    """Without the project there is only the calendar to check against, which takes no time."""
    if not memory.texts:
        return Results()
    repo = repository.of(memory.root, memory.settings, memory.cache) if with_project else None
    records, skipped = records_of(memory, repo)
    return Results.join([Results(skipped=skipped), *for_each(memory, repo, records, f"facts {with_project}", _examine)])


def records_of(memory: Memory, repo: Repository | None) -> tuple[dict[Path, PageRecord], tuple[str, ...]]:
    """Also what could not be found out, for the report."""
    shared = repo.shared_pages(memory.root) if repo and repo.has_commits else set()
    written = {page.path: written_at(page, memory.entries.get(page.path)) for page in memory.texts}
    skipped, lines = [], dict[Path, first_seen.Lines]()
    try:
        if outside := [(page, written[page.path]) for page in memory.texts if page.path in shared]:
            lines = first_seen.update(memory.root.path, outside)
    except HygieneError as error:
        skipped.append(f"lines were dated by their pages alone: {error}")
    records = {
        page.path: _record(memory, page, written[page.path], page.path in shared, lines.get(page.path, ()))
        for page in memory.texts
    }
    return records, tuple(skipped)


def for_each(
    memory: Memory,
    repo: Repository | None,
    records: Mapping[Path, PageRecord],
    kind: str,
    work: Callable[[Page, PageRecord, Surroundings], T],
) -> Iterator[T]:
    memo = Memo(memory.cache, Surroundings(repo, memory.settings.as_of))
    for path, record in records.items():
        page = memory.by_path[path]
        yield memo.result(kind, str(path), f"{page.fingerprint} {page.mtime} {record}", partial(work, page, record))


def _record(memory: Memory, page: Page, written: float, shared: bool, lines: first_seen.Lines) -> PageRecord:
    entry = memory.entries.get(page.path)
    return PageRecord(
        root=memory.root.path,
        project=memory.root.project,
        dated=entry.dated if entry else None,
        age_source=entry.age_source if entry else None,
        freshness=entry.freshness if entry else "",
        written_at=written,
        due=memory.is_due(page),
        journal=memory.layout.is_journal(page),
        condition=memory.layout.condition(page),
        shared=shared,
        first_seen=lines,
    )


def _examine(page: Page, record: PageRecord, around: Surroundings) -> Results:
    from memory_hygiene.facts.examine import examine  # a scan that finds nothing changed loads no check

    return examine(page, record, around)
