"""Tarballs that plain `tar` opens. They hold exact copies, secrets included, so only their owner may read them."""

import gzip
import io
import os
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError

FILE_BYTES = 64 * 1024 * 1024


class Member(NamedTuple):
    name: str
    data: bytes
    mode: int = 0o600
    mtime: int = 0
    link: str = ""  # a symlink's target


def write(path: Path, members: Iterable[Member]) -> None:
    with (
        disk.replacing(path) as file,
        tarfile.open(fileobj=file, mode="w:gz", compresslevel=3, format=tarfile.GNU_FORMAT) as tar,
    ):
        for member in members:
            info = tarfile.TarInfo(member.name)
            info.size, info.mode, info.mtime = len(member.data), member.mode, member.mtime
            if member.link:
                info.type, info.linkname = tarfile.SYMTYPE, member.link
            tar.addfile(info, io.BytesIO(member.data))


def read(path: Path) -> Iterator[Member]:
    """Reads to the very end, since only gzip's checksum there shows that nothing was cut off."""
    if not os.path.isfile(path):
        raise HygieneError(f"{path} cannot be read: there is no such file")
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for info in tar:
                if info.issym():
                    yield Member(info.name, b"", link=info.linkname)
                elif info.isfile() and info.size <= FILE_BYTES and (file := tar.extractfile(info)):
                    yield Member(info.name, file.read(), info.mode & 0o777, int(info.mtime))
            while stream.read(1 << 16):
                pass
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise HygieneError(f"{path} cannot be read: {error}") from error
