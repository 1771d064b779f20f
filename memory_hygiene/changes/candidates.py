"""Pages that have had their day. Age alone is never enough."""

from __future__ import annotations

from memory_hygiene.core.model import Entry
from memory_hygiene.pages.lifecycle import says_ended
from memory_hygiene.pages.page import Page


def why_archive(page: Page, entry: Entry, all_gone: str) -> tuple[str, str] | None:
    """The reason and the evidence. Expired pages and exact duplicates come with their findings instead."""
    if entry.freshness != "STALE":
        return None
    if words := says_ended(page):
        return "it is stale, and says that it is superseded, retired or closed", words
    if all_gone and entry.type == "project":
        return "it is stale, and all the code that it cites is gone", all_gone
    return None
