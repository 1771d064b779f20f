"""The checks whose results are cached for a whole root. A warm scan never imports this."""

from __future__ import annotations

from memory_hygiene.core.model import Results
from memory_hygiene.crosspage import (
    catalog,
    conflicts,
    duplicates,
    frontmatter,
    linkage,
    merging,
    overflow,
    removals,
    succession,
)
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.layouts.memory import Memory


def check(memory: Memory, probes: Probes) -> Results:
    if memory.layout.virtual:  # its records are not pages, and the layout reviews them itself
        return Results()
    graph = Graph(memory)
    finder = duplicates.Finder.of(memory)
    with conflicts.kept_readings(memory) as readings:
        catalog.save(memory, finder, readings)
        disputes = list(conflicts.check(memory, readings, probes, removals.hinted(memory, readings, probes)))
    return Results(
        (
            *frontmatter.check(memory),
            *overflow.check(memory, graph),
            *linkage.check(graph, probes),
            *succession.check(graph),
            *merging.check(graph, finder),
            *disputes,
        )
    )
