"""Arithmetic on edits: anchoring them to a line, finding them again, carrying them over another edit."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Append, Archive, Edit, Splice
from memory_hygiene.pages.page import Page
from memory_hygiene.text.secrets import MASK, MASKED


def anchored(index: Page, splice: Splice) -> Splice:
    """The same edit, bound to the lines that it touches rather than to the whole file."""
    start, end = index.line_span(index.line_of(splice.start), index.line_of(max(splice.start, splice.end - 1)))
    anchor = index.text[start:end].removesuffix("\n")
    if splice.anchor or not anchor:
        return splice
    nth = bisect_left(_occurrences(index, anchor), index.line_of(start) - 1)
    return replace(splice, digest="", start=splice.start - start, end=splice.end - start, anchor=anchor, nth=nth)


def located(page: Page, splice: Splice) -> Splice:
    """The edit with offsets into the page as it is now. Refuses if what was shown is no longer there."""
    if not splice.anchor:
        if splice.digest != page.digest:
            raise Refused(f"{page.path} changed since the proposal was made")
        return _within(page, splice)
    places = _occurrences(page, splice.anchor)
    if splice.nth >= len(places):
        raise Refused(f"its line in {page.path} changed since the proposal was made")
    start = page.line_starts[places[splice.nth]]
    end = min(start + splice.end, len(page.text))
    return _within(page, page.splice(start + splice.start, end, splice.text, keep=splice.keep))


def _within(page: Page, splice: Splice) -> Splice:
    if not 0 <= splice.start <= splice.end <= len(page.text):
        raise Refused(f"it lies outside the text of {page.path}")
    return splice


def overlap(one: Splice, other: Splice) -> bool:
    return one.start < other.end and other.start < one.end


def spliced(text: str, splices: Iterable[Splice], offset: int = 0) -> str:
    """For display. Files are edited through `Decoded.spliced`, which keeps their form."""
    pieces, done = [], 0
    for splice in sorted(splices, key=lambda each: (each.start, each.end)):
        pieces += [text[done : splice.start - offset], splice.text]
        done = splice.end - offset
    return "".join([*pieces, text[done:]])


def rewriting(page: Page, text: str) -> tuple[Splice, ...]:
    """The splices that turn the page into this text. Lines that stay are not touched, so their secrets survive."""
    from difflib import SequenceMatcher

    old, new = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (page.text, text))
    starts = [0, *accumulate(map(len, old))]
    return tuple(
        page.splice(starts[old_from], starts[old_to], "".join(new[new_from:new_to]), keep=True)
        for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    )


def carried(edits: Iterable[Edit], path: Path, made: Sequence[Splice], before: str, after: str) -> tuple[Edit, ...]:
    """Edits as they stand once we ourselves have made other splices, which took a page from one digest to another.

    An edit that those splices ran into keeps the old digest, and so will be refused.
    """

    def carry(edit: Edit) -> Edit:
        if isinstance(edit, Append) or edit.path != path or edit.digest != before:
            return edit
        if isinstance(edit, Archive):
            return replace(edit, digest=after)
        if any(overlap(edit, other) for other in made):
            return edit
        shift = sum(len(other.text) - (other.end - other.start) for other in made if other.end <= edit.start)
        return replace(edit, digest=after, start=edit.start + shift, end=edit.end + shift)

    return tuple(map(carry, edits))


def _occurrences(page: Page, anchor: str) -> Sequence[int]:
    """Where in `page.lines` the anchor begins."""
    lines = anchor.split("\n")
    if MASKED in anchor:  # the page that gave the secret away may be redacted by now, so any text fits a mask
        masked = re.compile("(?m)^(?=" + re.escape(anchor).replace(MASK, ".") + "$)")
        return [page.line_of(found.start()) - 1 for found in masked.finditer(page.text)]
    numbers = page.line_numbers.get(lines[0], ())
    return numbers if len(lines) == 1 else [at for at in numbers if page.lines[at : at + len(lines)] == lines]
