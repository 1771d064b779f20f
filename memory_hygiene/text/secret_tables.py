"""Finds secrets in markdown tables, under a label in their row or their header."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memory_hygiene.text import secret_values as values
from memory_hygiene.text.secret_extent import line_end, past
from memory_hygiene.text.secret_names import ASIDE, CLOSE, LABEL, Label, Span, label_of

_CELL = r"(?:\\.|`[^`\n]{1,300}`|[^|\n])++"
_CELL_END = rf"{LABEL}{CLOSE}{ASIDE}:?{CLOSE}[ \t]*+(?:\||\n|\Z)"
_IDENTIFYING = r"(?i)\b(?:k?id|commit|sha|hash|checksum|fingerprint)\b"
_HEADER_WITHIN = 40  # rows
_RULE = r"(?=[^\n]*\|)[ \t>|:]*-[-| \t:]*(?:\n|\Z)"


def find(text: str, places: list[int]) -> Iterator[Span]:
    """`places` are where a label may begin."""
    last, cell_end = 0, re.compile(_CELL_END)
    for at in places:
        if at >= last and cell_end.match(text, at):
            first, last = text.rfind("\n", 0, at) + 1, line_end(text, at)
            if text.find("|", first, last) >= 0:
                yield from _from_row(text, first, last)


def _from_row(text: str, first: int, last: int) -> Iterator[Span]:
    """A label speaks for the cells to its right, and in a header for those below."""
    cells = _cells(text, first, last)
    labels = {column: label for column, cell in enumerate(cells) if (label := _cell_label(text[slice(*cell)]))}
    if not labels:
        return
    rule = re.compile(_RULE).match(text, last)
    nearest, beside = None, list[tuple[int, Span]]()
    for column in range(min(labels) + 1, len(cells)):
        nearest = labels.get(column - 1, nearest)
        if nearest:
            beside += [
                (column, span)
                for span in _in_cell(text, cells[column], nearest, is_near=column - 1 in labels and not rule)
            ]
    harmless = _identifying_columns(text, first) if beside else set()
    yield from (span for column, span in beside if column not in harmless)
    at = rule.end() if rule else len(text)
    while at < len(text):
        end = line_end(text, at)
        if text.find("|", at, end) < 0 or re.compile(_RULE).match(text, at):
            break
        for column, cell in enumerate(_cells(text, at, end)):
            if column in labels:
                yield from _in_cell(text, cell, labels[column], is_near=True)
        at = end


def _identifying_columns(text: str, row: int) -> set[int]:
    """Those whose header says that they hold an id or a commit, whatever the row is about."""
    rule = re.compile(_RULE)
    for _ in range(_HEADER_WITHIN):
        below, row = row, text.rfind("\n", 0, max(0, row - 1)) + 1
        if text.find("|", row, below) < 0:
            break
        if rule.match(text, below):
            cells = enumerate(_cells(text, row, below))
            return {column for column, cell in cells if re.compile(_IDENTIFYING).search(text, *cell)}
    return set()


def _cells(text: str, first: int, last: int) -> list[tuple[int, int]]:
    start = past(r"[ \t>]*\|?", text, first)
    spans = []
    while start < last:
        end = past(_CELL, text, start)
        spans.append((start, end))
        start = end + 1
    return spans


def _cell_label(cell: str) -> Label | None:
    if len(cell := cell.strip()) > 80:
        return None
    match = re.search(_CELL_END, cell)
    return label_of(cell, match) if match and cell.count(" ", 0, match.start()) < 6 else None


def _in_cell(text: str, cell: tuple[int, int], label: Label, *, is_near: bool) -> Iterator[Span]:
    start = past(r"[ \t]*", text, cell[0])
    if start >= cell[1]:
        return
    value = label.value_at(text, start, cell[1], field=True)
    if not is_near:
        label = label._replace(plausible=values.generated_key if label.kind == "credential" else values.strong_password)
    if span := label.judge(text, value):
        yield span
