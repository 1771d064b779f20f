"""A page's markdown structure, as offsets into `Page.text`.

pulldown-cmark finds the blocks. Agents do not keep to CommonMark, so it reads a tidied copy of the text.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

Kind = Literal["front", "heading", "text", "item", "row", "code", "comment"]
Span = tuple[int, int]

_BULLET = r"(?:[-*+•]|\d{1,9}[.)])[ \t]+"
_MARGIN = re.compile(r"[ \t>]*")
_MARKER = re.compile(rf"{_BULLET}|#+[ \t]*")
_INDENTED = re.compile(rf"\n(?=[ \t>]|{_BULLET}[`~])([ \t>]*)({_BULLET}(?=```[^`\n]*$|~~~))?(.*)", re.M)
_NUMBER = re.compile(r"(\n>?)(\d{1,9})(?=[.)][ \t])")
_TAG = re.compile(r"<(?!!--)")
_INERT = bytes.maketrans(b"[\0\r\v\f", b"?????")
# A table row needs no header, and a line that opens with a bold label starts a thought of its own.
_OWN_BLOCK = re.compile(r"\n[ \t>]*+(?:\||\*\*[^*\n]{1,80}(?::\*\*|\*\*:))")
_FENCE = re.compile(r"^[ \t>]*```([^`\n]*)$", re.M)
_BARE_FENCE = re.compile(r"(?<!`)```[ \t]*\n\Z")
_WRAPPED = re.compile(r"\s*(?:# .*\n\s*)?^(`{3,}(?i:markdown|md))[ \t]*\n", re.M)  # a page saved with its chat fence
_SECTION = re.compile(r"\n\n#{2,6} \S")
_CODE_SPAN = re.compile(r"`(?<!``)(`?)(?!`)(.{1,1000}?)`(?<!``)\1(?!`)", re.S)
_STOP = re.compile(
    r"[.!?。！？](?:(?<=[。！？])\s*|(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\bincl\.)[*_)\"'”]{0,3}\s+)"
)
# Otherwise "[Why we removed X](https://a.org/old)" would read as history.
_ADDRESS = r"https?://[^\s)>`|。，]*[\w/]|(?<=\[)[^\[\]\n`]{1,200}(?=\]\(http)"
# A repair's note is about the words before it alone, so it is no cue for the rest of its sentence.
MARK = r"\((?:(?:gone|changed|done) since [\da-f]{7}(?:, now (?:`[^`\n]{1,100}`|[\w#.%-]{1,40}))?|not in the project)\)"
_LARGEST_KEPT = 100_000  # characters
_LONGEST = 2000  # a sentence is cut here, so that work per token stays bounded


@dataclass(eq=False, slots=True)
class Block:
    """`start` lies after the list marker or the `#`s. A `code` block leaves out its fences; `front` is one YAML key."""

    kind: Kind
    start: int
    end: int
    depth: int = 0  # a heading's level; otherwise the indent
    heading: Block | None = None  # the section that it stands in
    lead: Block | None = None  # the item that holds it, the paragraph that introduces it, or its table's header
    language: str = ""  # of fenced code


class Outline:
    def __init__(self, text: str, front: Span | None, body_start: int, forgiving: bool) -> None:
        self.text, self._has_comment = text, "<!--" in text
        body = _forgiven(text, body_start) if forgiving else _blocks(text, body_start, len(text))
        self.blocks = [*_front(text, front), *_nested(text, body)]
        self._starts = [block.start for block in self.blocks]
        self._sentences: dict[Block, list[Span]] = {}

    def text_of(self, block: Block) -> str:
        return self.text[block.start : block.end]

    def block_at(self, offset: int) -> Block | None:
        at = bisect_right(self._starts, offset) - 1
        return self.blocks[at] if at >= 0 and offset < self.blocks[at].end else None

    def is_prose(self, offset: int) -> bool:
        """False in fenced code and in comments. Inline code is prose."""
        block = self.block_at(offset)
        return block is not None and block.kind != "code" and not self.in_comment(offset)

    def in_comment(self, offset: int) -> bool:
        block = self.block_at(offset) if self._has_comment else None
        if block is None or block.kind == "code":
            return False
        if block.kind == "comment":
            return True
        near = max(block.start, offset - _LONGEST)
        opened = self.text.rfind("<!--", near, offset)
        return opened > self.text.rfind("-->", near, offset) and self.text[opened - 1] != "`"

    def headings(self, block: Block) -> Iterator[Block]:
        """The headings above a block, innermost first."""
        while block.heading:
            yield (block := block.heading)

    def lead_ins(self, block: Block) -> Iterator[Block]:
        """What introduces a block, innermost first."""
        while block.lead:
            yield (block := block.lead)

    @cached_property
    def code_spans(self) -> list[Span]:
        """Inline code in prose, without its backticks."""
        prose = (block for block in self.blocks if block.kind not in ("code", "comment"))
        return [found.span(2) for block in prose for found in _CODE_SPAN.finditer(self.text, block.start, block.end)]

    @cached_property
    def plain(self) -> str:
        """The text at the same length, with `x` for inline code and web links: what is left is wording."""
        pieces, done = [], 0
        for start, end in self.code_spans:
            pieces += [self.text[done:start], "x" * (end - start)]
            done = end
        plain = re.sub(MARK, lambda found: " " * len(found[0]), "".join([*pieces, self.text[done:]]))
        return re.sub(_ADDRESS, lambda found: "x" * len(found[0]), plain) if "http" in plain else plain

    def in_code(self, offset: int) -> bool:
        return self.code_around(offset) is not None

    def code_around(self, offset: int) -> Span | None:
        at = bisect_right(self.code_spans, offset, key=lambda span: span[0]) - 1
        return self.code_spans[at] if at >= 0 and offset < self.code_spans[at][1] else None

    def sentences(self, block: Block) -> list[Span]:
        """A table row is one sentence, and so is each line of code."""
        if block not in self._sentences:
            stop = re.compile("\n") if block.kind in ("code", "row") else _STOP
            cuts = [block.start, *(found.end() for found in stop.finditer(self.plain, block.start, block.end))]
            self._sentences[block] = [
                (piece, min(piece + _LONGEST, end))
                for start, end in zip(cuts, [*cuts[1:], block.end], strict=True)
                for piece in range(start, end, _LONGEST)
            ]
        return self._sentences[block]

    def sentence_at(self, offset: int) -> Span:
        """Empty where the offset lies between blocks."""
        block = self.block_at(offset)
        if block is None:
            return offset, offset
        spans = self.sentences(block)
        return spans[bisect_right(spans, (offset, len(self.text))) - 1]


def parse(text: str, front: Span | None = None, body_start: int = 0, *, forgiving: bool = False) -> Outline:
    """`forgiving` guesses past a fence that was left open or wraps the page. An edit must not rest on a guess."""
    forgiving = forgiving and "```" in text  # so that most pages are parsed once for both readings
    return (_recent if len(text) < _LARGEST_KEPT else Outline)(text, front, body_start, forgiving)


_recent = lru_cache(maxsize=1000)(Outline)  # several checks ask for the same page's


def _front(text: str, front: Span | None) -> Iterator[Block]:
    if front:
        key = re.compile(r"^[ \t]*[\w-]+:.*(?:\n(?![ \t]*[\w-]+:(?:\s|$)).+)*", re.M)
        yield from (Block("front", *found.span()) for found in key.finditer(text, *front))


def _tidied(text: str) -> str:
    """ASCII with every line at its old offset, so that the parser's byte ranges are lines of the text.

    Nothing is indented, since no writer means code by that or ends a fence by it. Any number starts a list, `•` is a
    bullet, and `<tag>` and `[label]:` are text.
    """

    def unindented(line: re.Match[str]) -> str:
        margin, bullet, rest = line.groups("")
        # As a fence's language, the bullet lets it open a block but not close one.
        return ("\n" + (">" if ">" in margin else "") + rest + bullet).ljust(len(line[0]))

    text = _INDENTED.sub(unindented, "\n" + text).replace("• ", "- ").replace("•\t", "- ")
    text = _NUMBER.sub(lambda found: found[1] + "1".zfill(len(found[2])), text)
    return _TAG.sub("?", text[1:]).encode("ascii", "replace").translate(_INERT).decode()


def _blocks(text: str, start: int, end: int) -> Iterator[Block]:
    """The blocks of this part of the text, not yet related to each other."""
    import pyromark

    events: Iterator[tuple[Any, Any]] = pyromark.events_with_range(_tidied(text[start:end]) + "\n", merge_text=True)
    done, code = 0, None
    for event, span in events:
        if code and "Text" in event:
            code.end = max(code.start, start + span["end"] - 1)
        elif code:
            yield code
            code = None
        elif span["start"] >= done and "Start" in event:
            tag = event["Start"] if isinstance(event["Start"], str) else next(iter(event["Start"]))
            if tag in ("List", "BlockQuote"):
                continue
            done = span["end"]
            first = max(start, text.rfind("\n", start, start + span["start"]) + 1)
            last = min(end, _line_end(text, start + done - 1))
            if tag == "CodeBlock":
                code = _code(text, first)
            else:
                yield from _READERS[tag](text, first, last)


def _opened(kind: Kind, text: str, first: int, last: int) -> Block:
    """Lines of the text, from the end of their margin."""
    start = _past(_MARGIN, text, first)
    return Block(kind, start, last, len(text[first:start].expandtabs(4)))


def _code(text: str, first: int) -> Block:
    """Still empty."""
    block = _opened("code", text, first, _line_end(text, first))
    block.language = re.sub(rf"^(?:{_BULLET})?(?:`+|~+)", "", text[block.start : block.end]).strip().lower()
    block.start = block.end = block.end + 1
    return block


def _paragraph(text: str, first: int, last: int, kind: Kind = "text") -> list[Block]:
    """One block, and more where it has rows or labelled lines."""
    last = _line_end(text, first + len(text[first:last].rstrip(" \t>\n")))
    blocks = []
    while first < last:
        block = _opened(kind, text, first, last)
        if text.startswith("|", block.start):
            block.kind, block.start, block.end = "row", block.start + 1, _line_end(text, first)
        elif following := _OWN_BLOCK.search(text, first, last):
            block.end = following.start()
        blocks.append(block)
        first, kind = block.end + 1, "text"
    return blocks


def _item(text: str, first: int, last: int) -> list[Block]:
    blocks = _paragraph(text, first, last, "item")
    blocks[0].start = _past(_MARKER, text, blocks[0].start)
    return blocks


def _heading(text: str, first: int, last: int) -> list[Block]:
    underline = text.rfind("\n", first, last)
    if underline < 0:
        block = _opened("heading", text, first, last)
        marks = text[block.start : _past(_MARKER, text, block.start)]
        return [Block("heading", block.start + len(marks), last, marks.count("#"))]
    # Dashes under several lines, or under a table, are meant as a rule.
    blocks = _paragraph(text, first, underline)
    if blocks and blocks[-1].kind == "text" and "\n" not in text[blocks[-1].start : underline]:
        blocks[-1].kind, blocks[-1].depth = "heading", 1 if "=" in text[underline:last] else 2
    return blocks


def _comment(text: str, first: int, last: int) -> list[Block]:
    after = text[first : _line_end(text, first)].partition("-->")[2]
    block = _opened("text" if after.strip() else "comment", text, first, last)
    block.start = first
    return [block]


_READERS: dict[str, Callable[[str, int, int], list[Block]]] = {
    "Paragraph": _paragraph,
    "Item": _item,
    "Heading": _heading,
    "HtmlBlock": _comment,
}


def _forgiven(text: str, start: int) -> list[Block]:
    if wrapper := _wrapper(text, start):
        blocks = [*_blocks(text, start, wrapper.start(1)), *_blocks(text, wrapper.end(), len(text))]
    else:
        blocks = list(_blocks(text, start, len(text)))
    if len(_FENCE.findall(text, start)) % 2 == 0:
        return blocks
    # Writers forget to close a fence. The next section then shows where it ended.
    for number, block in enumerate(blocks):
        is_bare = block.kind == "code" and _BARE_FENCE.search(text, max(0, block.start - 80), block.start)
        if is_bare and (section := _SECTION.search(text, block.start - 1, block.end)):
            following = _FENCE.search(text, section.end())
            if following and not following[1].strip():  # a bare one may be this fence's end
                break
            block.end = section.start() + 1
            return [*blocks[: number + 1], *_blocks(text, block.end + 1, len(text))]
    return blocks


def _wrapper(text: str, body_start: int) -> re.Match[str] | None:
    """The opening of a fence that holds the whole page. One that is closed before the end holds an example."""
    opener = _WRAPPED.match(text, body_start) if text.rstrip().endswith("```") else None
    following = _FENCE.search(text, opener.end()) if opener else None
    is_example = following and not following[1].strip() and text[following.end() :].strip()
    return None if is_example else opener


def _nested(text: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """Gives each block its heading and lead. Any deeper indent puts it inside a list item."""
    heading: Block | None = None
    intro: Block | None = None  # the paragraph that a following list, table or fence belongs to
    header: Block | None = None
    items: list[Block] = []  # the open list items, outermost first
    last: Block | None = None
    for block in blocks:
        while items and items[-1].depth >= block.depth:
            items.pop()
        block.heading, block.lead = heading, items[-1] if items else intro
        if block.kind == "heading":
            block.heading, block.lead = _above(heading, block.depth), None
            heading, intro, items = block, None, []
        elif block.kind == "item":
            items.append(block)
        elif block.kind == "text" and not items:
            block.lead, intro = None, block
        elif block.kind == "row" and last and last.kind == "row" and text.count("\n", last.end, block.start) == 1:
            block.lead = header
        elif block.kind == "row":
            header = block
        yield (last := block)


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return end if end >= 0 else len(text)


def _above(heading: Block | None, level: int) -> Block | None:
    while heading and heading.depth >= level:
        heading = heading.heading
    return heading
