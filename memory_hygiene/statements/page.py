"""A page as statements. Reading a sentence for its tense is slow, so it is done only where an answer turns on it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar, cast

from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page
from memory_hygiene.statements import marks
from memory_hygiene.statements.tense.odds import TenseModel
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.statements.tokens import SHELLS
from memory_hygiene.text.markdown import Block, Span

_TELLING_KEYS = ("description", "summary", "title")  # other frontmatter is bookkeeping

T = TypeVar("T")


class Statement(NamedTuple):
    """A sentence, a table row, a line of a fenced block, or a field such as `description`."""

    start: int
    end: int
    block: Block
    text: str  # on one line


class Statements:
    """`journal` and `condition` pass on what the layout says of the page."""

    def __init__(self, page: Page, *, journal: bool = False, condition: str = "") -> None:
        self.page, self.reader = page, Reader(page, journal=journal)
        self.outline, self.condition = self.reader.outline, condition
        self._cues: dict[Span, str] = {}
        self._at: dict[Span, Statement] = {}
        self._readings: dict[object, object] = {}

    def __iter__(self) -> Iterator[Statement]:
        text, front = self.page.text, self.page.front
        if front and (title := re.search(r"(?m)^#* *([^\s<].*)", text[: front[0]])):
            yield self._statement(Block("heading", *title.span(1)), *title.span(1))
        # A guess past an open fence could make prose of code, and prose may be proven.
        outline = self.page.outline
        for block in outline.blocks:
            if block.kind != "front":
                yield from (self._statement(block, *span) for span in outline.sentences(block))
                continue
            key, _, value = text[block.start : block.end].partition(":")
            # One word, which may be a YAML anchor or alias, is what the page is called.
            is_slug = key.lower() in ("name", "title") and re.fullmatch(r"(?:&\w+ )?[!-~]*", value.strip())
            if key.strip().lower() in (*_TELLING_KEYS, "name") and not is_slug:
                yield self._statement(block, block.start + len(key) + 1, block.end)

    def at(self, offset: int) -> Statement:
        if (span := self.outline.sentence_at(offset)) not in self._at:
            self._at[span] = self._statement(self.outline.block_at(offset) or Block("text", offset, offset), *span)
        return self._at[span]

    def context(self, statement: Statement) -> list[str]:
        """What it stands under, innermost first: its parent bullets, lead-in or table header, then its headings."""
        above = (*self.outline.lead_ins(statement.block), *self.outline.headings(statement.block))
        return [self.outline.text_of(each) for each in above]

    def tense(self, statement: Statement) -> Literal["current", "past", "planned"]:
        """When in doubt, current. A cue of the past covers one token, and so is asked of a fact, with `past`."""
        if statement.text.startswith("[ ]"):
            return "planned"
        return "past" if self.reader.is_record or re.fullmatch(r"~~[^~]+~~\W*", statement.text) else "current"

    def fact(self, kind: str, start: int, end: int, target: str, stated: str = "", *, form: str = "") -> Fact:
        return Fact(kind, self.page.text[start:end], start, end, self.page.line_of(start), target, stated, form=form)

    def once(self, read: Callable[["Statements"], T]) -> T:
        """For a reading that several kinds of fact share."""
        if read not in self._readings:
            self._readings[read] = read(self)
        return cast(T, self._readings[read])

    def is_told(self, offset: int) -> bool:
        """False in fenced code, in comments, and in frontmatter that is bookkeeping."""
        block = self.outline.block_at(offset)
        if block and block.kind == "front":
            return self.page.text[block.start : block.start + 20].partition(":")[0].strip().lower() in _TELLING_KEYS
        return self.outline.is_prose(offset)

    @cached_property
    def code(self) -> list[tuple[int, str]]:
        """Each piece of inline code, with its offset."""
        return [(start, self.page.text[start:end]) for start, end in self.outline.code_spans if self.is_told(start)]

    @cached_property
    def commands(self) -> list[tuple[int, str]]:
        """What may be a shell command: inline code of several words, and each line of a shell's fence."""
        fenced = (block for block in self.outline.blocks if block.kind == "code" and block.language in SHELLS)
        spans = (span for block in fenced for span in self.outline.sentences(block))
        lines = ((end, self.page.text[start:end].lstrip()) for start, end in spans)
        return [each for each in self.code if " " in each[1]] + [
            (end - len(each), each.rstrip()) for end, each in lines
        ]

    def past(self, fact: Fact) -> str:
        """The cue that makes the fact history; empty for a current claim."""
        if (span := (fact.start, fact.end)) not in self._cues:
            reading = self.reader.read(*span)
            self._cues[span] = "marked" if self.is_marked(fact) else "" if reading.as_of else reading.past
        return self._cues[span]

    def is_marked(self, fact: Fact) -> bool:
        """Whether a repair has marked it as past."""
        return marks.has(self.outline, fact.start, fact.end)

    def current(self, facts: Iterable[Fact]) -> Fact | None:
        """The first that is offered as current."""
        return next((each for each in facts if not self.past(each)), None)

    def possibly_current(self, facts: Sequence[Fact]) -> list[Fact]:
        """Those that are offered as current, or else that a dated report may offer so."""
        current = [each for each in facts if not self.past(each)]
        return current or [each for each in facts if self.reader.is_only_reported(each.start, each.end)]

    @cached_property
    def tense_model(self) -> TenseModel:
        return TenseModel(self.reader)

    def _statement(self, block: Block, start: int, end: int) -> Statement:
        return Statement(start, end, block, " ".join(self.page.text[start:end].split()))
