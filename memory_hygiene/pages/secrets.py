"""Finds credentials, payment and identity numbers, and masks them without moving any offset."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memory_hygiene.pages.hints import Hinted

MASK = "•"
MASKED = MASK * 4  # a token that contains this holds a secret
_SHORTEST_REPEAT = 6


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find(text: str) -> list[Secret]:
    """Every secret in the text, in order and without overlaps. Earlier shapes win."""
    from memory_hygiene.pages.secret_shapes import SHAPES  # a warm cache never needs them

    hinted, found = Hinted(text), list[Secret]()
    taken = bytearray(len(text))

    def take(kind: str, start: int, end: int) -> None:
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            found.append(Secret(kind, start, end))

    for shape in SHAPES:
        for first, last in hinted.lines(shape.hints):
            for match in re.compile(shape.pattern).finditer(text, first, len(text) if shape.spans_lines else last):
                start, end = match.span(match.lastindex or 0)
                if shape.plausible(text[start:end]) and not shape.excused(text, start):
                    take(shape.kind, start, end)
            if shape.spans_lines:
                break
    if found:
        for repeat in _repeats(text, {text[start:end]: kind for kind, start, end in found}):
            take(*repeat)
    return sorted(found, key=lambda secret: secret.start)


def _repeats(text: str, kinds: dict[str, str]) -> Iterator[Secret]:
    """Where a known secret stands without the words that gave it away. One pass, however many there are."""
    lengths: dict[str, set[int]] = {}
    for value in kinds:
        lengths.setdefault(value[:_SHORTEST_REPEAT], set()).add(len(value))
    for place in re.finditer(rf"(?<![A-Za-z0-9])(?=(\S.{{{_SHORTEST_REPEAT - 1}}}))", text):
        start = place.start()
        for length in sorted(lengths.get(place[1], ()), reverse=True):
            kind, after = kinds.get(text[start : start + length]), text[start + length : start + length + 1]
            if kind and not (after.isascii() and after.isalnum()):
                yield Secret(kind, start, start + length)


def mask(text: str, secrets: Iterable[Secret] | None = None) -> str:
    """The text at the same length and with the same line breaks. A long secret keeps four characters, to tell it by."""
    pieces, done = [], 0
    for _, start, end in find(text) if secrets is None else secrets:
        start += 4 if end - start >= 20 else 0
        pieces += [text[done:start], re.sub(r"[^\n]", MASK, text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text
