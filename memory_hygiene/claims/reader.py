"""Tells a current claim from history, one token at a time. The words are in `cues.py`."""

from __future__ import annotations

import re
from functools import cache, cached_property
from typing import NamedTuple

from memory_hygiene.claims.blocks import Outline
from memory_hygiene.claims.cues import CUES
from memory_hygiene.pages.page import Page

_DATE = r"(?<!\d)20\d\d[-_/.年]?(?:0[1-9]|1[0-2])[-_/.月]?[0-3]\d(?!\d)"
_REACH = 200


class Reading(NamedTuple):
    sentence: str
    past: str = ""  # the cue that makes the token history; empty for a current claim
    removed: bool = False  # the page says that the token was removed, renamed or moved away
    scope: str = ""  # where the cue stands: "token" (it governs this token), "section" (a heading or lead-in), "page"


class Reader:
    """Build one per page. `journal=True` passes on what the layout says (`store.is_journal`)."""

    def __init__(self, page: Page, *, journal: bool = False) -> None:
        self.page, self._is_journal = page, journal

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.page)

    @cached_property
    def journal(self) -> str:
        """Why the whole page is a record of the past, or an empty string."""
        return "a journal" if self._is_journal else journal_cue(self.page)

    def read(self, start: int, end: int) -> Reading:
        """The span is the token's, in `Page.text`, without backticks."""
        outline = self.outline
        first, last = outline.sentence_at(start)
        sentence = " ".join(outline.text[first : max(last, end)].split())
        before = outline.plain[max(first, start - _REACH) : start].lower()
        after = outline.plain[end : min(last, end + _REACH)].lower()
        gap = rf"(?:[\s`*_,()/:]|(?<=`)x+`|{words('filler')}){{0,24}}$"
        gone = f"{words('removed')}|{words('moved')}"
        if found := _pattern(f"({gone}){gap}").search(before) or _pattern(f"{gap[:-1]}({gone})").match(after):
            return Reading(sentence, found[1], True, "token")
        if found := _pattern(f"({words('before')}){gap}").search(before):
            return Reading(sentence, found[1], False, "token")
        if self.journal:
            return Reading(sentence, self.journal, False, "page")
        if block := outline.block_at(start):
            for above in outline.headings(block):
                if found := _pattern(f"{_DATE}|{words('record')}").search(outline.text_of(above).lower()):
                    return Reading(sentence, found[0], False, "section")
        return Reading(sentence)


def journal_cue(page: Page) -> str:
    """Why the page's name or folder marks it as a record of the past, or an empty string. Parses nothing."""
    if re.search(_DATE, page.path.stem):
        return "a dated file name"
    return (
        "a journal folder" if re.fullmatch(r"(?i)journals?|sessions|logs|daily|archive", page.path.parent.name) else ""
    )


@cache
def words(kind: str) -> str:
    """One kind of cue in every language, as a pattern. Scripts without spaces need no word boundary."""
    spaced = "|".join(cues[kind] for language, cues in CUES.items() if language not in ("zh", "ja", "ko"))
    unspaced = "|".join(CUES[language][kind] for language in ("zh", "ja", "ko"))
    return rf"(?:\b(?:{spaced})\b|{unspaced})"


_pattern = cache(re.compile)
