"""Finds the few lines worth running a slow pattern on, by plain search."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ123456789", b"abcdefghijklmnopqrstuvwxyz000000000")


def fold(text: str) -> str:
    """Lower-case ASCII of the same length with every digit as 0, which is quick to search."""
    return text.encode("ascii", "replace").translate(_FOLD).decode()


class Hinted:
    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = fold(text)

    def lines(self, hints: Iterable[str]) -> list[tuple[int, int]]:
        """The spans of the lines that hold a hint, in order. ASCII hints are written as `fold` would."""
        text, lines = self._text, set()
        for hint in hints:
            if (joint := _joint(hint)) and joint not in self._joints:
                continue
            searched = self._folded if hint.isascii() else text
            at = searched.find(hint)
            while at >= 0:
                end = text.find("\n", at) + 1 or len(text)
                lines.add((text.rfind("\n", 0, at) + 1, end))
                at = searched.find(hint, end)
        return sorted(lines)

    def places(self, hints: Iterable[str]) -> list[int]:
        """Where each hint begins, in order."""
        places = set()
        for hint in hints:
            searched = self._folded if hint.isascii() else self._text
            at = searched.find(hint)
            while at >= 0:
                places.add(at)
                at = searched.find(hint, at + 1)
        return sorted(places)

    @cached_property
    def _joints(self) -> set[str]:
        """What stands before each `_` and `-`. One pass rules out most prefixes such as `ghp_`."""
        return {piece[-3:] for piece in self._folded.replace("_", "-").split("-")}


@cache
def _joint(hint: str) -> str:
    found = re.search(r"[^_-]{3}(?=[_-])", hint) if hint.isascii() else None
    return found[0] if found else ""
