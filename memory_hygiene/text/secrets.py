"""Finds credentials, payment and identity numbers, and masks them without moving any offset."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from memory_hygiene.text.hints import Hinted

MASK = "•"
MASKED = MASK * 4  # a token that contains this holds a secret
REDACTED = "REDACTED"  # bare, so that it is as harmless in YAML or a URL as in prose
_SHORTEST_REPEAT = 6
_COMMONPLACE = r"[A-Z]?[a-z]{1,11}|\d{1,7}|.{0,5}"
_BREAKS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256))


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class Known(Mapping[str, str]):
    """Value -> kind. Each is filed under its longest word, so a search costs the same however many there are."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self._kinds = dict(kinds)
        self._by_word: dict[bytes, list[str]] = {}
        for value in self._kinds:
            if len(value) >= _SHORTEST_REPEAT:
                self._by_word.setdefault(max(_words(value), key=len, default=b""), []).append(value)

    def __getitem__(self, value: str) -> str:
        return self._kinds[value]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kinds)

    def __len__(self) -> int:
        return len(self._kinds)

    def __or__(self, more: Mapping[str, str]) -> Known:
        return Known({**self._kinds, **more})

    def repeats(self, text: str) -> Iterator[Secret]:
        """Where one stands without the words that gave it away."""
        values = [
            value for word in sorted(self._by_word.keys() & [b"", *_words(text)]) for value in self._by_word[word]
        ]
        lengths: dict[str, set[int]] = {}
        for value in values:
            lengths.setdefault(value[:_SHORTEST_REPEAT], set()).add(len(value))
        for place in re.finditer(rf"(?<![A-Za-z0-9])(?=(\S.{{{_SHORTEST_REPEAT - 1}}}))", text) if values else ():
            start = place.start()
            for length in sorted(lengths.get(place[1], ()), reverse=True):
                kind, after = self._kinds.get(text[start : start + length]), text[start + length : start + length + 1]
                if kind and not (after.isascii() and after.isalnum()):
                    yield Secret(kind, start, start + length)


def find(text: str) -> list[Secret]:
    """Every secret in the text, in order. Those that overlap become one, of the kind that was found first."""
    from memory_hygiene.text import secret_labels, secret_shapes  # a warm cache never needs them

    hinted = Hinted(text)
    found = _joined([*secret_shapes.find(text, hinted), *secret_labels.find(text, hinted)])
    return with_known(text, found, {text[start:end]: kind for kind, start, end in found})


def _joined(spans: list[tuple[str, int, int]]) -> list[Secret]:
    joined, best = list[Secret](), 0
    for rank, (kind, start, end) in sorted(enumerate(spans), key=lambda ranked: ranked[1][1]):
        if joined and start < joined[-1].end:
            last = joined[-1]
            joined[-1] = Secret(kind if rank < best else last.kind, last.start, max(end, last.end))
            best = min(best, rank)
        else:
            joined.append(Secret(kind, start, end))
            best = rank
    return joined


def values_in(text: str, found: Iterable[Secret]) -> dict[str, str]:
    """Value -> kind, to look for on other pages. A plain word or a short number may well mean something else there."""
    values = {text[start:end]: kind for kind, start, end in found}
    values |= {value.rstrip("!?"): kind for value, kind in values.items()}  # that may have been the sentence's end
    return {value: kind for value, kind in values.items() if not re.fullmatch(_COMMONPLACE, value)}


def with_known(text: str, found: Iterable[Secret], known: Mapping[str, str]) -> list[Secret]:
    """Adds the places of secrets that were found in another text."""
    repeats = list((known if isinstance(known, Known) else Known(known)).repeats(text)) if known else []
    return _joined([*found, *repeats]) if repeats else list(found)


def mask_known(text: str, known: Mapping[str, str]) -> str:
    return mask(text, with_known(text, (), known)) if known else text


def places_of(text: str, values: Mapping[str, str]) -> list[tuple[int, int]]:
    """Where these secrets stand, with their label or without."""
    labelled = [each for each in find(text) if text[each.start : each.end] in values]
    return [(start, end) for _, start, end in with_known(text, labelled, values)]


def _words(text: str) -> list[bytes]:
    return text.encode("ascii", "replace").translate(_BREAKS).split()


def mask(text: str, secrets: Iterable[Secret] | None = None) -> str:
    """The text at the same length and with the same line breaks. A long key keeps four characters, to tell it by."""
    pieces, done = [], 0
    for kind, start, end in find(text) if secrets is None else secrets:
        # Half an escape, or a masked indent, would break the frontmatter around it.
        if end - start >= 20 and "password" not in kind and re.fullmatch(r"[\w.+/-]*", text[start : start + 4]):
            start += 4
        pieces += [text[done:start], re.sub(r"(\n[ \t]*)|.", lambda found: found[1] or MASK, text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text
