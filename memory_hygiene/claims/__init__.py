"""Text in, claims out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from memory_hygiene.model import Claim

if TYPE_CHECKING:
    from memory_hygiene.memory import Memory
    from memory_hygiene.pages.page import Page


def of_page(memory: Memory, page: Page) -> list[Claim]:
    """The page's claims about its project, current and past.

    Kinds: path, symbol, script, version, commit, branch, tag, and status (an open one, such as "pending").
    """
    sentences, rows = rows_of(memory, page)
    return [Claim(*[*row[:5], sentences[row[5]], *row[6:]]) for row in rows]


def rows_of(memory: Memory, page: Page) -> Any:
    """The claims as the cache holds them."""
    journal = memory.store.is_journal(page)

    def extract() -> list[object]:
        from memory_hygiene.claims.extract import claims
        from memory_hygiene.claims.reader import Reader

        found = claims(Reader(page, journal=journal))
        # Many claims share a sentence, which is stored once.
        sentences = {sentence: at for at, sentence in enumerate(dict.fromkeys(each.sentence for each in found))}
        return [[*sentences], [[*(vars(each) | {"sentence": sentences[each.sentence]}).values()] for each in found]]

    return memory.cache.memo("claims", str(page.path), f"{page.digest} {journal}", extract)
