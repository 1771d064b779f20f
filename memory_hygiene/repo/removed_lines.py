"""The lines that commits took out of files.

Comparing each file's versions here, one after the other, takes half the time of git's diffs.
"""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from pathlib import Path

from memory_hygiene.repo.objects import read_all

_BLOCK, _HEAD, _REACH = 1200, 90, 30_000  # bytes
_LARGEST = 4 * 1024 * 1024  # bytes; a larger file was not written by hand


def lost_lines(top: Path, edits: Sequence[tuple[str, str]]) -> Iterator[list[bytes] | None]:
    """For each old and new blob, the lines that only the old one has; None if the clone lacks either.

    The new blob is empty for a deletion. Newest first, one edit's old version is the next one's new, and is read once.
    """
    earlier = [None, *(old for old, _ in edits)]
    fresh = [bool(new) and new != last for (_, new), last in zip(edits, earlier, strict=False)]
    asked = [blob for (old, new), wanted in zip(edits, fresh, strict=True) for blob in (new, old)[not wanted :]]
    blobs = map(_framed, read_all(top, asked))
    before: bytes | None = None
    for (_, new), wanted in zip(edits, fresh, strict=True):
        after = next(blobs) if wanted else before if new else b""
        if (before := next(blobs)) is None or after is None:
            yield None
        else:  # of a file that is no text now, nothing is known
            yield _lost(before, after) if after or not new else []


def _framed(data: bytes | None) -> bytes | None:
    """Between line breaks; empty for what is no source text."""
    if data is None:
        return None
    return b"\n%b\n" % data if len(data) <= _LARGEST and b"\0" not in data[:1000] else b""


def _lost(old: bytes, new: bytes) -> list[bytes]:
    """Each begins and ends with a line break. Cutting into lines is slow, so what stayed is passed in whole blocks."""
    went, came, start, at = [], [], 0, 0
    while start < len(old) - 1:
        end = old.find(b"\n", min(start + _BLOCK, len(old) - 1))
        block, start = old[start : end + 1], end
        if new.startswith(block, at):
            at += len(block) - 1
        elif (found := new.find(block[:_HEAD], at, at + _REACH)) >= 0 and new.startswith(block, found):
            came.append(new[at:found])
            at = found + len(block) - 1
        else:
            went.append(block)
    if not went:
        return []
    kept = {b"", *b"".join([*came, new[at:]]).split(b"\n")}
    return [*filterfalse(kept.__contains__, b"".join(went).split(b"\n"))]
