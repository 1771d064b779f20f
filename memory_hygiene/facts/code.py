"""Checks each page's claims against its project. A page is examined again only when it or what it cites changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from memory_hygiene import statements
from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Finding, Outcome, Proof, Repair, Results, Splice
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.worktree import Worktree
from memory_hygiene.text.filenames import is_memory

if TYPE_CHECKING:
    from memory_hygiene.facts.context import Watch
    from memory_hygiene.facts.difference import Difference
    from memory_hygiene.facts.project import Project


class _Shared:
    """One look at a project, which the roots of one scan share."""

    def __init__(self, folder: Path) -> None:
        self.taken_at = time.time()
        self.tree = Worktree(folder)

    @cached_property
    def project(self) -> Project:
        from memory_hygiene.facts.project import Project

        return Project(self.tree)


_LATEST: WeakKeyDictionary[Cache, _Shared] = WeakKeyDictionary()


def check(memory: Memory, checks: Mapping[str, str]) -> Results:
    """`checks` names, for each kind of claim, the module of this package that checks it."""
    if not memory.texts:
        return Results()
    shared = _shared(memory)
    apart = _apart(memory, shared.tree) if shared else ()
    state = shared.tree.mark(apart) if shared else ""
    rows = {page.path: memory.cache.get("drift", str(page.path), _mark(memory, page, state)) for page in memory.texts}
    if pending := [page for page in memory.texts if not _is_valid(rows[page.path])]:
        with shared.project.opened(memory.cache, apart) if shared else nullcontext() as project:
            for page, row, watch in _renewed(memory, pending, project, checks, state):
                rows[page.path], mark = row, _mark(memory, page, state)
                memory.cache.put("drift", str(page.path), mark, row)
                memory.cache.put("drift-watch", str(page.path), mark, vars(watch))
    return Results.join(_results(page, rows[page.path]) for page in memory.texts)


def _renewed(
    memory: Memory, pending: list[Page], project: Project | None, checks: Mapping[str, str], state: str
) -> Iterator[tuple[Page, list[Any], Watch]]:
    from memory_hygiene.facts import difference, examine

    spared = {}
    if project and memory.only is None:
        slot = str(memory.root.path), str(project.tree.project)
        before = memory.cache.get("project-look", *slot)
        if not before or before["state"] != state:
            now = difference.look(project.tree) | {"state": state}
            if before and (changes := difference.since(project, before, now)):
                spared = dict(_spared(memory, pending, changes, before["state"]))
            memory.cache.put("project-look", *slot, now)
    yield from ((page, *spared[page.path]) for page in pending if page.path in spared)
    rest = [page for page in pending if page.path not in spared]
    for page, results, probes, watch in examine.pages(memory, rest, project, checks):
        yield page, _row(results, probes), watch


def _spared(
    memory: Memory, pending: list[Page], changes: Difference, state: str
) -> Iterator[tuple[Path, tuple[list[Any], Watch]]]:
    """The pages whose results from the project's earlier `state` still hold."""
    from memory_hygiene.facts.context import Watch

    for page in pending:
        key = str(page.path), _mark(memory, page, state)
        row, fields = memory.cache.get("drift", *key), memory.cache.get("drift-watch", *key)
        if fields and _is_valid(row) and changes.spares(page, watch := Watch(**fields)):
            yield page.path, (row, watch)


def cited_files(memory: Memory, page: Page) -> list[Path]:
    """The project's files that the page cites as current and that exist now. None is a symlink or lies behind one."""
    shared = _shared(memory)
    if shared is None:
        return []
    cited = (claim for claim in statements.of_page(memory, page) if claim.kind == "path" and not claim.past)
    found = (shared.project.locate(claim.target, page.path) for claim in cited)
    files = dict.fromkeys(shared.tree.top / paths[0] for paths in found if len(paths) == 1)
    return [file for file in files if os.path.isfile(file) and os.path.realpath(file) == str(file)]


def read_names(memory: Memory) -> None:
    """Puts the names in the project's code into the cache."""
    if shared := _shared(memory):
        with shared.project.opened(memory.cache, _apart(memory, shared.tree)) as project:
            project.names()


def read_history(memory: Memory, pages: Sequence[Page]) -> None:
    """Puts as much of the project's history into the cache as these pages will need."""
    from memory_hygiene.facts import symbols

    if shared := _shared(memory):
        with shared.project.opened(memory.cache, _apart(memory, shared.tree)) as project:
            symbols.read_ahead(project, pages)


def _shared(memory: Memory) -> _Shared | None:
    folder, known = memory.root.project, _LATEST.get(memory.cache)
    if folder is None or not os.path.isdir(folder):
        return None
    if known is None or known.tree.project != folder or not 0 < memory.root.listed_at <= known.taken_at:
        known = _LATEST[memory.cache] = _Shared(folder)
    return known


def _apart(memory: Memory, tree: Worktree) -> tuple[str, ...]:
    """How the paths of the memory and of our own files begin. Wherever they lie, they are not code."""
    own = (memory.root.path, memory.settings.state_dir, places.cache_dir())
    inside = (tree.relative(path) for path in own if not tree.project.is_relative_to(path))
    starts = (name if os.path.isfile(tree.top / name) else f"{name}/" for name in inside if name)
    return tuple(start for start in starts if not is_memory(start))


def _mark(memory: Memory, page: Page, state: str) -> str:
    entry = memory.entries.get(page.path)
    age = entry and f"{entry.dated} {entry.age_source} {entry.freshness}"
    asked = memory.is_due(page), memory.layout.is_journal(page), memory.settings.offline
    return f"{state} {page.fingerprint} {page.mtime} {age} {asked}"


def _is_valid(row: list[Any] | None) -> bool:
    """Ignored files are no part of the project's mark, so those that mattered are looked at again."""
    return row is not None and all(os.path.lexists(path) == existed for path, existed in row[3])


def _row(results: Results, probes: dict[str, bool]) -> list[Any]:
    findings = []
    for each in results.findings:
        edits = each.repair.edits if each.repair else ()
        splices = [[edit.start, edit.end, edit.text] for edit in edits if isinstance(edit, Splice)]
        words = [each.subject, each.message, each.evidence, each.fix, each.commit]
        findings.append([each.rule, each.severity, splices, each.line, *words])
    outcomes = [[each.status, each.detail, each.proofs] for each in results.outcomes]
    return [findings, outcomes, [*results.skipped], [*probes.items()]]


def _results(page: Page, row: list[Any]) -> Results:
    findings = []
    for rule, severity, splices, line, subject, message, evidence, fix, commit in row[0]:
        repair = Repair("update", tuple(page.splice(*each) for each in splices)) if splices else None
        findings.append(Finding(rule, severity, page.path, line, subject, message, evidence, fix, commit, repair))
    outcomes = (Outcome(page.path, status, detail, tuple(starmap(Proof, proofs))) for status, detail, proofs in row[1])
    return Results(tuple(findings), tuple(outcomes), tuple(row[2]))
