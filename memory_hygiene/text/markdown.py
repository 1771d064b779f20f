"""A page's markdown structure, as offsets into `Page.text`.

One pass over the lines: a full markdown parser takes longer to import than the hook may run.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

Kind = Literal["front", "heading", "text", "item", "row", "code", "comment"]
Span = tuple[int, int]

_OPENER = re.compile(
    r"(?P<indent>[ \t>]*)(?:(?P<item>(?:[-*+•]|\d{1,9}[.)])[ \t]+)?(?P<fence>`{3,}(?=[^`]*$)|~{3,})"
    r"|(?P<heading>#{1,6})(?:[ \t]+|$)|(?P<rule>(?:-{3,}|={3,}|\*{3,}|_{3,})[ \t]*$)"
    r"|(?P<bullet>(?:[-*+•]|\d{1,9}[.)])[ \t]+)|(?P<row>\|)|(?P<comment><!--))?"
)
_FENCE = re.compile(r"^[ \t>]*```([^`\n]*)$", re.M)
_WRAPPED = re.compile(r"\s*(?:# .*\n\s*)?^(`{3,}(?i:markdown|md))[ \t]*\n", re.M)  # a page saved with its chat fence
_SECTION = re.compile(r"\n\n#{2,6} \S")
_BOLD_LABEL = re.compile(r"\*\*[^*]{1,80}(?::\*\*|\*\*:)")
_CODE_SPAN = re.compile(r"`(?<!``)(`?)(?!`)(.{1,1000}?)`(?<!``)\1(?!`)", re.S)
_STOP = re.compile(
    r"[.!?。！？](?:(?<=[。！？])\s*|(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bcf\.)(?<!\bincl\.)[*_)\"'”]{0,3}\s+)"
)
# Otherwise "[Why we removed X](https://a.org/old)" would read as history.
_ADDRESS = r"https?://[^\s)>`|。，]*[\w/]|(?<=\[)[^\[\]\n`]{1,200}(?=\]\(http)"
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
        self.blocks = [*_front(text, front), *_body(text, body_start, forgiving)]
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
        if block is None or block.kind in ("code", "comment"):
            return False
        if not self._has_comment:
            return True
        near = max(block.start, offset - _LONGEST)
        opened = self.text.rfind("<!--", near, offset)
        return opened <= self.text.rfind("-->", near, offset) or self.text[opened - 1] == "`"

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
        plain = "".join([*pieces, self.text[done:]])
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
    return (_recent if len(text) < _LARGEST_KEPT else Outline)(text, front, body_start, forgiving)


_recent = lru_cache(maxsize=1000)(Outline)  # several checks ask for the same page's


def _front(text: str, front: Span | None) -> Iterator[Block]:
    if front:
        key = re.compile(r"^[ \t]*[\w-]+:.*(?:\n(?![ \t]*[\w-]+:(?:\s|$)).+)*", re.M)
        yield from (Block("front", *found.span()) for found in key.finditer(text, *front))


def _body(text: str, body_start: int, forgiving: bool) -> list[Block]:
    blocks: list[Block] = []
    heading: Block | None = None
    intro: Block | None = None  # the paragraph that a following list, table or fence belongs to
    items: list[Block] = []  # the open list items, outermost first
    running: Block | None = None  # the block that the next line may continue
    closer = ""
    end, wrapper = body_start - 1, _wrapper(text, body_start) if forgiving else None
    unpaired = forgiving and "```" in text and len(_FENCE.findall(text, body_start)) % 2
    for line in text[body_start:].split("\n"):
        start, end = end + 1, end + 1 + len(line)
        if start == wrapper:
            continue
        # Writers forget to close a fence. The next section then shows where it ended.
        if unpaired and closer == "```" and running and not running.language and _SECTION.match(text, start - 2):
            following = _FENCE.search(text, start)
            if not following or following[1].strip():  # a bare one may be this fence's end
                closer, running = "", None
            unpaired = False
        if closer and running:
            bare = line.strip(" \t>")
            closed = "-->" in line if closer == "-->" else bare.startswith(closer) and not bare.strip(closer[0])
            if not closed or closer == "-->":
                running.end = end
            if closed:
                closer, running = "", None
            continue
        opener = _OPENER.match(line)
        assert opener
        kind, depth = opener.lastgroup, len(opener["indent"].expandtabs(4))
        if kind == "rule" and running and running.kind == "text" and "\n" not in text[running.start : running.end]:
            running.kind, running.depth, running.lead = "heading", 1 if "=" in line else 2, None
            running.heading, heading, intro = _above(heading, running.depth), running, None
        if kind == "rule" or not line.strip(" \t>"):
            running = None
            continue
        if kind == "heading":
            level = len(opener["heading"])
            heading = Block("heading", start + opener.end(), end, level, _above(heading, level))
            blocks.append(heading)
            intro, items, running = None, [], None
            continue
        # A line that opens with a bold label starts a thought of its own.
        labelled = kind == "indent" and _BOLD_LABEL.match(line, opener.end())
        if kind == "indent" and running and running.kind != "row" and not labelled:
            running.end = end
            continue
        while items and items[-1].depth >= depth:
            items.pop()
        block = Block("text", start + opener.end(), end, depth, heading, items[-1] if items else intro)
        if kind == "fence":
            block.kind, block.start, block.end = "code", end + 1, end + 1
            block.language, closer = line[opener.end() :].strip().lower(), opener["fence"]
        elif kind == "comment":
            block.start = start
            after = line.partition("-->")[2].strip()
            block.kind, closer = "text" if after else "comment", "" if "-->" in line else "-->"
        elif kind == "row":
            block.kind = "row"
            if running and running.kind == "row":
                block.lead = running.lead if running.lead and running.lead.kind == "row" else running
        elif kind == "bullet":
            block.kind = "item"
            items.append(block)
        elif not items:
            block.lead, intro = None, block
        blocks.append(block)
        running = block if closer or block.kind != "comment" else None
    return blocks


def _wrapper(text: str, body_start: int) -> int | None:
    """Where the fence begins that holds the whole page. One that is closed before the end holds an example."""
    opener = _WRAPPED.match(text, body_start) if text.rstrip().endswith("```") else None
    following = _FENCE.search(text, opener.end()) if opener else None
    is_example = following and not following[1].strip() and text[following.end() :].strip()
    return opener.start(1) if opener and not is_example else None


def _above(heading: Block | None, level: int) -> Block | None:
    while heading and heading.depth >= level:
        heading = heading.heading
    return heading
