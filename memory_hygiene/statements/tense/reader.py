"""Tells a current claim from history, one token at a time. The words are in `cues.py`."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.tense import grammar, wording
from memory_hygiene.statements.tense.sections import Section, Sections
from memory_hygiene.statements.tense.wording import Phrase, Word
from memory_hygiene.text import filenames, markdown
from memory_hygiene.text.markdown import Block, Outline, Span

_DATED_NAME = r"(?<!\d)20\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d(?!\d)"
_JOURNALS = r"(?i)journals?|session[-_]logs?|work[-_]?log|diary|changelogs?"
_JOURNAL_FOLDERS = (
    rf"{_JOURNALS}|_?(?:sessions|logs|daily|archived?|archives|history|backups?|old|outdated|deprecated|completed|done"
    r"|(?:previous|past|completed)[-_]\w+|tasks?[-_](?:completed|done|archived?))"
)
_CLOSED_NAME = r"(?i)[-_ .](history|log|archived?|deprecated|obsolete|outdated|old|backup)$"
_A_REPORT = "a dated report"
_ADVICE = re.compile(r"(?i)\W{0,4}how to apply\b")
_BARE_RENAME = re.compile(r" ?(?:→|->|=>) ?[\w.-]+/")
_REACH = 40  # words on each side of a token
_LONGEST_ENTRY, _MOST_SENTENCES = 1000, 20
_PARTICIPLES = {"sent", "kept", "held", "used to"}  # of the present after "is"
_OF_THE_PRESENT = ("remove", "removes", "delete", "drop", "moves", "dead")  # what code does, or is


class Reading(NamedTuple):
    sentence: str
    past: str = ""  # the cue that makes the token history; empty for a current claim
    removed: bool = False  # the page says that the token was removed, renamed or moved away
    scope: str = ""  # where the cue stands: "token" (it governs this token), "section" (a heading or lead-in), "page"
    as_of: bool = False  # the cue is only a date on a topic's heading, and the sentence describes how things are


class Reader:
    """Build one per page. `journal=True` passes on what the layout says (`store.is_journal`)."""

    def __init__(self, page: Page, *, journal: bool = False) -> None:
        self.page, self._is_journal = page, journal
        self._sentences: dict[Span, tuple[str, Phrase]] = {}

    @cached_property
    def outline(self) -> Outline:
        return markdown.parse(self.page.text, self.page.front, self.page.body_start, forgiving=True)

    @cached_property
    def journal(self) -> str:
        """Why the whole page is a record of the past, or an empty string."""
        if self._is_journal or lifecycle.successors(self.page):
            return "a journal" if self._is_journal else "superseded"
        is_report = self.sections.is_one_report(self.page.path.stem, self.page.get("description"))
        return journal_cue(self.page) or (_A_REPORT if is_report else "")

    @property
    def is_record(self) -> bool:
        """Whether the page surely tells only the past. A dated report's findings may still be open."""
        return self.journal not in ("", _A_REPORT)

    @cached_property
    def closed(self) -> str:
        """A word in the page's name or at its top that marks all of it as past, or an empty string."""
        named = re.search(_CLOSED_NAME, self.page.path.stem)
        return named[1] if named else self.sections.banner(self.page.path.stem, self.page.get("description"))

    def sentence(self, span: Span) -> tuple[str, Phrase]:
        """One of the outline's sentences, on one line and as words."""
        if span not in self._sentences:
            text = " ".join(self.page.text[span[0] : span[1]].split())
            self._sentences[span] = text, wording.split(self.outline.plain, *span)
        return self._sentences[span]

    def read(self, start: int, end: int) -> Reading:
        """The span is the token's, in `Page.text`, without backticks."""
        text, span = self.page.text, self.outline.sentence_at(start)
        sentence, phrase = self.sentence(span)
        cue = grammar.governing(*_around(phrase, start, end), phrase.roles)
        if cue and not ("arrow" in cue.roles and _is_flow(text, start, end)):
            is_path = _is_path(text[start:end])
            return Reading(sentence, cue.text, "removed" in cue.roles or ("moved" in cue.roles and is_path), "token")
        if text[end : end + 1] != "`" and "/" in text[start:end] and _BARE_RENAME.match(text, end):
            return Reading(sentence, "→", False, "token")
        block = self.outline.block_at(start)
        if self.journal:
            listed = self.journal == _A_REPORT and block is not None and self.sections.around(block).removed
            return Reading(sentence, self.journal, listed, "page")
        if block is None:
            return Reading(sentence)
        if _is_struck(text, block, start, end):
            return Reading(sentence, "struck through", False, "token")
        marked = text.find(") (superseded)", max(block.start, start - 2000), start) >= 0  # an index line
        section = Section("superseded") if marked else self.sections.around(block)
        if not section.cue:
            return Reading(sentence)
        narrates = phrase.roles & {"was", "removed", "moved"} or wording.first(phrase.words[:2], "made")
        return Reading(sentence, section.cue, section.removed, "section", section.as_of and not narrates)

    def is_only_reported(self, start: int, end: int) -> bool:
        """Whether a token is history for standing in a dated report alone, whose findings may still be open."""
        block = self.outline.block_at(start)
        if block is None or self.read(start, end).past != _A_REPORT:
            return False
        return not (self.section(block) or _is_struck(self.page.text, block, start, end))

    def around(self, start: int, end: int) -> tuple[list[Word], list[Word]]:
        """The words of a token's sentence, outwards from it."""
        return _around(self.sentence(self.outline.sentence_at(start))[1], start, end)

    def looks_back(self, start: int) -> str:
        """A cue of the past in a token's sentence or label, though nothing governs the token."""
        block = self.outline.block_at(start)
        return (self._looks_back(self.outline.sentence_at(start)) or self.sections.fault(block)) if block else ""

    def describes(self, start: int) -> bool:
        """Whether a token stands in advice, or in a reference section with no sign of the past around it."""
        outline, block = self.outline, self.outline.block_at(start)
        if block and any(_ADVICE.match(outline.text, each.start) for each in (block, *outline.lead_ins(block))):
            return True
        if block is None or block.heading is None or block.end - block.start > _LONGEST_ENTRY:
            return False
        if block.kind == "text" and block.heading.depth == 1:
            return False  # a note under its title is as often a story
        around = (block, *outline.lead_ins(block), block.heading)
        spans = [span for each in around for span in outline.sentences(each)[:_MOST_SENTENCES]]
        told = (self._looks_back(span) or wording.first(self.sentence(span)[1].words, "made") for span in spans)
        return not self.section(block) and not any(told)

    def _looks_back(self, span: Span) -> str:
        words = self.sentence(span)[1].words
        passive = {word for be, word in pairwise(words) if be.text in ("is", "are") and word.text in _PARTICIPLES}
        near = (word for word in words if "not" not in word.roles and word.text not in _OF_THE_PRESENT)
        near = (word for word in near if word not in passive)
        cue = wording.first(near, "removed", "moved", "remove", "before", "was", "earlier", "local")
        return cue or self.sections.date_in(*span)

    def section(self, block: Block) -> str:
        """The cue in a heading or lead-in that makes this block history, or an empty string."""
        return self.sections.around(block).cue

    @cached_property
    def sections(self) -> Sections:
        return Sections(self.outline)


def journal_cue(page: Page) -> str:
    """Why the page's name or folder marks it as a record of the past, or an empty string. Parses nothing."""
    if re.search(_DATED_NAME, page.path.stem):
        return "a dated file name"
    folders = filenames.folders_in_memory(page.path)
    filed = any(
        re.fullmatch(_JOURNAL_FOLDERS, name) for name in ([page.path.parent.name] if folders is None else folders)
    )
    return "a journal" if filed or re.fullmatch(_JOURNALS, page.path.stem) else ""


def _is_struck(text: str, block: Block, start: int, end: int) -> bool:
    opened = text.count("~~", max(block.start, start - 2000), start) % 2
    return bool(opened) and text.find("~~", end, min(block.end, end + 2000)) >= 0


def _is_path(token: str) -> bool:
    """Looser than `tokens.path`, and the weights were learned with it."""
    return bool(re.search(r"/|\.[a-z]{1,4}$", token))


def _is_flow(text: str, start: int, end: int) -> bool:
    """An arrow renames like to like. From a call with arguments, or from a file to a call, it shows a flow."""
    token, following = text[start:end], re.match(r"`[^`]{1,12}`([^`]{1,200})`", text[end : end + 220])
    if following is None:
        return False
    if _is_path(token.partition("(")[0]):
        return following[1].endswith(")")
    return bool(re.search(r"\(.+\)$", token)) and "(" not in following[1]


def _around(phrase: Phrase, start: int, end: int) -> tuple[list[Word], list[Word]]:
    first, last = bisect_right(phrase.ends, start), bisect_left(phrase.starts, end)
    return phrase.words[max(0, first - _REACH) : first][::-1], phrase.words[last : last + _REACH]
