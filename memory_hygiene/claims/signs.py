"""Weighs the signs that a mention only looks back, where no cue governs it.

Each sign is weak: reference pages show one or two, and the record of a piece of work shows more.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from memory_hygiene.claims import files, grammar, wording
from memory_hygiene.claims.blocks import Block, Outline, Span
from memory_hygiene.claims.sections import Sections
from memory_hygiene.claims.wording import Word
from memory_hygiene.pages.page import Page

Sign = tuple[int, str]  # its weight, and its name for the evidence

_ENOUGH = 3
_TOP = 300  # characters
_MOST_READ = 30_000
_MANY_DATES, _A_LOG = 9, 20  # dates on a page
_MANY_NAMES = 8
_ONE_PAST_VERB_IN = 170  # words
_PAST = r"(?i)\b(?:was|were|had|did|didn't|wasn't)\b"
_DEED = r"(?i)\b(?:was|were|had|added|created|updated|fixed|implemented)\b"
_PRESENT = r"\b(?:is|are|must|has|uses?|via)\b"
_YEAR = r"\b20\d\d\b"
_FINISHED = (
    r"(?im)^\W*(?:status|状态|状態|상태|estado|статус)\W.{0,20}"
    r"(?:complete|done|implemented|merged|fixed|resolved|完|완료)"
)
_CLOSED_NAME = r"(?i)[-_ .](history|log|archived?|deprecated|obsolete|outdated|old|backup)$"


class Signs:
    """Build one per page."""

    def __init__(self, page: Page, outline: Outline, sections: Sections) -> None:
        self._page, self._outline, self._sections = page, outline, sections

    def of_history(self, start: int, end: int, left: list[Word]) -> str:
        """Names them if they weigh enough. `left` are the sentence's words, backwards from the token."""
        block, sentence = self._outline.block_at(start), self._outline.sentence_at(start)
        if block is None:
            return ""
        token = self._page.text[start:end]
        signs = [*self._cues(block, sentence, left), *self._of_page, *self._of_passage(block, sentence)]
        heading = [block.heading] if block.heading else []
        current = (
            start - sentence[0] < 6,  # it is what the sentence is about
            files.extension(token) == "md",  # a document is named to be opened
            self._page.path.stem.lower() == "memory",  # the agent loads it as what it knows
            bool(re.search(_PRESENT, self._outline.plain[sentence[0] : sentence[1]])),
            bool(wording.first(self._openings(*heading, *self._outline.lead_ins(block)), "reference")),
        )
        enough = sum(weight for weight, _ in signs) - sum(current) >= _ENOUGH
        return ", ".join(name for _, name in signs) if enough else ""

    def _cues(self, block: Block, sentence: Span, left: list[Word]) -> Iterator[Sign]:
        """The strongest one."""
        sections, above = self._sections, (block, *self._outline.lead_ins(block))
        ticked = self._page.text.startswith(("[x]", "[X]"), block.start)
        opening = (
            self._openings(block)[ticked : ticked + 1] if block.kind == "item" and sentence[0] == block.start else []
        )
        label = next(filter(None, map(sections.label_cue, above)), "")
        cues = (
            (5, sections.touched(block)),
            *((2 if cue.startswith("exampl") else 3, cue) for cue in (grammar.illustrating(left), label)),
            (5, self._closed),
            (3, sections.date_in(*sentence) or sections.closing_date(block)),
            (4, sections.convention(block)),
            (1, wording.first(opening, "made")),
        )
        if found := [(weight, f'"{cue}"') for weight, cue in cues if cue]:
            yield max(found)

    def _of_passage(self, block: Block, sentence: Span) -> Iterator[Sign]:
        outline = self._outline
        text = outline.plain[block.start : min(block.end, block.start + _MOST_READ)]
        if re.search(_PAST, text):
            yield 1, "the past tense"
        said = outline.plain[sentence[0] : sentence[1]]
        if re.search(_DEED, said) or len(re.findall(r"\b[a-z]{3,}ed\b", said)) > 1:
            yield 1, "a sentence that tells what happened"
        if any(re.search(_YEAR, outline.plain[each.start : each.end][:90]) for each in outline.lead_ins(block)):
            yield 1, "a dated lead-in"
        if re.match(r"\W*Why\b", text):
            yield 1, "a reason given"
        if outline.plain.count("`", *sentence) >= 2 * _MANY_NAMES:
            yield 1, "a long list of names"
        sections = (each for each in outline.headings(block) if each.depth > 1)
        if cue := wording.first(self._openings(*sections, *outline.lead_ins(block)), "outcome"):
            yield 1, f'a section on "{cue}"'
        if any(re.search(_YEAR, outline.text_of(each)[:_TOP]) for each in outline.headings(block)):
            yield 1, "a dated heading"

    @cached_property
    def _closed(self) -> str:
        named = re.search(_CLOSED_NAME, self._page.path.stem)
        return named[1] if named else self._sections.banner(self._page.path.stem, self._page.get("description"))

    @cached_property
    def _of_page(self) -> list[Sign]:
        outline, name = self._outline, re.sub(r"[-_\d]", " ", self._page.path.stem)
        body = [block for block in outline.blocks[:20] if block.kind != "front"]
        start = body[0].start if body else 0
        text = outline.plain[start : start + _MOST_READ]
        title = [each for each in body[:1] if each.kind == "heading"]
        work = wording.first([*wording.split(name, 0, len(name)).words, *self._openings(*title)], "work")
        top = f"{self._page.get('description')} {text[title[0].end - start if title else 0 : _TOP]}"
        shown = {
            f'"{work}" in the page\'s name': work,
            "a date at its top": re.search(_YEAR, top),
            '"superseded" at its top': re.search(r"(?i)\bsuperseded\b", top),
            "a finished status": re.search(_FINISHED, text[: 2 * _TOP]),
            "much narration": len(re.findall(_PAST, text)) * _ONE_PAST_VERB_IN > len(text.split()),
        }
        dates = len(re.findall(r"20\d\d-\d\d-\d\d", text))
        many = [(2 if dates >= _A_LOG else 1, "many dates")] if dates >= _MANY_DATES else []
        return [*((1, sign) for sign, holds in shown.items() if holds), *many]

    def _openings(self, *blocks: Block) -> list[Word]:
        plain = self._outline.plain
        return [
            word for each in blocks for word in wording.split(plain, each.start, min(each.end, each.start + 90)).words
        ]
