"""A diff in which only the words that change are marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from typing import Literal

# "file" and "gap" stand alone in their line. A line that only goes, or only comes, is one "-" or "+" piece.
Piece = tuple[Literal["file", "gap", " ", "-", "+"], str]
_ALIKE = 0.4  # below this, two lines are shown whole
_MOST_WORDS = 3000


def lines(diff: str, context: int = 60) -> list[list[Piece]]:
    """Each changed line as its pieces, with at most `context` characters on either side of a change."""
    found: list[list[Piece]] = []
    for is_change, rows in groupby(_rows(diff), lambda row: row[0] in "-+"):
        own = [*rows]
        if not is_change:
            found += ([(sign, _clipped(text, 0, 2 * context) if sign == " " else text)] for sign, text in own)
            continue
        old, new = ([text for sign, text in own if sign == each] for each in "-+")
        if len(old) != len(new):
            found += ([each] for each in own)
            continue
        for before, after in zip(old, new, strict=True):
            found += _marked(before, after, context)
    return found


def shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many words both open with, and how many of the rest both close with."""
    head = sum(takewhile(bool, map(str.__eq__, old, new)))
    return head, sum(takewhile(bool, map(str.__eq__, reversed(old[head:]), reversed(new[head:]))))


def _rows(diff: str) -> Iterator[Piece]:
    """A hunk's header says how long it is, so a page's own "--- a/x" is never taken for a file's name."""
    left, is_first = 0, True
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        if left > 0:
            left -= 1 + line.startswith(" ")
            yield ("-" if line[:1] == "-" else "+" if line[:1] == "+" else " "), line[1:]
        elif header := re.fullmatch(r"@@ -\d+,(\d+) \+\d+,(\d+) @@", line):
            left = int(header[1]) + int(header[2])
            if not is_first:
                yield "gap", ""
            is_first = False
        elif line.startswith("--- a/"):
            is_first = True
            yield "file", line.removeprefix("--- a/")


def _marked(before: str, after: str, context: int) -> list[list[Piece]]:
    old, new = (re.findall(r"\w+|\s+|.", each) for each in (before, after))
    if len(old) + len(new) > _MOST_WORDS:  # what both open and close with is compared as one word each
        head, tail = shared_ends(old, new)
        old, new = (
            ["".join(each[:head]), *each[head : len(each) - tail], "".join(each[len(each) - tail :])]
            for each in (old, new)
        )
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if len(old) + len(new) > _MOST_WORDS or matcher.ratio() < _ALIKE:
        return [[("-", before)], [("+", after)]]
    runs: list[tuple[bool, str, str]] = []
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        gone, come = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        # A lone slash or space between two changes would cut one change into confetti.
        is_same = tag == "equal" and (len(gone) > 1 or not runs or old_to == len(old))
        if runs and not is_same and not runs[-1][0]:
            runs[-1] = False, runs[-1][1] + gone, runs[-1][2] + come
        else:
            runs.append((is_same, gone, come))
    pieces: list[Piece] = []
    for at, (is_same, gone, come) in enumerate(runs):
        if is_same:
            pieces.append((" ", _clipped(gone, context * (at < len(runs) - 1), context * (at > 0))))
        else:
            changed: tuple[Piece, Piece] = ("-", gone), ("+", come)
            pieces += (each for each in changed if each[1])
    return [pieces]


def _clipped(text: str, tail: int, head: int) -> str:
    if len(text) <= head + tail + 10:
        return text
    # Half a word would read as a change of its own.
    start, end = re.sub(r"(?<=\s)\S{1,15}$", "", text[:head]), re.sub(r"^\S{1,15}(?=\s)", "", text[len(text) - tail :])
    return f"{start}…{end}"
