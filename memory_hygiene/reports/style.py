"""Colour and wrapping for a terminal. All text passes through here, so none of it can bring escapes of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import east_asian_width

from memory_hygiene.reports.summary import printable

Span = str | tuple[str, str]  # text, or text and its look
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "gone": "31;9", "come": "32;4"}


class Style(NamedTuple):
    color: bool = False
    width: int = 0  # 0: lines are not wrapped

    def line(self, *spans: Span, indent: int = 0, hang: int = 2) -> str:
        """Wrapped between words, so that a path stays whole. Further rows are indented by `hang` more."""
        rows: list[list[tuple[str, str]]] = [[]]
        used = indent
        for word in _words(spans):
            size = _size("".join(text for text, _ in word).rstrip())
            if self.width and used + size > self.width and used > indent + hang:
                rows.append([])
                used = indent + hang
            rows[-1] += word
            used += sum(_size(text) for text, _ in word)
        return " " * indent + f"\n{' ' * (indent + hang)}".join(map(self._painted, rows))

    def whole(self, text: str, look: str = "", indent: int = 0) -> str:
        """Never wrapped, for what is to be copied."""
        return self._replace(width=0).line((text, look), indent=indent)

    def cut(self, text: str, look: str = "", indent: int = 0) -> str:
        """One row at most."""
        room = self.width - indent
        return self.whole(text[: room - 1] + "…" if self.width and len(text) > room else text, look, indent)

    def _painted(self, row: list[tuple[str, str]]) -> str:
        runs: list[tuple[str, str]] = []
        for text, look in row:
            runs.append((runs.pop()[0] + text if runs and runs[-1][1] == look else text, look))
        if runs:
            runs[-1] = runs[-1][0].rstrip(" "), runs[-1][1]
        return "".join(f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self.color and look else text for text, look in runs)


def _words(spans: tuple[Span, ...]) -> Iterator[list[tuple[str, str]]]:
    """Each with the spaces after it. A word may change its look halfway."""
    word: list[tuple[str, str]] = []
    for text, look in ((each, "") if isinstance(each, str) else each for each in spans):
        for piece in re.findall(r"[^ ]+ *| +", printable(text).replace("\n", " ").replace("\t", "  ")):
            word.append((piece, look))
            if piece.endswith(" "):
                yield word
                word = []
    if word:
        yield word


def _size(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in text)
