"""`conflict` between roots: memory against the instruction files beside it, and those against each other.

A file speaks for its own folder. So it overrides the files above it, and has no quarrel with another folder's. The
instruction files are found on the disk, and need not be among the roots; a finding on one that is not goes unshown.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import digests
from memory_hygiene.core.memo import Memo
from memory_hygiene.core.model import Fact, Finding, Results
from memory_hygiene.crosspage import reach, roles
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.layouts.instructions import Instructions
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import index_facts
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import relative
from memory_hygiene.repo import repository
from memory_hygiene.repo.surroundings import Surroundings

_USERS = 1000  # further from a project than any folder above it


class Compared(NamedTuple):
    page: Page
    source: Path  # its root. The pages of one root are compared by that root's own check
    distance: int | None  # in folders above the one in question; None for memory
    agent: str = ""


def check(memories: Sequence[Memory]) -> Results:
    """Pages outside `memory.only` take no part, unless they are instruction files."""
    job, parts = _Job(memories), list[Results]()
    folders: dict[Path | None, Memory] = {}
    for memory in memories:
        if holds_instructions(memory):
            folders.setdefault(job.folder_of(memory), memory)
        elif not memory.layout.virtual and memory.texts:
            parts.append(job.against_instructions(memory))
    return Results.join([*parts, *(job.among_instructions(*pair) for pair in folders.items())])


def holds_instructions(memory: Memory) -> bool:
    return isinstance(memory.layout, Instructions) or is_instructions(memory.root.path)


class _Job:
    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories, self._loaded = memories, cache(reach.nearest_first)
        self._pages: dict[Path, Page] = {}

    def folder_of(self, memory: Memory) -> Path | None:
        """A document that is only imported, or linked to, counts as its project's."""
        return reach.folder_of(memory.root.path) or memory.root.project

    def against_instructions(self, memory: Memory) -> Results:
        root = memory.root
        agent = root.layout.partition("-")[0]
        near = self._files_near(root.project, memory)
        others = [each for each in near if each.distance != _USERS or each.agent == agent]
        others = [each for each in others if not root.holds(each.page.path) and not reach.globs_of(each.page)]
        own = [Compared(page, root.path, None) for page in memory.texts]
        return _compared(f"memory {root.path}", memory, root.project, [own + others]) if others else Results()

    def among_instructions(self, folder: Path | None, memory: Memory) -> Results:
        groups: dict[tuple[str, str], list[Compared]] = defaultdict(list)
        near = self._files_near(folder, memory)
        agents = {each.agent for each in near if each.distance == 0}
        for one in near:
            if one.distance == 0 or (one.distance == _USERS and (not folder or one.agent in agents)):
                for glob in reach.globs_of(one.page) or [""]:
                    groups[glob, "" if folder else one.agent].append(one)
        several = [group for _, group in sorted(groups.items()) if len({each.source for each in group}) > 1]
        return _compared(f"instructions {folder}", memory, folder, several) if several else Results()

    @cached_property
    def _owners(self) -> dict[Path, Memory]:
        return {path: memory for memory in self._memories for path in memory.root.pages}

    def _files_near(self, folder: Path | None, asking: Memory) -> list[Compared]:
        found: dict[Path, Compared] = {}
        # The nearest come first, since a file may be loaded from several places.
        for file, place, home in self._loaded(folder):
            owner = self._owners.get(file)
            if file not in found and (owner is None or holds_instructions(owner)):
                distance = len(folder.parts) - len(home.parts) if folder and home else _USERS
                source = Path(os.path.realpath(place)) if file.is_relative_to(os.path.realpath(place)) else file
                found[file] = Compared(self._read(file, owner or asking), source, distance, reach.agent_of(place))
        return [one for _, one in sorted(found.items()) if not one.page.problem]

    def _read(self, file: Path, memory: Memory) -> Page:
        if file not in self._pages:
            known = memory.by_path.get(file)
            self._pages[file] = known or pages.read(file, memory.cache, known=memory.known_secrets)
        return self._pages[file]


def _compared(slot: str, memory: Memory, folder: Path | None, groups: list[list[Compared]]) -> Results:
    root = replace(memory.root, project=folder)
    repo = repository.of(root, memory.settings, memory.cache)
    told = [[(each.page.path, each.page.fingerprint, *each[1:]) for each in group] for group in groups]
    inputs = digests.of((root.layout, folder, told))
    memo = Memo(memory.cache, Surroundings(repo, memory.settings.as_of))
    kind = "beside" if memory.only is None else "beside a few"
    return memo.result(kind, slot, inputs, partial(_compare, memory, folder, groups))


def _compare(memory: Memory, folder: Path | None, groups: list[list[Compared]], around: Surroundings) -> Results:
    def name(path: Path) -> str:
        if not holds_instructions(memory) and memory.root.holds(path):
            return relative(path, memory.root.folder)
        if folder and path.is_relative_to(folder):
            return relative(path, folder)
        return f"~/{relative(path, Path.home())}" if path.is_relative_to(Path.home()) else str(path)

    found = (each for group in groups for each in _conflicts(memory, group, around, name))
    return Results(tuple(dict.fromkeys(found)))


def _conflicts(
    memory: Memory, group: Iterable[Compared], around: Surroundings, name: Callable[[Path], str]
) -> Iterator[Finding]:
    from memory_hygiene.crosspage import conflicts  # a scan that finds nothing changed loads no check

    def takes_part(one: Compared) -> bool:
        is_memory = one.distance is None
        return not is_memory or (roles.speaks_now(memory, one.page) and not roles.audience(memory, one.page))

    compared = {each.page.path: each for each in group if takes_part(each)}
    has_memory = not holds_instructions(memory)
    nearest = min((each.distance for each in compared.values() if each.distance is not None), default=0)

    def only_describes(page: Page, fact: Fact) -> bool:
        """A pointer's words repeat its page, which may be another reader's."""
        return page is memory.index and not any(start <= fact.start < end for start, end in index_facts.of(page))

    def standing(said: list[conflicts.Said]) -> list[conflicts.Said]:
        """From afar only rules apply: a path or a port there may well be another."""
        said = [each for each in said if not compared[each.page.path].distance or each.fact.kind in conflicts.RULES]
        paths = {each.page.path for each in said}
        said = [each for each in said if not _is_overridden(each.page.path, paths) and not only_describes(*each)]
        distances = [distance for each in said if (distance := compared[each.page.path].distance) is not None]
        return [
            each
            for each in said
            if not has_memory or compared[each.page.path].distance in (None, min(distances or [0]))
        ]

    def opposes(said: conflicts.Said, other: conflicts.Said) -> bool:
        own, theirs = compared[said.page.path], compared[other.page.path]
        if has_memory:  # a file further up serves other projects too, and is not at fault for this one's memory
            return theirs.distance is not None if own.distance is None else theirs.distance is None and not own.distance
        is_same_reader = theirs.distance == own.distance or theirs.agent == own.agent
        return own.source != theirs.source and own.distance == nearest and is_same_reader

    disputes = map(standing, conflicts.by_target([each.page for each in compared.values()], None).values())
    for said, other, proof in conflicts.disputed(disputes, lambda: around.repo, lambda: (), opposes):
        finding = conflicts.finding(said, other, proof, name)
        if not has_memory and compared[other.page.path].distance != nearest:
            fix = "Both are loaded. If this project is meant to be an exception, say so here."
            finding = replace(finding, severity="note", fix=fix)
        yield finding


def _is_overridden(file: Path, among: set[Path]) -> bool:
    return file.stem == "AGENTS" and file.with_name("AGENTS.override.md") in among
