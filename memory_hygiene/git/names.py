"""Which names the project's code holds now. Only checksums are kept, so no source text reaches the cache."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from memory_hygiene.cache import Cache
from memory_hygiene.git.blobs import blob_ids

LARGEST = 2 * 1024 * 1024
_SHARDS = 16
_IN_A_NAME = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_IN_A_FILE_NAME = bytes(byte if byte in b".-" else _IN_A_NAME[byte] for byte in range(256))
_COMMENT_LINE = rb"\n[ \t]*+(?://|/\*\*? |\* |# |-- )([^\n]*+)"
_FLAG = rb"--[a-z][\w-]{1,60}"
_EXTENSION = rb"""\.[a-z][\w-]{0,30}+(?=["'`])"""


class Names:
    """Sorted checksums, in parts, so that a changed file spoils only its own part."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._parts = [_unpack(part) for part in parts if part]

    def __contains__(self, name: str) -> bool:
        """For an identifier, a `--flag` or a file's name in quotes."""
        wanted = crc32(name.encode(errors="replace"))
        return any(sums[bisect_right(sums, wanted) - 1] == wanted for sums in self._parts)


class Present(NamedTuple):
    in_code: Names
    in_comments: Names
    in_head: Names  # in HEAD's versions of the files that have uncommitted edits


class Index:
    """`committed` gives HEAD's version of a file where it differs, which for a `sparse` file is the only one."""

    def __init__(self, top: Path, committed: Callable[[str, bytes | None], bytes | None], sparse: set[str]) -> None:
        self._top, self._committed, self._sparse = top, committed, sparse
        self._is_real = lru_cache(None)(_is_real)

    def of(self, marks: dict[str, str], cache: Cache) -> Present:
        """A file is read again only when its mark changes."""
        shards: list[dict[str, str]] = [{} for _ in range(_SHARDS)]
        for path, mark in marks.items():
            shards[crc32(path.encode(errors="replace")) % _SHARDS][path] = f"{mark} {path in self._sparse}"
        parts = []
        for number, shard in enumerate(shards):
            slot, mark = f"{self._top} {number}", hashlib.sha256(ascii(shard).encode()).hexdigest()
            parts.append(cache.memo("names", slot, mark, partial(self._part, slot, shard, cache)))
        return Present(*map(Names, zip(*parts, strict=True)))

    def _part(self, slot: str, shard: dict[str, str], cache: Cache) -> list[str]:
        known = cache.get("file-names", slot) or {}
        rows = {
            path: known[path] if known.get(path, [""])[0] == mark else [mark, *self._file(path)]
            for path, mark in shard.items()
        }
        cache.put("file-names", slot, "", rows)
        return [_pack(sorted(set[int]().union(*(_unpack(row[at]) for row in rows.values())))) for at in (1, 2, 3)]

    def _file(self, path: str) -> list[str]:
        file = f"{self._top}/{path}"
        data = _read(file) if self._is_real(file.rpartition("/")[0]) else None
        committed = self._committed(path, data)
        if data is None and path in self._sparse:
            data, committed = committed, None
        pieces = re.split(_COMMENT_LINE, b"\n" + _as_text(data))
        return [_pack(_sums(text)) for text in (b" ".join(pieces[::2]), b" ".join(pieces[1::2]), _as_text(committed))]


def read(top: Path, path: str) -> bytes | None:
    """None unless it is a plain file of moderate size, reached through no symlink."""
    file = f"{top}/{path}"
    return _read(file) if _is_real(os.path.dirname(file)) else None


def is_blob(data: bytes, blob: str) -> bool:
    """Whether git would store these bytes under that id, with either kind of line end."""
    return blob in blob_ids(data, blob)


def _is_real(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.normpath(folder)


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


def _sums(data: bytes) -> set[int]:
    if not data:
        return set()
    found = {*data.translate(_IN_A_NAME).split(), *re.findall(_FLAG, data)}
    # Searching for a quoted file's name from its end is many times quicker.
    for ending in re.finditer(_EXTENSION, data):
        before = data[max(0, ending.start() - 100) : ending.start()].translate(_IN_A_FILE_NAME)
        found.add(before.rpartition(b" ")[2] + ending[0])
    return set(map(crc32, found))


def _unpack(packed: str) -> array[int]:
    return array("I", b64decode(packed))


def _pack(sums: Iterable[int]) -> str:
    return b64encode(array("I", [*sums]).tobytes()).decode()
