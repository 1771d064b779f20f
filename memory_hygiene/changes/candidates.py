"""Pages that have had their day. Age alone is never enough."""

from __future__ import annotations

import re

from memory_hygiene.model import Entry
from memory_hygiene.pages.page import Page

_ENDED = r"superseded|retired|closed|obsolete"
_WORD = rf"(?:{_ENDED})(?!\w|-\w|\?)"
# "Closed" also begins sentences about connections and tickets, so the word must stand as a label.
_LABEL = re.compile(
    rf"(?i)^[\W_]*(?:(?:status[\W_]+|this (?:page|note|memory|plan) (?:is|was|has been) (?:now )?){_WORD}"
    rf"|(?:{_ENDED})(?:[*_\])]*\s*(?:$|[:—–(]|\.(?!\w)|- |\d{{4}}-)|[*_\]](?!\w)| (?:on|as of) \d)|superseded by\b)"
)
_TAG = re.compile(rf"(?i)[(\[](?:{_ENDED})[)\]]\s*$")


def why_archive(page: Page, entry: Entry, all_gone: str) -> tuple[str, str] | None:
    """The reason and the evidence. Expired pages and exact duplicates come with their findings instead."""
    if entry.freshness != "STALE":
        return None
    if words := says_ended(page):
        return "it is stale, and says that it is superseded, retired or closed", words
    if all_gone and entry.type == "project":
        return "it is stale, and all the code that it cites is gone", all_gone
    return None


def says_ended(page: Page) -> str:
    """The page's own words for it, from its frontmatter, its title or its first line."""
    if re.match(rf"(?i){_WORD}", page.get("status")):
        return f"status: {page.get('status')}"
    if successor := page.get("superseded_by") or page.get("superseded-by"):
        return f"superseded_by: {successor}"
    opening = [line.strip() for line in page.body[:1500].split("\n") if line.strip()][:2]
    titled = bool(opening) and opening[0].startswith("#")
    lines = (page.get("name"), page.get("description"), *opening[: 1 + titled])
    return next((line[:200] for line in lines if _LABEL.match(line[:200]) or _TAG.search(line[-40:])), "")
