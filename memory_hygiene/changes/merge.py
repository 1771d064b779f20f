"""A three-way merge by lines, for changes that meet what an agent wrote meanwhile."""

import re
from difflib import SequenceMatcher

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.text.encoding import decode

Hunk = tuple[int, int, list[str]]
_ENDS = ("\n", "\r")


def merge(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> tuple[bytes | None, bool]:
    """The result, and whether all of our change is in it. Where both changed a line, theirs wins. None is no file."""
    if theirs in (base, ours):
        return ours, True
    if ours == base:
        return theirs, True
    if base is None or ours is None or theirs is None:
        return theirs, False
    try:
        old, mine, other = decode(base), decode(ours), decode(theirs)
    except Unreadable:
        return theirs, False
    end = next((each for each in ("\r\n", "\n", "\r") if each in other.raw), "\n")
    lines = _lines(old.raw, end)
    hunks, whole = _hunks(lines, _lines(other.raw, end)), True
    for hunk in [each for each in _hunks(lines, _lines(mine.raw, end)) if each not in hunks]:
        if any(hunk[0] < stop and start < hunk[1] for start, stop, _ in hunks):
            whole = False
        else:
            hunks.insert(0, hunk)
    for start, stop, new in reversed(sorted(hunks, key=lambda each: each[:2])):  # noqa: C413 (ties must flip too)
        lines[start:stop] = new
    text = "".join(lines)
    if other.raw and not other.raw.endswith(_ENDS):
        text = text.removesuffix(end)
    try:
        return other.bom + text.encode(other.codec), whole
    except UnicodeEncodeError:
        return theirs, False


def _lines(text: str, end: str) -> list[str]:
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)", text if not text or text.endswith(_ENDS) else text + end)


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    changes = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    return [(start, stop, new[first:last]) for tag, start, stop, first, last in changes if tag != "equal"]
