"""Checks of the pages themselves and of how they hang together. To add one, list it here or in `across`."""

from __future__ import annotations

from memory_hygiene.core.model import Results
from memory_hygiene.layouts.memory import Memory


def run(memory: Memory) -> Results:
    """A view narrowed by `memory.only` gets only the checks that need no other page."""
    # The hook imports this package on every read, and must not pay for checks that it does not run.
    from memory_hygiene.crosspage import conflict_markers, stored_secrets

    if memory.only is not None:
        from memory_hygiene.crosspage import frontmatter, overflow

        own = Results((*frontmatter.check(memory), *overflow.check(memory)))
        return Results.join([stored_secrets.check(memory), conflict_markers.check(memory), own])
    from memory_hygiene.crosspage import feedback, scope, usefulness, whole_root

    every = (stored_secrets, conflict_markers, whole_root, scope, feedback, usefulness)
    return Results.join(each.check(memory) for each in every)
