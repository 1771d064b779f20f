"""Finds the few lines worth running a slow pattern on, by plain search."""

from __future__ import annotations

from collections.abc import Iterable

_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789", b"abcdefghijklmnopqrstuvwxyz000000000")


def fold(text: str) -> str:
    """Lower-case ASCII of the same length with every digit as 0, which is quick to search."""
    return text.encode("ascii", "replace").translate(_FOLD).decode()


def hinted_lines(text: str, folded: str, hints: Iterable[str]) -> list[tuple[int, int]]:
    """The spans of the lines that hold a hint, in order. ASCII hints are written as `fold` would."""
    lines = set()
    for hint in hints:
        searched = folded if hint.isascii() else text
        at = searched.find(hint)
        while at >= 0:
            end = text.find("\n", at) + 1 or len(text)
            lines.add((text.rfind("\n", 0, at) + 1, end))
            at = searched.find(hint, end)
    return sorted(lines)
