"""Tells a current claim from history, one token at a time. The words are in `cues.py`."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

from memory_hygiene.claims import wording
from memory_hygiene.claims.blocks import Block, Outline, Span
from memory_hygiene.claims.grammar import governing
from memory_hygiene.claims.wording import Word
from memory_hygiene.pages.page import Page

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(?<![\d.])20\d\d(?:[-/.][01]\d[-/.][0-3]\d|-[01]\d| ?[年년] ?\d\d? ?[月월])|\b{_MONTH} (?:\d\d?(?:-\d\d?)?,? )?20\d\d\b"
    r"|\b[0-3]?\d[./][0-3]?\d[./]20\d\d\b"
)
_DATED_NAME = r"(?<!\d)20\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d(?!\d)"
_JOURNALS = r"(?i)journals?|sessions?|session[-_]logs?|logs|daily|diary|archived?|archives|history|changelogs?"
_REPORT = r"(?i)\b(?:review|audit|scan|analysis|report|session|investigation|retro|summary|findings)\b"
_TOPIC_THEN_DATE = re.compile(r"[^(（]*[A-Za-z]{3}[^(（]*[(（][^()]*20\d\d")
_REACH = 40  # words on each side of a token


class Reading(NamedTuple):
    sentence: str
    past: str = ""  # the cue that makes the token history; empty for a current claim
    removed: bool = False  # the page says that the token was removed, renamed or moved away
    scope: str = ""  # where the cue stands: "token" (it governs this token), "section" (a heading or lead-in), "page"
    as_of: bool = False  # the cue is only a date on a topic's heading, and the sentence describes how things are


class Doubt(NamedTuple):
    """Why a current claim might be history after all. Each field is a cue, or empty."""

    aside: str  # it is an illustration, or part of an account of work done
    nearby: str  # the past is spoken of around it, though nothing governs it


class Reader:
    """Build one per page. `journal=True` passes on what the layout says (`store.is_journal`)."""

    def __init__(self, page: Page, *, journal: bool = False) -> None:
        self.page, self._is_journal = page, journal
        self._words: dict[Span, list[Word]] = {}
        self._sections: dict[Block, str] = {}

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.page)

    @cached_property
    def journal(self) -> str:
        """Why the whole page is a record of the past, or an empty string."""
        return "a journal" if self._is_journal else journal_cue(self.page) or self._one_report()

    def words(self, span: Span) -> list[Word]:
        if span not in self._words:
            self._words[span] = wording.split(self.outline.plain, *span)
        return self._words[span]

    def read(self, start: int, end: int) -> Reading:
        """The span is the token's, in `Page.text`, without backticks."""
        text = self.page.text
        span = self.outline.sentence_at(start)
        sentence = " ".join(text[span[0] : max(span[1], end)].split())
        if cue := governing(*self._around(start, end)):
            is_path = "/" in text[start:end] or re.search(r"\.[a-z]{1,4}$", text[start:end])
            return Reading(
                sentence, cue.text, "removed" in cue.roles or bool("moved" in cue.roles and is_path), "token"
            )
        if self.journal:
            return Reading(sentence, self.journal, False, "page")
        if text.count("~~", span[0], start) % 2 and "~~" in text[end : span[1] + 2]:
            return Reading(sentence, "struck through", False, "token")
        block = self.outline.block_at(start)
        section = self.section(block) if block else ""
        as_of = bool(block and section) and self._is_description(block, span)
        return Reading(sentence, section, False, "section" if section else "", as_of)

    def doubt(self, start: int, end: int) -> Doubt:
        block = self.outline.block_at(start)
        if block is None:
            return Doubt("", "")
        left, _ = self._around(start, end)
        span = self.outline.sentence_at(start)
        opening = self.words(span)[:1] if block.kind == "item" and span[0] == block.start else []
        aside = wording.first(left[:6], "example") or wording.first(opening, "made")
        aside = aside or next(filter(None, map(self._dated_label, (block, *self.outline.lead_ins(block)))), "")
        near = [word for word in self.words(span) if "not" not in word.roles]
        nearby = wording.first(near, "removed", "moved", "remove", "before", "was", "earlier")
        dated = _DATE.search(self.outline.plain, *span)
        return Doubt(aside, nearby or (dated[0] if dated else ""))

    def section(self, block: Block) -> str:
        """The cue in a heading or lead-in that makes this block history, or an empty string."""
        if block not in self._sections:
            # Filled from the outside in, so that deep nesting needs no recursion.
            chain = [block]
            while (above := chain[-1].lead or chain[-1].heading) and above not in self._sections:
                chain.append(above)
            for each in reversed(chain):
                above = each.lead or each.heading
                inherited = self._sections[above] or self._lead_cue(above) if above else ""
                self._sections[each] = inherited or (self._heading_cue(each) if each.kind == "heading" else "")
        return self._sections[block]

    def _is_description(self, block: Block, sentence: Span) -> bool:
        """ "Layout (March 2026)" dates a description. "2026-03-01: fixes" opens a record."""
        if wording.first(self.words(sentence), "was", "removed", "moved") or wording.first(
            self.words(sentence)[:2], "made"
        ):
            return False
        if any(map(self._lead_cue, self.outline.lead_ins(block))):
            return False
        for heading in (block, *self.outline.headings(block))[block.kind != "heading" :]:
            words = self.words((heading.start, min(heading.end, heading.start + 300)))
            if any(word.text == "current" for word in words[:2]):
                break
            cue = self._heading_cue(heading)
            if cue and (
                not _DATE.match(cue)
                or not _TOPIC_THEN_DATE.match(self.outline.text_of(heading)[:300])
                or wording.first(words, "event", "record")
            ):
                return False
        return True

    def _around(self, start: int, end: int) -> tuple[list[Word], list[Word]]:
        words = self.words(self.outline.sentence_at(start))
        first = bisect_right(words, start, key=lambda word: word.end)
        last = bisect_left(words, end, key=lambda word: word.start)
        return words[max(0, first - _REACH) : first][::-1], words[last : last + _REACH]

    def _heading_cue(self, heading: Block) -> str:
        span = heading.start, min(heading.end, heading.start + 300)
        if dated := self._event_date(span):
            return dated
        words = self.words(span)
        if self.page.text.startswith("~~", heading.start):
            return "struck through"
        if [word.text for word in words] in (["history"], ["before"], ["archive"], ["log"]):
            return words[0].text
        # A title such as "Toast removed" names the topic; what follows may well be current.
        return wording.first(words, "record") if heading.heading or heading.depth > 1 or len(words) < 3 else ""

    def _lead_cue(self, lead: Block) -> str:
        """As in "Deleted files:" above a list."""
        if lead.kind not in ("text", "item") or lead.end - lead.start > 80:
            return ""
        words = self.words((lead.start, lead.end))
        is_label = len(words) <= 5 and not any("code" in word.roles for word in words)
        return wording.first(words, "record", "removed") if is_label else ""

    def _dated_label(self, block: Block) -> str:
        """A date that opens a block, or stands in its bold label."""
        opening = self.outline.plain[block.start : min(block.end, block.start + 200)]
        label = re.match(r"\W{0,6}\*\*.*?\*\*(?: \([^()]*\))?|[^:：]{0,60}[:：]|.{0,24}", opening)
        return self._event_date((block.start, block.start + label.end())) if label else ""

    def _event_date(self, span: Span) -> str:
        found = _DATE.search(self.outline.plain, *span)
        return found[0] if found and not wording.first(self.words((span[0], found.start()))[-3:], "updated") else ""

    def _one_report(self) -> str:
        """A page that is named as a review or the like, and dated at its top, records that one occasion."""
        blocks = [block for block in self.outline.blocks[:12] if block.kind != "front"][:4]
        title = self.outline.text_of(blocks[0]) if blocks and blocks[0].kind == "heading" else ""
        if (
            not re.search(_REPORT, f"{self.page.path.stem.replace('_', ' ')} {title}")
            or self.page.path.stem == "MEMORY"
        ):
            return ""
        tops = ((block.start, min(block.end, block.start + 80)) for block in blocks if block.kind != "heading")
        return "a dated report" if any(map(self._event_date, tops)) else ""


def journal_cue(page: Page) -> str:
    """Why the page's name or folder marks it as a record of the past, or an empty string. Parses nothing."""
    if re.search(_DATED_NAME, page.path.stem):
        return "a dated file name"
    return "a journal" if any(re.fullmatch(_JOURNALS, name) for name in (page.path.parent.name, page.path.stem)) else ""
