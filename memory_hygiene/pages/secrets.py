"""Finds credentials, payment and identity numbers, and masks them without moving any offset."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memory_hygiene.pages.hints import Hinted

MASK = "•"
MASKED = MASK * 4  # a token that contains this holds a secret
REDACTED = "REDACTED"  # bare, so that it is as harmless in YAML or a URL as in prose
_SHORTEST_REPEAT = 6
_COMMONPLACE = r"[A-Z]?[a-z]{1,11}|\d{1,7}"
_FEW = 100  # up to here, a plain search for each value is quicker than one pass for all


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
    return with_known(text, found, {text[start:end]: kind for kind, start, end in found})


def values_in(text: str, found: Iterable[Secret]) -> dict[str, str]:
    """Value -> kind, to look for on other pages. A plain word or a short number may well mean something else there."""
    values = {text[start:end]: kind for kind, start, end in found}
    return {value: kind for value, kind in values.items() if not re.fullmatch(_COMMONPLACE, value)}


def with_known(text: str, found: Iterable[Secret], known: Mapping[str, str]) -> list[Secret]:
    """Adds the places of secrets that were found in another text."""
    secrets = list(found)
    if len(known) > _FEW or any(value in text for value in known):
        taken = bytearray(len(text))
        for _, start, end in secrets:
            taken[start:end] = b"\1" * (end - start)
        for kind, start, end in _repeats(text, known):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                secrets.append(Secret(kind, start, end))
    return sorted(secrets, key=lambda secret: secret.start)


def places_of(text: str, values: Mapping[str, str]) -> list[tuple[int, int]]:
    """Where these secrets stand, with their label or without."""
    labelled = [each for each in find(text) if text[each.start : each.end] in values]
    return [(start, end) for _, start, end in with_known(text, labelled, values)]


def _repeats(text: str, kinds: Mapping[str, str]) -> Iterator[Secret]:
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
