"""The checks that look at all of a root's pages together."""

from collections.abc import Sequence
from pathlib import Path

from memory_hygiene.core.model import Results
from memory_hygiene.crosspage import (
    catalog,
    conflicts,
    duplicates,
    frontmatter,
    linkage,
    merging,
    overflow,
    repeats,
    succession,
    superseded_links,
)
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.crosspage.removed_pages import RemovedPages
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.repo.surroundings import Surroundings


def check(memory: Memory, shared: set[Path], archived: Sequence[str], around: Surroundings) -> Results:
    """`shared` are the pages that serve every branch."""
    if memory.layout.virtual:  # its records are not pages, and the layout reviews them itself
        return Results()
    graph, finder = Graph(memory), duplicates.Finder.of(memory)
    catalog.save(memory, finder)
    return Results(
        (
            *frontmatter.check(memory),
            *overflow.check(memory, graph),
            *linkage.check(graph, shared, around, RemovedPages(memory, archived, around)),
            *succession.check(graph),
            *superseded_links.check(graph),
            *(each for page in memory.texts for each in repeats.check(memory, page)),
            *merging.check(graph, finder),
            *conflicts.check(memory, memory.texts, lambda: around.repo, lambda: shared, loosely=True),
        )
    )
