"""Runs the checks across pages. Those that compare pages run again only when a page, or an answer, has changed."""

from functools import partial
from pathlib import Path

from memory_hygiene.changes import archive
from memory_hygiene.core import digests
from memory_hygiene.core.memo import Memo
from memory_hygiene.core.model import Results
from memory_hygiene.crosspage import (
    conflict_markers,
    feedback,
    frontmatter,
    overflow,
    scope,
    stored_secrets,
    usefulness,
)
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.repo import repository
from memory_hygiene.repo.surroundings import Surroundings


def check(memory: Memory) -> Results:
    """A view narrowed by `memory.only` gets only the checks that need no other page."""
    alone = [
        stored_secrets.check(memory),
        conflict_markers.check(memory),
        Results(tuple(frontmatter.own_dates(memory))),
    ]
    if memory.only is not None:
        return Results.join([*alone, Results((*frontmatter.check(memory), *overflow.check(memory)))])
    return Results.join([*alone, compared(memory), *(each.check(memory) for each in (scope, feedback, usefulness))])


def compared(memory: Memory) -> Results:
    root, repo = memory.root, repository.of(memory.root, memory.settings, memory.cache)
    around, shared = Surroundings(repo, memory.settings.as_of), repo.shared_pages(root) if repo else set()
    pages = [f"{path} {page.fingerprint} {page.linked} {path in shared}" for path, page in memory.by_path.items()]
    archived = [] if root.single_file else archive.pages_in(root)
    inputs = digests.of([root.layout, root.project, *pages, *archived])
    work = partial(_compare, memory, shared, archived)
    return Memo(memory.cache, around).result("crosspage", str(root.path), inputs, work)


def _compare(memory: Memory, shared: set[Path], archived: list[str], around: Surroundings) -> Results:
    from memory_hygiene.crosspage import whole_root  # a scan that finds nothing changed loads none of these checks

    return whole_root.check(memory, shared, archived, around)
