"""Puts new bytes in a file's place without losing what an agent, who takes no lock, writes at that moment.

The displaced file is never overwritten: it is kept under a hidden name, and looked at once more before it goes.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from memory_hygiene.changes.merge import merge
from memory_hygiene.changes.tarballs import FILE_BYTES
from memory_hygiene.core import disk
from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.text.encoding import read_bytes

_ROUNDS = 50
_PATIENCE = 2.0  # seconds


def current(path: Path) -> bytes | None:
    """A file's bytes, or None where there is no file."""
    try:
        return read_bytes(path, FILE_BYTES)[0]
    except Unreadable as error:
        if os.path.lexists(path):
            raise Refused(f"{path} cannot be read: {error}") from error
        return None


def displaced(spare: Path) -> bytes | None:
    """Whoever opened the page before the swap still writes to this file, so it is read once they have closed it."""
    deadline = time.monotonic() + _PATIENCE
    while _is_open_for_writing(spare) and time.monotonic() < deadline:
        time.sleep(0.005)
    return current(spare)


def _is_open_for_writing(path: Path) -> bool:
    """False where the system cannot tell. Linux refuses a read lease on such a file."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a broken lease would otherwise end this process
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
    return False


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
        base, other, other_wins = now, displaced(spare), True
        discard(spare)
    raise Refused(f"{path} keeps changing")


def beside(spare: Path, use: str) -> Path:
    return spare.with_name(f"{spare.name}.{use}")


def discard(path: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)
