"""The lines that commits took out of files.

Comparing each file's versions here, one after the other, takes half the time of git's diffs.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import IO, NamedTuple

from memory_hygiene.repo.git import git, start
from memory_hygiene.repo.history import Raw

_BLOCK, _HEAD, _REACH = 1200, 90, 30_000  # bytes
_LARGEST = 4 * 1024 * 1024  # bytes; a larger file was not written by hand

Wanted = Callable[[str, bool], bool]  # given a path, and whether the commit deleted it


class Edit(NamedTuple):
    path: str
    sha: str
    old: bytes  # blob ids
    new: bytes  # empty where the file was deleted


def lost_lines(
    top: Path, shas: list[str], wanted: Wanted, known: Mapping[str, list[Raw]]
) -> Iterator[tuple[Edit, list[bytes] | None]]:
    """For each changed file, the lines that it had and has no more; None if the clone lacks a version of it.

    `known` is what the history has just read of these commits, which git is then not asked again.
    """
    edits, done = _edits(top, shas, wanted, known), 0
    for edit, lines in _compared(top, edits):
        done += 1
        yield edit, lines
    if rest := edits[done:]:
        # In a partial clone, git would try to fetch each missing blob in turn.
        held = {b"", *git(top, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()}
        read = dict(_compared(top, [edit for edit in rest if edit.old in held and edit.new in held]))
        yield from ((edit, read.get(edit)) for edit in rest)


def _edits(top: Path, shas: list[str], wanted: Wanted, known: Mapping[str, list[Raw]]) -> list[Edit]:
    """By file, and in the commits' order within it. A merge has none."""
    asked, wanted = _ask(top, [sha for sha in shas if sha not in known]), cache(wanted)
    edits = []
    for sha in shas:
        for raw, path in known.get(sha) or asked.get(sha) or []:
            if raw[-1] in "MD" and wanted(path, raw[-1] == "D") and raw.lstrip().startswith(":100"):
                _, _, old, new, status = raw.encode().split()
                edits.append(Edit(path, sha, old, b"" if status == b"D" else new))
    return sorted(edits, key=lambda edit: edit.path)


def _ask(top: Path, shas: list[str]) -> dict[str, list[Raw]]:
    options = ("--stdin", "-r", "--no-renames", "--diff-filter=MD", "--raw", "--no-abbrev", "-z")
    output = git(top, "diff-tree", *options, stdin="\n".join([*shas, ""]).encode()) if shas else b""
    found: dict[str, list[Raw]] = {}
    fields, own = iter(os.fsdecode(output).split("\0")), list[Raw]()
    for field in fields:
        if field.startswith(":"):
            own.append((field, next(fields)))
        else:
            own = found[field] = []
    return found


def _compared(top: Path, edits: Sequence[Edit]) -> Iterator[tuple[Edit, list[bytes]]]:
    """Ends early at a missing blob. Newest first, one edit's old version is the next one's new, and is read once."""
    known = [edit.new == earlier for edit, earlier in zip(edits, (None, *(each.old for each in edits)), strict=False)]
    asked = [blob for edit, have in zip(edits, known, strict=True) for blob in (edit.new, edit.old)[have:] if blob]
    with closing(_blobs(top, asked)) as blobs:
        old: bytes | None = None
        for edit, have in zip(edits, known, strict=True):
            new = old if have else next(blobs, None) if edit.new else b""
            if new is None or (old := next(blobs, None)) is None:
                return
            # Of a file that is no text now, nothing is known.
            yield edit, _lost(old, new) if new or not edit.new else []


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


def _blobs(top: Path, ids: list[bytes]) -> Generator[bytes, None, None]:
    """Each between line breaks; empty for one that is no source text."""
    with start(top, "cat-file", "--batch", "--buffer") as process:
        assert process.stdin and process.stdout
        asking = threading.Thread(target=_send, args=(process.stdin, b"\n".join([*ids, b""])))
        asking.start()
        try:
            while len(header := process.stdout.readline().split()) == 3:
                if len(data := process.stdout.read(size := int(header[2]) + 1)) < size:
                    return
                yield b"\n" + data if size <= _LARGEST and b"\0" not in data[:1000] else b""
        finally:
            process.kill()
            asking.join()


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)
