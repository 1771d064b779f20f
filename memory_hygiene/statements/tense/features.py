"""Describes a mention by the terms in each zone of the page around it, and by the signs of `signs.py`."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from memory_hygiene.statements.tense import terms
from memory_hygiene.statements.tense.signs import Signs
from memory_hygiene.text import filenames
from memory_hygiene.text.markdown import Block

if TYPE_CHECKING:
    from memory_hygiene.statements.tense.reader import Reader

Zones = dict[str, dict[str, float]]  # by zone, how much each term counts

_BREAKS_IN_NAMES = re.compile(r"(?<=[a-z])(?=[A-Z])|_|(?<=\D)-|-(?=\D)")


class Features:
    """Build one per page. A change here needs new weights: see `benchmarks/wording`."""

    def __init__(self, reader: Reader) -> None:
        self._page, self._outline, self.signs = reader.page, reader.outline, Signs(reader)

    @cached_property
    def of_page(self) -> Zones:
        page, body = self._page, self._body
        title = self._terms(self._title, 200) if self._title else _name(page.get("name"))
        return {
            "name": terms.shares(_name(page.path.stem), pairs=True),
            "folder": terms.shares(_name(" ".join(filenames.folders_in_memory(page.path) or ()))),
            "title": terms.shares(title),
            "description": terms.shares(terms.split(page.get("description")[:300])),
            "top": terms.shares(self._joined(body[bool(self._title) : 6], 300), least=25),
            "page": terms.shares(self._joined(body[:150], 4000), least=150),
            "type": dict.fromkeys(_name(page.get("type")[:20]), 0.5),
            "page sign": dict.fromkeys(self.signs.of_page, 0.6),
        }

    def of_mention(self, block: Block, start: int, end: int) -> Zones:
        outline, plain = self._outline, self._outline.plain
        opens, closes = outline.sentence_at(start)
        first, last = outline.code_around(start) or (start, end)
        left = terms.split(plain[max(opens, first - 300) : first])
        right = terms.split(plain[last : min(closes, last + 300)])
        sentence, opening = [*left, "CODE", *right], self._terms(block, 100)[:4]
        leads = [self._terms(each, 120)[:10] for each in islice(outline.lead_ins(block), 3)]
        headings = [each for each in outline.headings(block) if each is not self._title]
        above = [self._terms(each, 120) for each in headings]
        section = headings[0].end if headings else self._page.body_start
        near = plain[max(min(section, block.start), start - 700) : end + 400]
        return {
            "before": _next_to(left[:-3:-1]),
            "after": _next_to(right[:2]),
            "first": _next_to(sentence[:2]),
            "left": terms.shares(left[-7:]),
            "right": terms.shares(right[:7]),
            "sentence": terms.shares(sentence, pairs=True, least=20),
            "opening": terms.shares(opening),
            "lead": terms.shares([term for each in leads for term in each], pairs=True),
            "heading": terms.shares(above[0] if above else ["NONE"], pairs=True),
            "headings": terms.shares([term for each in above for term in each]),
            "preamble": terms.shares([term for each in headings[:2] for term in self._after(each)]),
            "near": terms.shares(terms.split(near.partition("\n#")[0]), least=50),
            "context": terms.shares(
                [*sentence, *opening, *(term for each in (*leads, *above) for term in each[:10])], least=15
            ),
            "form": dict.fromkeys([block.kind, *_form(self._page.text[start:end], outline.in_code(start))], 0.5),
            "sign": dict.fromkeys(self.signs.of_mention(block, start, end), 0.7),
        }

    @cached_property
    def _body(self) -> list[Block]:
        return [block for block in self._outline.blocks[:200] if block.kind not in ("front", "code", "comment")]

    @cached_property
    def _title(self) -> Block | None:
        return next((block for block in self._body[:1] if block.kind == "heading"), None)

    def _terms(self, block: Block, most: int) -> list[str]:
        return terms.split(self._outline.plain[block.start : min(block.end, block.start + most)])

    def _after(self, heading: Block) -> list[str]:
        return terms.split(self._outline.plain[heading.end : heading.end + 150])

    def _joined(self, blocks: list[Block], most: int) -> list[str]:
        plain = self._outline.plain
        return terms.split(" ".join(plain[each.start : min(each.end, each.start + most)] for each in blocks)[:most])


def _name(text: str) -> list[str]:
    return terms.split(_BREAKS_IN_NAMES.sub(" ", text[:200]))


def _next_to(nearest: list[str]) -> dict[str, float]:
    one, two = [*nearest, "NONE", "NONE"][:2]
    return dict.fromkeys([one, f"{one} {two}", *terms.classes(one)], 0.5)


def _form(token: str, is_code: bool) -> list[str]:
    name, _, line = token.partition(":")
    forms = {
        "file": filenames.extension(name) in filenames.KNOWN,
        "nested": "/" in token.strip("/"),
        "folder": token.endswith("/"),
        "document": filenames.extension(name) == "md",
        "line": line[:1].isdigit(),
        "test": re.search(r"(?i)test|spec", token),
        "call": token.endswith(")"),
        "bare": not is_code,
    }
    return [form for form, holds in forms.items() if holds]
