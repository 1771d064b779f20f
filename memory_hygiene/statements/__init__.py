"""Text in, claims out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memory_hygiene.statements.mentions import Mentions

if TYPE_CHECKING:
    from memory_hygiene.layouts.memory import Memory
    from memory_hygiene.pages.page import Page


def of_page(memory: Memory, page: Page) -> Mentions:
    """What the page names of its project, as current or as past."""
    return Mentions(page, memory.cache, journal=memory.layout.is_journal(page))
