"""Checks of the pages themselves and of how they hang together. To add one, list it here or in `across`."""

from __future__ import annotations

from memory_hygiene.memory import Memory
from memory_hygiene.model import Results


def run(memory: Memory) -> Results:
    """A view narrowed by `memory.only` gets only the checks that need no other page."""
    # The hook imports this package on every read, and must not pay for checks that it does not run.
    from memory_hygiene.review import stored_secrets

    if memory.only is not None:
        from memory_hygiene.review import frontmatter, overflow

        return Results((*stored_secrets.check(memory).findings, *frontmatter.check(memory), *overflow.check(memory)))
    from memory_hygiene.review import feedback, scope, usefulness, whole_root

    return Results.join(each.check(memory) for each in (stored_secrets, whole_root, scope, feedback, usefulness))
