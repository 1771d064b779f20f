"""Names the signs that a mention only looks back. `odds.py` weighs them."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memory_hygiene.pages import lifecycle
from memory_hygiene.statements.tense import grammar, wording
from memory_hygiene.statements.tense.wording import Word
from memory_hygiene.text.markdown import Block

if TYPE_CHECKING:
    from memory_hygiene.statements.tense.reader import Reader

MARKED, TOUCHED, NAMING = "a page marked as past", "a list of changed files", "a naming convention"
FINISHED = "a finished status"
LABEL, SENTENCE, SIGHTING = "a dated label", "a dated sentence", "a past sighting"
DECISIVE = (MARKED, TOUCHED, NAMING, LABEL, SENTENCE, SIGHTING)  # each leaves too much doubt for an error
VERB, PAST, EXAMPLE, REFERENCE = "a step that was done", "the past in its sentence", "an example", "a reference section"
ORDINARY = (VERB, PAST, EXAMPLE, REFERENCE)  # any note may show these; the others are of records

_TOP = 300  # characters
_MOST_READ = 30_000
_MANY_DATES, _A_LOG = 9, 20  # dates on a page
_MANY_NAMES = 8
_YEAR = r"\b20\d\d\b"
_STATUS = (
    r"(?im)^\W*(?:status|状态|状態|상태|estado|статус)\W.{0,20}"
    r"(?:complete|done|implemented|merged|fixed|resolved|完|완료)"
)


class Signs:
    """Build one per page."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._page, self._outline, self._sections = reader, reader.page, reader.outline, reader.sections
        self._found: dict[tuple[int, int], list[str]] = {}

    @cached_property
    def of_page(self) -> list[str]:
        outline, name = self._outline, re.sub(r"[-_\d]", " ", self._page.path.stem)
        body = [block for block in outline.blocks[:20] if block.kind != "front"]
        start = body[0].start if body else 0
        text = outline.plain[start : start + _MOST_READ]
        title = [each for each in body[:1] if each.kind == "heading"]
        top = f"{self._page.get('description')} {text[title[0].end - start if title else 0 : _TOP]}"
        top = "\n".join(line for line in top.split("\n") if not lifecycle.is_unfilled(line))
        dates = len(re.findall(r"20\d\d-\d\d-\d\d", text))
        named = [*wording.split(name, 0, len(name)).words, *self._openings(*title)]
        return _shown(
            {
                self._reader.journal: self._reader.journal,
                MARKED: self._reader.closed,
                "a page named for a piece of work": wording.first(named, "work"),
                "a date at the page's top": re.search(_YEAR, top),
                "a superseded part": re.search(r"(?im)\bsuperseded(?:$| ?[^\w ]| (?:by|in|on|as)\b| \d)", top),
                FINISHED: re.search(_STATUS, text[: 2 * _TOP]),
                "many dates": dates >= _MANY_DATES,
                "a log": dates >= _A_LOG,
            }
        )

    def of_mention(self, block: Block, start: int, end: int) -> list[str]:
        if (start, end) not in self._found:
            self._found[start, end] = self._find(block, start, end)
        return self._found[start, end]

    def _find(self, block: Block, start: int, end: int) -> list[str]:
        reader, outline, sections = self._reader, self._outline, self._sections
        sentence, section = outline.sentence_at(start), sections.around(block)
        leads, headings = [*islice(outline.lead_ins(block), 5)], [*outline.headings(block)]
        label = next(filter(None, map(sections.label_cue, (block, *leads))), "")
        ticked = self._page.text.startswith(("[x]", "[X]"), block.start)
        opens_item = block.kind == "item" and sentence[0] == block.start
        verb = self._openings(block)[ticked : ticked + 1] if opens_item else []
        parts = self._openings(*(each for each in headings if each.depth > 1), *leads)
        return _shown(
            {
                "a cue": reader.read(start, end).scope == "token",
                "a dated topic": section.as_of,
                "a record of work": section.cue and not section.as_of,
                TOUCHED: sections.touched(block),
                NAMING: sections.convention(block),
                EXAMPLE: grammar.illustrating(reader.around(start, end)[0]) or (label and "20" not in label),
                SIGHTING: label.endswith("seen"),
                LABEL: "20" in label,
                SENTENCE: sections.date_in(*sentence) or sections.closing_date(block),
                "a dated lead-in": any(re.search(_YEAR, outline.plain[each.start : each.end][:90]) for each in leads),
                "a dated heading": any(re.search(_YEAR, outline.text_of(each)[:_TOP]) for each in headings),
                VERB: wording.first(verb, "made"),
                "a section on how work went": wording.first(parts, "outcome"),
                "a long list of names": outline.plain.count("`", *sentence) >= 2 * _MANY_NAMES,
                PAST: reader.looks_back(start),
                REFERENCE: wording.first(self._openings(*headings[:1], *leads), "reference"),
            }
        )

    def _openings(self, *blocks: Block) -> list[Word]:
        plain = self._outline.plain
        return [
            word for each in blocks for word in wording.split(plain, each.start, min(each.end, each.start + 90)).words
        ]


def _shown(signs: dict[str, object]) -> list[str]:
    return [name for name, holds in signs.items() if holds]
