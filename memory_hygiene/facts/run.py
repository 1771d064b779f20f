"""Checks the facts of a root's pages. A page is examined again only when it, or an answer that it got, has changed."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.memo import Memo
from memory_hygiene.core.model import Entry, Results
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
    split = {page.path: memory.layout.by_project(page, memory.root) for page in memory.texts if with_project}
    split = {path: parts for path, parts in split.items() if parts.keys() != {memory.root.project}}
    whole = {path: record for path, record in records.items() if path not in split}
    found = [Results(skipped=skipped), *for_each(memory, repo, whole, f"facts {with_project}", _examine)]
    found += (_check_part(memory, *part, records[path]) for path, parts in split.items() for part in parts.items())
    return Results.join(found)


def _check_part(memory: Memory, project: Path | None, part: Page, record: PageRecord) -> Results:
    """The blocks of a page that name a project of their own."""
    repo = repository.of(replace(memory.root, project=project), memory.settings, memory.cache)
    record = record._replace(project=project, shared=bool(repo and repo.has_commits))
    memo = Memo(memory.cache, Surroundings(repo, memory.settings.as_of))
    inputs = f"{part.fingerprint} {part.mtime} {record}"
    return memo.result("facts of a part", f"{part.path} {project}", inputs, partial(_examine, part, record))


def records_of(memory: Memory, repo: Repository | None) -> tuple[dict[Path, PageRecord], tuple[str, ...]]:
    """Also what could not be found out, for the report."""
    shared = repo.shared_pages(memory.root) if repo and repo.has_commits else set()
    written = {page.path: written_at(page, _entry(memory, page)) for page in memory.texts}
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


def _entry(memory: Memory, page: Page) -> Entry | None:
    entry = memory.entries.get(page.path)
    return entry and entry.as_written


def _record(memory: Memory, page: Page, written: float, shared: bool, lines: first_seen.Lines) -> PageRecord:
    entry = _entry(memory, page)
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
