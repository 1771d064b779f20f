"""Quick answers about one page or one text, for the agent's side. `memory.only` may be set, and is not heeded.

The first call on a root that was never scanned, or has changed much since, reads every page.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core.model import Finding
from memory_hygiene.crosspage import overflow, stored_secrets, whole_root
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page


def most_like(memory: Memory, text: str, among: Callable[[Page], bool] = lambda _: True) -> Page | None:
    """The current page that makes the same claim as the text, or a changed form of it; None if there is none."""
    from memory_hygiene.crosspage import neighbours

    return neighbours.most_like(memory, text, among)


def findings_for(memory: Memory, path: Path) -> list[Finding]:
    """One file's `secret`, `conflict` and `duplicate` findings; for the index, `index-overflow` too."""
    alone = replace(memory, only=frozenset([path]))
    page = alone.by_path.get(path)
    if page is None or page.problem:
        return []
    across = whole_root.last_found(memory, path)
    if across is None:
        from memory_hygiene.crosspage import neighbours

        across = neighbours.findings(memory, page)
    return [*stored_secrets.of_page(page), *overflow.check(alone), *across]
