"""Where a page lists names: in a run of words, in bullets or rows that each open with one, or in a quoted type."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.statements import mood, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import shapes
from memory_hygiene.text.markdown import Block, Span

_ITEM = (
    r"""[`*"']{0,3}\.?[A-Za-z_][\w-]*+(?:\.[a-z]{1,4}\b|/(?!\w))?(?:\(\)|\[\])?\??[`*"']{0,3}(?: ?\([^()\n]{1,60}\))?"""
)
_AND = r"(?:,? (?:and|or) |,\s+| ?(?:\\?\||/) ?)"
_RUN = re.compile(
    rf"(?:[:—–({{\[=|#]|(?<= )-|\b(?:are|has|have|of|be|is|with|fields|values|variants|members)\b)[*`]*\s*"
    rf"(?P<run>{_ITEM}(?:{_AND}{_ITEM})++)(?=\s*(?:[)}}\]|;—–]|\.(?:\s|$)|, (?:etc|\.\.\.|…)|$))"
)
_CELLS_RUN = re.compile(_RUN.pattern.replace(r"\\?\|", r"\\\|"))
_NARROWS = re.compile(r"(?i)(?:s|`) (?:that|which|who|for|when|where|used|needing|allowed) [^:.;]*:\W*$")
_WORD = re.compile(r"\([^()]+\)|\b(?:and|or)\b(?= )|([A-Za-z_][\w.-]*\w|\w)")
_OPENS = re.compile(
    r"\s*(?:\*\*`?|`)\.?([A-Za-z_][\w.-]*)[/?]?(?:\(.*?\))?(?:`|:|\*\*)|\s*([A-Za-z_]\w*)\?? *(?:[:(|—–]|- |$)"
)


class Enumeration(NamedTuple):
    at: int  # where it begins; what owns it stands before
    items: list[tuple[int, str]]  # each with its offset
    is_whole: bool  # nothing marks it as a selection
    owner: str = ""  # of a quoted type
    title: Span | None = None  # what bullets stand under, or the type's name


def read(statements: Statements) -> list[Enumeration]:
    return statements.once(_all)


def _all(statements: Statements) -> list[Enumeration]:
    return [*_runs(statements), *_bullets(statements), *_quoted(statements)]


def _runs(statements: Statements) -> Iterator[Enumeration]:
    text = statements.page.text
    for block in statements.outline.blocks:
        if not (statements.is_told(block.start) or (block.kind == "code" and block.language in ("", "text"))):
            continue
        for start, end in statements.outline.sentences(block):
            for found in (_CELLS_RUN if block.kind == "row" else _RUN).finditer(text, start, end):
                words = (each for each in _WORD.finditer(text, *found.span("run")) if each[1])
                around = text[max(start, found.start() - 80) : found.start("run")] + text[found.end() : found.end() + 8]
                header = statements.outline.text_of(block.lead) if block.kind == "row" and block.lead else ""
                items = [(each.start(), each[1]) for each in words]
                is_cut = items[-1][1] in ("etc", "more", "others")
                is_whole = not (
                    is_cut
                    or mood.is_selection(f"{around} {header}")
                    or _NARROWS.search(text, start, found.start("run"))
                )
                yield Enumeration(found.start("run"), items[: len(items) - is_cut], is_whole)


def _bullets(statements: Statements) -> Iterator[Enumeration]:
    text, outline = statements.page.text, statements.outline
    lists = defaultdict[tuple[Block | None, Block | None], list[Block]](list)
    for block in outline.blocks:
        if block.kind == "item" or (block.kind == "row" and block.lead and block.lead.kind == "row"):
            lists[block.lead, block.heading] += [block] * bool(text[block.start : block.end].strip("|:- "))
    for (lead, heading), blocks in lists.items():
        opening = [found for each in blocks if (found := _OPENS.match(text, each.start, each.end))]
        if len(opening) >= 2 and len(opening) * 3 >= len(blocks) * 2:
            items = [(each.start(each.lastindex or 0), each[each.lastindex or 0]) for each in opening]
            around = " ".join(outline.text_of(each) for each in (lead, lead and lead.lead, heading) if each)
            is_whole, title = len(opening) == len(blocks) and not mood.is_selection(around), _title(lead, heading)
            yield Enumeration(items[0][0], items, is_whole, title=outline.sentences(title)[-1] if title else None)


def _quoted(statements: Statements) -> Iterator[Enumeration]:
    for block in (each for each in statements.outline.blocks if each.kind == "code"):
        for shape in shapes.read(statements.page.text, block.start, block.end, tokens.ending_of(block.language)):
            title = shape.at, shape.at + len(shape.name)
            is_whole = not re.search(r"\.\.\.|…|\betc\b|\bother\b|\bmore\b|\bexisting\b", shape.text)
            yield from [Enumeration(shape.at, shape.members, is_whole, shape.name, title)] * bool(shape.members)


def _title(lead: Block | None, heading: Block | None) -> Block | None:
    """A table's header only names its columns."""
    return (lead.lead if lead and lead.kind == "row" else lead) or heading
