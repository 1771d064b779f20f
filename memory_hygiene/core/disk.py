"""The one way to write a file: a synced sibling, then a rename, then a sync of the folder."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from memory_hygiene.core.errors import HygieneError, cause

_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EPERM, errno.EXDEV}


@contextmanager
def naming(path: Path, doing: str = "written") -> Iterator[None]:
    """Turns an OSError into an error that names the file and the cause."""
    try:
        yield
    except OSError as error:
        raise HygieneError(f"{path} cannot be {doing}: {cause(error)}") from error


@contextmanager
def new_file(path: Path, mode: int | None = 0o600) -> Iterator[BinaryIO]:
    """Creates a file that must not exist yet, and syncs it. With no mode, the umask decides."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(path, flags, 0o666 if mode is None else 0o600), "wb") as file:
        if mode is not None:
            os.chmod(path, mode)
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path, mode: int | None = 0o600) -> Iterator[BinaryIO]:
    """For files that only this program writes. Memory goes through `changes.writer`."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    with naming(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with new_file(temporary, mode) as file:
                yield file
            os.replace(temporary, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise
        sync_folder(path.parent)


def write(path: Path, content: bytes | str, mode: int | None = 0o600) -> None:
    with replacing(path, mode) as file:
        file.write(content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content)


def version_of(path: Path | str) -> str:
    """Changes whenever the file does. Empty where there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def has_hard_links(path: Path) -> bool:
    """Replacing such a file parts it from its other names."""
    return os.path.isfile(path) and os.stat(path).st_nlink > 1


def sync_folder(folder: Path) -> None:
    if sys.platform == "win32":
        return  # a folder cannot be opened there
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    finally:
        os.close(descriptor)


def place(source: Path, target: Path) -> None:
    """Renames, but raises FileExistsError rather than replace a file that appeared meanwhile."""
    if not _rename(source, target, linux=1, darwin=4):
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
        os.rename(source, target)


def exchange(one: Path, other: Path) -> bool:
    """Swaps two files in one step. False where the system cannot."""
    return _rename(one, other, linux=2, darwin=2)


def _rename(source: Path, target: Path, *, linux: int, darwin: int) -> bool:
    """A rename with flags, which Python does not offer."""
    if sys.platform not in ("linux", "darwin"):
        return False
    import ctypes

    libc, old, new = ctypes.CDLL(None, use_errno=True), os.fsencode(source), os.fsencode(target)
    if hasattr(libc, "renameat2"):
        at_cwd = -100
        failed = libc.renameat2(at_cwd, old, at_cwd, new, linux)
    elif hasattr(libc, "renamex_np"):
        failed = libc.renamex_np(old, new, darwin)
    else:
        return False
    if failed and (code := ctypes.get_errno()) not in _UNSUPPORTED:
        raise OSError(code, os.strerror(code), str(target))
    return not failed
