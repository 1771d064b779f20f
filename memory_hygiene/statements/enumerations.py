"""Where a page lists names: in a run of words, in bullets or rows that each open with one, or in a quoted type."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.core.model import Splice
from memory_hygiene.statements import mood, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import shapes
from memory_hygiene.text.markdown import Block, Span

_ITEM = (
    r"""[`*"']{0,3}\.?[A-Za-z_][\w-]*+(?:\.[a-z]{1,4}\b|/(?!\w))?(?:\(\)|\[\])?\??[`*"']{0,3}(?: ?\([^()\n]{1,60}\))?"""
)
_SUFFIX = r"/?(?:\(\)|\[\])?\??"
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


def extended(statements: Statements, listed: Enumeration, names: list[str]) -> Splice | None:
    """Adds names to a list, each spelled as its last item is. A quoted type needs more than names."""
    page, outline, (start, last) = statements.page, statements.outline, listed.items[-1]
    text, block, end = page.text, outline.block_at(start), start + len(last)
    if block is None or listed.owner:
        return None
    opening = re.findall(r"""[`*"']*\.?\Z""", text[block.start : start])[0]
    slash = "/" * any(text.startswith("/", at + len(name)) for at, name in listed.items)
    marks = opening.rstrip(".")[::-1]
    if all(name.isupper() for _, name in listed.items):
        names = [re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).upper() for name in names]
    names = [name.rstrip("/") + slash * name.endswith("/") for name in names]
    previous, before = listed.items[-2]
    if outline.block_at(previous) is block:
        # Each new name goes in front of the last item if "and" leads to that, so that the sentence keeps its form.
        gap = re.findall(rf"(?:{_AND})(?=[`*\"']*\.?\Z)|\Z", text[previous + len(before) : start])[0] or ", "
        is_closed = re.compile(rf"{_SUFFIX}{re.escape(marks)}").match(text, previous + len(before))
        marks = marks if is_closed or slash else ""
        opening = opening if marks else opening.lstrip("`*\"'")
        if re.search("and|or", gap):
            at = text.rindex(gap, previous, start)
            return page.splice(at, at, "".join(f", {opening}{name}{marks}" for name in names))
        tail = re.compile(rf"{_SUFFIX}{re.escape(marks)}(?: ?\([^()\n]{{1,60}}\))?").match(text, end)
        gap = ", " if "\n" in gap else gap
        return tail and page.splice(tail.end(), tail.end(), "".join(f"{gap}{opening}{name}{marks}" for name in names))
    margin = text[page.line_span(page.line_of(block.start))[0] : block.start]
    if re.search(r"\d", margin):
        return None
    cells = " |" * len(re.findall(r"(?<!\\)\|", outline.text_of(block))) if block.kind == "row" else ""
    at = max(each.end for each in outline.blocks if each is block or block in outline.lead_ins(each))
    if at != block.end and (under := outline.block_at(at - 1)) and under.kind == "code":
        return None
    lines = (f"\n{margin}{' ' * bool(cells)}{opening}{name}{marks}{cells}" for name in names)
    return page.splice(at, at, "".join(lines))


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
