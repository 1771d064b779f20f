"""The lines that commits took out of files.

Comparing each file's versions here, one after the other, takes half the time of git's diffs.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import IO, NamedTuple

from memory_hygiene.git.run import git, start

_LARGEST = 4 * 1024 * 1024  # bytes; a larger file was not written by hand


class Edit(NamedTuple):
    path: str
    sha: str
    old: bytes  # blob ids
    new: bytes  # empty where the file was deleted


def lost_lines(top: Path, shas: list[str], wanted: Callable[[str], bool]) -> Iterator[tuple[Edit, list[bytes] | None]]:
    """For each changed file, the lines that it had and has no more; None if the clone lacks a version of it."""
    edits, done = _edits(top, shas, wanted), 0
    for edit, lines in _compared(top, edits):
        done += 1
        yield edit, lines
    if rest := edits[done:]:
        # In a partial clone, git would try to fetch each missing blob in turn.
        held = {b"", *git(top, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()}
        read = dict(_compared(top, [edit for edit in rest if edit.old in held and edit.new in held]))
        yield from ((edit, read.get(edit)) for edit in rest)


def _edits(top: Path, shas: list[str], wanted: Callable[[str], bool]) -> list[Edit]:
    """By file, and in the commits' order within it."""
    options = ("--stdin", "-r", "--no-renames", "--diff-filter=MD", "--raw", "--no-abbrev", "-z")
    fields = iter(git(top, "diff-tree", *options, stdin="\n".join([*shas, ""]).encode()).split(b"\0"))
    name_of = cache(lambda path: name if wanted(name := os.fsdecode(path)) else "")
    edits, sha = [], ""
    for field in fields:
        if not field.startswith(b":"):
            sha = field.decode()
        elif (path := name_of(next(fields))) and field.startswith(b":100"):
            _, _, old, new, status = field.split()
            edits.append(Edit(path, sha, old, b"" if status == b"D" else new))
    return sorted(edits, key=lambda edit: edit.path)


def _compared(top: Path, edits: Sequence[Edit]) -> Iterator[tuple[Edit, list[bytes]]]:
    """Ends early at a missing blob. Newest first, one edit's old version is the next one's new, and is read once."""
    known = [edit.new == earlier for edit, earlier in zip(edits, (None, *(each.old for each in edits)), strict=False)]
    asked = [blob for edit, have in zip(edits, known, strict=True) for blob in (edit.new, edit.old)[have:] if blob]
    with closing(_blobs(top, asked)) as blobs:
        old: list[bytes] | None = None
        for edit, have in zip(edits, known, strict=True):
            new = old if have else next(blobs, None) if edit.new else []
            if new is None or (old := next(blobs, None)) is None:
                return
            yield edit, [*filterfalse(set(new).__contains__, old)]


def _blobs(top: Path, ids: list[bytes]) -> Generator[list[bytes], None, None]:
    """Each one's lines."""
    with start(top, "cat-file", "--batch", "--buffer") as process:
        assert process.stdin and process.stdout
        asking = threading.Thread(target=_send, args=(process.stdin, b"\n".join([*ids, b""])))
        asking.start()
        try:
            while len(header := process.stdout.readline().split()) == 3:
                if len(data := process.stdout.read(size := int(header[2]) + 1)) < size:
                    return
                yield data.split(b"\n") if size <= _LARGEST and b"\0" not in data[:1000] else []
        finally:
            process.kill()
            asking.join()


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)
