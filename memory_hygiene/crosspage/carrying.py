"""What a merge adds to the page that stays: all that only the other page says, under what it stood under there."""

import re
from collections.abc import Iterator

from memory_hygiene.core import digests
from memory_hygiene.pages.page import Page
from memory_hygiene.text import sameness
from memory_hygiene.text.markdown import Block


class _Side:
    """One of the two pages. A block's key stands for its words together with all that it stands under."""

    def __init__(self, page: Page, other: Page) -> None:
        self.page, self.outline = page, page.outline
        self.leads = sameness.leads(self.outline)
        self.title = sameness.title_of(self.outline)
        self.idle = self.title if self.title and _is_idle(self.outline.text_of(self.title), other) else None
        self.earlier = dict(self._earlier())
        self.keys: dict[Block | None, str] = {None: ""}
        for block in self.leads:
            self.keys[block] = "" if block is self.idle else self._key(block, self.outline.text_of(block))

    def said(self) -> set[str]:
        prose = (block for block in self.leads if block.kind in ("text", "item"))
        opened = (self._key(block, text) for block in prose for text in sameness.openings(self.outline.text_of(block)))
        return {*self.keys.values(), *opened}

    def with_context(self, blocks: list[Block]) -> set[Block]:
        needed: set[Block] = set()
        waiting = list(blocks)
        while waiting:
            if (block := waiting.pop()) not in needed:
                needed.add(block)
                waiting += filter(None, (self.leads[block], self.earlier.get(block)))
        return {*blocks, *filter(self.frames, needed)}

    def frames(self, block: Block) -> bool:
        """Whether what stands under the block could be misread without it."""
        plain = block.kind == "text" and not sameness.introduces(self.outline.text_of(block))
        return block is not self.idle and not plain

    def _key(self, block: Block, text: str) -> str:
        words = (block.language, text) if block.kind == "code" else sameness.gist(text)
        whole = (self.keys[self.leads[block]], self.keys[self.earlier.get(block)], words)
        return digests.of(whole)

    def _earlier(self) -> Iterator[tuple[Block, Block]]:
        """A numbered step rests on the one before it, and a row on the rule under its table's header."""
        last: dict[tuple[str, Block | None], Block] = {}
        for block, lead in self.leads.items():
            line = self.page.lines[self.page.first_line(block) - 1]
            step = block.kind == "item" and re.match(r"[\s>]*\d", line)
            if (step or block.kind == "row") and (block.kind, lead) in last:
                yield block, last[block.kind, lead]
            if step or (block.kind == "row" and not line.strip(" \t|:-")):
                last[block.kind, lead] = block


def only_in(extra: Page, kept: Page, text: str) -> str:
    """`text` is that of `extra`, line for line, as it should read in `kept`. Empty if `kept` says it all."""
    ours, theirs = _Side(extra, kept), _Side(kept, extra)
    said = theirs.said()
    own = [block for block in ours.leads if block is not ours.idle and ours.keys[block] not in said]
    carried, lines = ours.with_context(own), text.split("\n")
    starts = [*map(extra.first_line, ours.leads), len(lines) + 1]
    pieces, claims = [], "".join(f"{claim}\n\n" for claim in _claims(extra, kept))
    for block, start, end in zip(ours.leads, starts, starts[1:], strict=False):
        # A blank line stays either way, so that what is carried does not run together.
        if block in carried or not lines[end - 2].strip():
            pieces.append("\n".join(lines[start - 1 : end - 1]) + "\n" if block in carried else "\n")
        if block in carried and block is ours.title:
            pieces, claims = [*pieces, "\n" * bool(claims and pieces[-1][-2:] != "\n\n"), claims], ""
    first = next((block for block in ours.leads if block in carried), None)
    rest = re.sub(r"\A\s*\n|(?<=\n\n)\n+(?!\s)", "", claims + "".join(pieces)).rstrip()
    return rest and _divider(theirs, None if claims else first, extra) + rest


def _divider(kept: _Side, first: Block | None, extra: Page) -> str:
    """A heading, where the added text would otherwise fall under the last heading or lead-in of `kept`."""
    above, block = [], next(reversed(kept.leads), None)
    # A last bullet, row or fence is over; what it stands under is not.
    block = block if block is None or block.kind in ("heading", "text") else kept.leads[block]
    while block:
        above += [block] if block.kind in ("heading", "text") and kept.frames(block) else []
        block = kept.leads[block]
    level = min((each.depth for each in above if each.kind == "heading"), default=6)
    if not above or (first and first.kind == "heading" and first.depth <= level):
        return ""
    return f"{'#' * min(level, 2)} From {extra.path.stem}\n\n"


def _is_idle(title: str, other: Page) -> bool:
    """A title that both pages have, or that only names what the other is about too, sets nothing apart."""
    outline = other.outline
    theirs = sameness.title_of(outline)
    if theirs and sameness.gist(outline.text_of(theirs)) == sameness.gist(title):
        return True
    return sameness.only_names(title, f"{other.path.stem}\n{other.get('description')}\n{other.body}")


def _claims(extra: Page, kept: Page) -> list[str]:
    """What the frontmatter of `extra` says, and neither its body nor `kept` does."""
    name = extra.get("name")
    written = [name if " " in name and sameness.asserts(name) else "", extra.get("title"), extra.get("description")]
    stated = list(map(kept.get, ("name", "title", "description")))
    new = [" ".join(text.split()) for text in dict.fromkeys(written) if text and text not in stated]
    for page in (kept, extra) if new else ():
        passages = sameness.passages(page.outline).items()
        stated += (each.text for block, each in passages if block.kind != "front" and not each.above)
    return [
        text
        for text in new
        if not (sameness.repeats_name(text, extra.path.stem) or sameness.only_names(text, kept.body))
        if not any(sameness.says(each, text) for each in stated)
    ]
