"""Checks of the pages themselves and of how they hang together. To add one, list it here or in `across`."""

from __future__ import annotations

import hashlib
from collections.abc import Callable

from memory_hygiene import codec
from memory_hygiene.memory import Memory
from memory_hygiene.model import Results
from memory_hygiene.review import feedback, scope, stored_secrets, usefulness
from memory_hygiene.review.probes import Probes


def _across(memory: Memory) -> Results:
    """What follows from the pages alone is worked out again only when a page, or a file that was probed, changes."""
    root = memory.root
    pages = [f"{page.path} {page.digest} {page.linked}" for page in memory.by_path.values()]
    mark = hashlib.sha256(ascii((root.layout, str(root.project), pages)).encode()).hexdigest()
    known = memory.cache.get("review", str(root.path), mark)
    if known and Probes(known["probes"]).hold():
        return codec.load(Results, known["results"])
    from memory_hygiene.review import across

    probes = Probes()
    results = across.check(memory, probes)
    memory.cache.put("review", str(root.path), mark, {"probes": probes.marks, "results": codec.dump(results)})
    return results


CHECKS: tuple[Callable[[Memory], Results], ...] = (
    stored_secrets.check,
    _across,
    scope.check,
    feedback.check,
    usefulness.check,
)


def run(memory: Memory) -> Results:
    """A view narrowed by `memory.only` gets only the checks that need no other page."""
    if memory.only is None:
        return Results.join(check(memory) for check in CHECKS)
    from memory_hygiene.review import frontmatter, overflow

    return Results((*stored_secrets.check(memory).findings, *frontmatter.check(memory), *overflow.check(memory)))
