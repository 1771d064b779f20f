"""How much of its index Claude Code loads. The rules are those that version 2.1.358 was seen to follow."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LINES = 200
UNITS = 25_000  # of UTF-16
_BULLET = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )|[ \t]|$)")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_TAG = re.compile(
    r"(?i) {0,3}</?(?:div|details|summary|table|p|section|ul|ol|dl|center|blockquote|h[1-6]|hr)(?:[ />]|$)"
)
_LONE_TAG = re.compile(r" {0,3}</?[A-Za-z][\w-]*(?: [^<>]*)?/?>\s*$")
_ENDS_A_LIST = re.compile(r" {0,3}(?:#|```|~~~|---|<[A-Za-z!])")
_STANDS_ALONE = re.compile(r" {0,3}(?:[#>]|---|===)")


class Row(NamedTuple):
    number: int  # of its line in the file
    text: str


def loaded(text: str, body_start: int) -> list[Row]:
    """The lines that count: none of the frontmatter or of a comment that is a block, and no blank ones at either end.

    A comment after other text, or within a list item, a quote or code, is loaded like any other words.
    """
    rows = [Row(*pair) for pair in enumerate(text[body_start:].split("\n"), text.count("\n", 0, body_start) + 1)]
    rows = list(_without_comment_blocks(rows)) if "<!--" in text else rows
    filled = [at for at, row in enumerate(rows) if row.text.strip()]
    return rows[filled[0] : filled[-1] + 1] if filled else []


def fit(rows: list[Row], lines: int = LINES, size: int = UNITS) -> int:
    """How many rows are loaded whole."""
    used = -1
    for number, row in enumerate(rows):
        used += units(row.text) + 1
        if number == lines or used > size:
            return number
    return len(rows)


def lost(text: str, body_start: int) -> int:
    """How many lines are not loaded."""
    rows = loaded(text, body_start)
    return len(rows) - fit(rows)


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _without_comment_blocks(rows: list[Row]) -> Iterator[Row]:
    # This imitates the agent's loader, so it does not ask the outline, which forgives what the loader does not.
    at, item, fence = 0, 0, ""  # `item` is the indent of an open list item's text
    in_html, in_paragraph, after_blank = False, False, True
    while at < len(rows):
        line = rows[at].text
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        if fence:
            fence = "" if indent < 4 and line.strip().startswith(fence) and not line.strip(f" \t{fence[0]}") else fence
        elif not line.strip():
            in_html = in_paragraph = False
        elif not in_html and not (item and indent >= item):
            item = 0 if after_blank or _ENDS_A_LIST.match(line) else item
            if indent < 4 and line.startswith("<!--", 0 if in_paragraph else indent):
                at, left = _comment_block(rows, at)
                yield from left
                in_paragraph, after_blank = False, True
                continue
            if opened := _FENCE.match(line):
                fence = opened[1]
            elif bullet := _BULLET.match(line):
                item = bullet.end()
            else:
                in_html = bool(_TAG.match(line) or (after_blank and _LONE_TAG.match(line)))
            in_paragraph = (in_paragraph or indent < 4) and not (fence or item or _STANDS_ALONE.match(line))
        yield rows[at]
        at, after_blank = at + 1, not line.strip()


def _comment_block(rows: list[Row], first: int) -> tuple[int, list[Row]]:
    """Where the block ends, and what is left of it. If that is nothing, the empty lines after it go too."""
    last = next((at for at in range(first, len(rows)) if "-->" in rows[at].text), None)
    if last is None:
        return len(rows), rows[first:]
    left = re.sub(r"(?s)<!--.*?-->", "", "\n".join(row.text for row in rows[first : last + 1]))
    if left.strip():
        return last + 1, [Row(rows[last].number, left)]
    return next((at for at in range(last + 1, len(rows)) if rows[at].text), len(rows)), []
