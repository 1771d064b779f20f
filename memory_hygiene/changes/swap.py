"""Puts new bytes in a file's place without losing what an agent, who takes no lock, writes at that moment.

The displaced file is never overwritten: it is kept under a hidden name, and looked at once more before it goes.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from memory_hygiene.changes.merge import merge
from memory_hygiene.changes.tarballs import FILE_BYTES
from memory_hygiene.core import disk
from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.text.encoding import read_bytes

_ROUNDS = 50


def current(path: Path) -> bytes | None:
    """A file's bytes, or None where there is no file."""
    try:
        return read_bytes(path, FILE_BYTES)[0]
    except Unreadable as error:
        if os.path.lexists(path):
            raise Refused(f"{path} cannot be read: {error}") from error
        return None


def stage(spare: Path, data: bytes, like: Path, mode: int | None, mtime_ns: int | None) -> None:
    with disk.new_file(spare, mode) as file:
        file.write(data)
    if sys.platform != "win32":
        with suppress(OSError):  # only root can, and only root needs to
            owner = os.stat(like if like.exists() else like.parent)
            os.chown(spare, owner.st_uid, owner.st_gid)
    if sys.platform == "linux":
        with suppress(OSError):  # they hold the access lists, among others
            for name in os.listxattr(like):
                os.setxattr(spare, name, os.getxattr(like, name))
    if mtime_ns is not None:
        os.utime(spare, ns=(mtime_ns, mtime_ns))


def swap(spare: Path, path: Path) -> None:
    """Trades the two names. Either may have no file."""
    if not os.path.lexists(spare):
        os.rename(path, spare)
    elif not os.path.lexists(path):
        disk.place(spare, path)
    elif not disk.exchange(spare, path):
        old = beside(spare, "old")
        try:
            os.link(path, old)
        except OSError:  # a file system without links
            stage(old, current(path) or b"", path, os.stat(path).st_mode & 0o7777, os.stat(path).st_mtime_ns)
        os.replace(spare, path)
        os.replace(old, spare)


def fold_in(path: Path, base: bytes | None, other: bytes | None, spare: Path, *, other_wins: bool) -> bool:
    """Brings the difference from `base` to `other` into the file as it is now. False if part had to give way."""
    whole = True
    for _ in range(_ROUNDS):
        if base == other:
            return whole
        now = current(path)
        if base and other and now and other.startswith(base) and other_wins:
            # An appended line is appended in turn, which cannot race with the next one.
            if other[len(base) :] not in now:
                with path.open("ab") as file:
                    file.write(other[len(base) :])
            return whole
        merged, fits = merge(base, now, other) if other_wins else merge(base, other, now)
        whole = whole and fits
        if merged == now:
            return whole
        if merged is not None:
            stage(spare, merged, path, None if now is None else os.stat(path).st_mode & 0o7777, None)
        swap(spare, path)
        disk.sync_folder(path.parent)
        base, other, other_wins = now, current(spare), True
        discard(spare)
    raise Refused(f"{path} keeps changing")


def beside(spare: Path, use: str) -> Path:
    return spare.with_name(f"{spare.name}.{use}")


def discard(path: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)
