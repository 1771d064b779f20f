"""Runs every check that needs no network on one root."""

from __future__ import annotations

from memory_hygiene import checks, review
from memory_hygiene.memory import Memory
from memory_hygiene.model import Finding, Results


def verify_local(memory: Memory) -> Results:
    parts = (_unreadable(memory), checks.run(memory), review.run(memory), memory.store.check(memory))
    return Results.join(parts)


def _unreadable(memory: Memory) -> Results:
    problems = [(page.path, page.problem) for page in memory.by_path.values() if page.problem]
    problems += [(folder, f"the folder cannot be listed: {why}") for folder, why in memory.root.unlisted]
    return Results(
        tuple(
            Finding("unreadable", "error", path, None, path.name, f"{path.name} cannot be read: {why}", why)
            for path, why in problems
        )
    )
