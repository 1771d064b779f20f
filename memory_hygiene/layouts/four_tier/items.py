"""The units that upkeep keeps, moves or trims whole: a bullet with all under it, a table row, a run, an event."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

from memory_hygiene.core.model import Splice
from memory_hygiene.layouts.four_tier import format, lessons
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.calendar_words import _ANY_DATE as ANY_DATE
from memory_hygiene.text import dates, sameness
from memory_hygiene.text.markdown import Block, Outline

_MARKER = r"^[\s#>|]*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+)?"
_TIME = r"(?:[T ]\d\d?:\d\d(?::[\d.]{1,12})? ?(?:Z|UTC|[+-]\d\d:?\d\d)?)?"


@dataclass(frozen=True, eq=False)
class Item:
    page: Page
    kind: str  # a block's kind, or an event's verb
    line: int
    start: int  # whole lines
    end: int
    day: date | None  # the latest that it names; None if it names none, or one that is not certain
    headings: tuple[str, ...] = ()  # innermost first
    above: tuple[str, ...] = ()  # the headings and lead-ins that it stands under, outermost first

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def first_line(self) -> str:
        return self.text.strip().partition("\n")[0]

    @property
    def words(self) -> str:
        return bare(self.text)

    @cached_property
    def lesson(self) -> str:
        """Its words with their context, apart from the sections that every working.md has."""
        usual = format.SECTIONS[format.WORKING]
        above = (each for each in self.above if not any(format.is_titled(each, title) for title in usual))
        return lessons.in_context(self.words, map(bare, above))

    @property
    def holds_secret(self) -> bool:
        return any(each.start < self.end and self.start < each.end for each in self.page.secrets)

    def is_under(self, title: str) -> bool:
        return any(format.is_titled(heading, title) for heading in self.headings)

    def is_older(self, days: int, today: date) -> bool:
        return self.day is not None and (today - self.day).days > days


def bare(text: str) -> str:
    """On one line, without its marker and the date that it opens with."""
    words = re.sub(_MARKER, "", " ".join(text.split()))
    return re.sub(rf"(?i)^(\[[ x]\] )?[\[(*_]{{0,3}}{ANY_DATE.pattern}{_TIME}(?:[\])*_:—–| ]|-(?!\w))*", r"\1", words)


def of(page: Page) -> list[Item]:
    """A markdown tier's items, in order and without overlaps."""
    outline = page.outline
    heads: dict[Block, Block] = {}
    groups: dict[Block, list[Block]] = {}
    for block in outline.blocks:
        # What lies inside another item belongs to it.
        above = (each for each in (block.heading, block.lead) if each)
        owners = (each for each in above if heads[each] is not each or _owns_what_follows(each, outline))
        head = heads[block] = next((heads[each] for each in owners), block)
        groups.setdefault(head, []).append(block)
    passages = sameness.passages(outline)
    made = (_item(page, outline, blocks, passages[head].above) for head, blocks in groups.items())
    found = list(filter(None, made))
    # Odd markdown can interleave two items. Neither may then be cut out.
    tangled = {each for one, other in pairwise(found) if other.start < one.end for each in (one, other)}
    return [item for item in found if item not in tangled]


def of_log(page: Page) -> Iterator[Item]:
    """Only the lines that are well formed."""
    for number, event in format.events(page.lines):
        if not event.problem:
            yield Item(page, event.verb, number, *page.line_span(number), event.day)


def removal(gone: list[Item]) -> list[Splice]:
    """Neighbours make one edit. Their text goes to the archive."""
    runs: list[tuple[Item, Item]] = []
    for item in sorted(gone, key=lambda each: (each.page.path, each.start)):
        joins = runs and runs[-1][1].page is item.page and runs[-1][1].end == item.start
        runs.append((runs.pop()[0] if joins else item, item))
    return [first.page.splice(first.start, last.end, "", keep=True) for first, last in runs]


def _owns_what_follows(block: Block, outline: Outline) -> bool:
    """A bullet owns what is indented under it. Under Recent Actions, so does a dated heading or lead-in."""
    if block.kind == "item":
        return True
    recent = any(format.is_titled(outline.text_of(each)[:100], format.ACTIONS) for each in outline.headings(block))
    return recent and block.kind in ("heading", "text") and bool(ANY_DATE.search(outline.text_of(block)[:100]))


def _item(page: Page, outline: Outline, blocks: list[Block], above: tuple[str, ...]) -> Item | None:
    head = blocks[0]
    text = outline.text_of(head)
    table_top = head.kind == "row" and (not head.lead or head.lead.kind != "row" or not re.search(r"[^\s|:-]", text))
    plain_heading = head.kind == "heading" and not _owns_what_follows(head, outline)
    if head.kind in ("front", "code", "comment") or table_top or plain_heading:
        return None
    first, last = page.line_of(head.start), page.line_of(blocks[-1].end)
    if blocks[-1].kind in ("code", "comment") and blocks[-1].end >= len(page.text) - 1:
        return None  # never closed, it has swallowed the rest of the page
    if blocks[-1].kind == "code":
        # The closing fence, which the block leaves out.
        last = min(last + (blocks[-1].end > blocks[-1].start), len(page.lines))
    if head.kind in ("heading", "text") and last + 1 < len(page.lines) and not page.lines[last].strip():
        last += 1
    start, end = page.line_span(first, last)
    headings = tuple(outline.text_of(each)[:100] for each in outline.headings(head))
    if format.stamp(page.text[start:end]) or (headings and format.is_titled(headings[0], format.UPDATED)):
        return None
    wording = re.sub(r"\S{0,20}://\S+", "", outline.plain[start:end])
    days = [dates.parse_or_none(" ".join(found[0].split())) for found in ANY_DATE.finditer(wording)]
    day = max(filter(None, days)) if days and all(days) else None
    return Item(page, head.kind, first, start, end, day, headings, above)
