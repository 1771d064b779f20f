"""Arithmetic on edits: anchoring them to a line, finding them again, carrying them over another edit."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Append, Archive, Edit, Splice
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import decode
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


def is_strike(splice: Splice) -> bool:
    return splice.keep and not splice.text


def lies_within(splice: Splice, other: Splice) -> bool:
    """Whether the splice adds no line, and only touches text that the other replaces."""
    inside = splice.path == other.path and other.start <= splice.start and splice.end <= other.end
    return inside and overlap(splice, other) and "\n" not in splice.text


def edited(data: bytes, splices: Iterable[Splice]) -> bytes:
    """A file's bytes after the splices. Refuses text that its encoding cannot hold."""
    return decode(data).spliced((each.start, each.end, each.text) for each in splices)


def spliced(text: str, splices: Iterable[Splice], offset: int = 0) -> str:
    """For display: what the splices make of the text, which begins at `offset` in their page."""
    # The new text may name a file whose name is not UTF-8.
    shown = ((each.start - offset, each.end - offset, each.text.encode(errors="replace").decode()) for each in splices)
    return decode(text.encode(), "utf-8").spliced(shown).decode()


def changed_lines(old: str, new: str) -> Iterator[tuple[int, int, str]]:
    """Each run of lines in `old` that differs, as its start, its end and the new text."""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (old, new))
    starts = [0, *accumulate(map(len, before))]
    for tag, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield starts[old_from], starts[old_to], "".join(after[new_from:new_to])


def rewriting(page: Page, text: str) -> tuple[Splice, ...]:
    """The splices that turn the page into this text. Lines that stay are not touched, so their secrets survive."""
    return tuple(page.splice(*change, keep=True) for change in changed_lines(page.text, text))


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
