"""Which names the project's code holds now. Only checksums are kept, so no source text reaches the cache."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from array import array
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.blobs import blob_ids

LARGEST = 2 * 1024 * 1024
_PER_SHARD = 64  # files, at most, on average
_PIECE = 16_384  # bytes that are cut into words at once, so that the same memory serves again
_WORTH_A_SET = 30  # look-ups
_IN_A_NAME = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_IN_A_FILE_NAME = bytes(byte if byte in b".-" else _IN_A_NAME[byte] for byte in range(256))
_COMMENT_LINE = rb"\n[ \t]*+(?://|/\*\*? |\* |# |-- )([^\n]*+)"
_FLAG = rb"--[a-z][\w-]{1,60}"
_EXTENSION = rb"""\.[a-z][\w-]{0,30}+(?=["'`])"""


class Names:
    def __init__(self, parts: Iterable[str]) -> None:
        self._packed = b"".join(map(b64decode, parts))
        self._asked = 0

    def __contains__(self, name: str) -> bool:
        """For an identifier, a `--flag` or a file's name in quotes."""
        wanted = crc32(name.encode(errors="replace"))
        self._asked += 1
        if self._asked > _WORTH_A_SET:
            return wanted in self._sums
        packed = array("I", [wanted]).tobytes()
        at = self._packed.find(packed)
        while at > 0 and at % len(packed):
            at = self._packed.find(packed, at + 1)
        return at >= 0

    @cached_property
    def _sums(self) -> set[int]:
        return set(array("I", self._packed))


class Present(NamedTuple):
    in_code: Names
    in_comments: Names
    in_head: Names  # in HEAD's versions of the files that have uncommitted edits


class Index:
    """`committed` gives HEAD's version of a file where it differs, which for a `sparse` file is the only one."""

    def __init__(self, files: Files, committed: Callable[[str, bytes | None], bytes | None], sparse: set[str]) -> None:
        self._files, self._committed, self._sparse = files, committed, sparse

    def of(self, marks: dict[str, str], cache: Cache) -> Present:
        """Files are read in shards, each again only when one of its marks changes."""
        shards: list[dict[str, str]] = [{} for _ in range(1 << (len(marks) // _PER_SHARD).bit_length())]
        for path, mark in marks.items():
            shards[crc32(path.encode(errors="replace")) % len(shards)][path] = f"{mark} {path in self._sparse}"
        slots = [f"{self._files.top} {number}" for number in range(len(shards))]
        cache.expect(slots)
        parts = [
            cache.memo("names", slot, hashlib.sha256(ascii(shard).encode()).hexdigest(), partial(self._part, shard))
            for slot, shard in zip(slots, shards, strict=True)
        ]
        return Present(*map(Names, zip(*parts, strict=True)))

    def _part(self, paths: Iterable[str]) -> list[str]:
        versions = [self._versions(path) for path in paths]
        now, committed = (b"\n" + b"\n".join(_as_text(each[at]) for each in versions) for at in (0, 1))
        pieces = re.split(_COMMENT_LINE, now)
        return [_pack(_sums(text)) for text in (b" ".join(pieces[::2]), b" ".join(pieces[1::2]), committed)]

    def _versions(self, path: str) -> tuple[bytes | None, bytes | None]:
        data = self._files.read(path)
        committed = self._committed(path, data)
        return (committed, None) if data is None and path in self._sparse else (data, committed)


class Files:
    """Reads a work tree's files, for one look at it."""

    def __init__(self, top: Path) -> None:
        self.top, self._real = top, {"": os.path.realpath(top) == os.path.normpath(top)}

    def read(self, path: str) -> bytes | None:
        """None unless it is a plain file of moderate size, reached through no symlink."""
        return _read(f"{self.top}/{path}") if self._is_real(path.rpartition("/")[0]) else None

    def _is_real(self, folder: str) -> bool:
        if folder not in self._real:
            above, _, name = folder.rpartition("/")
            self._real[folder] = name != ".." and self._is_real(above) and not os.path.islink(f"{self.top}/{folder}")
        return self._real[folder]


def is_blob(data: bytes, blob: str) -> bool:
    """Whether git would store these bytes under that id, with either kind of line end."""
    return blob in blob_ids(data, blob)


def _read(file: str) -> bytes | None:
    with suppress(OSError):
        status = os.lstat(file)
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST:
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
    return None


def _as_text(data: bytes | None) -> bytes:
    if data and data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.replace(b"\0", b"")
    return data if data and b"\0" not in data[:1000] else b""


def _sums(data: bytes) -> Iterable[int]:
    found, spaced, start = set[bytes](), data.translate(_IN_A_NAME), 0
    while start < len(spaced):
        end = spaced.find(b" ", start + _PIECE) + 1 or len(spaced)
        found.update(spaced[start:end].split())
        start = end
    found.update(re.findall(_FLAG, data))
    # Searching for a quoted file's name from its end is many times quicker.
    for ending in re.finditer(_EXTENSION, data):
        before = data[max(0, ending.start() - 100) : ending.start()].translate(_IN_A_FILE_NAME)
        found.add(before.rpartition(b" ")[2] + ending[0])
    return map(crc32, found)


def _pack(sums: Iterable[int]) -> str:
    return b64encode(array("I", [*sums]).tobytes()).decode()
