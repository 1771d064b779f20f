"""Which names the project's code holds now. Only checksums are kept, so no source text reaches the cache."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache as memoized
from pathlib import Path
from zlib import crc32

from memory_hygiene.cache import Cache

LARGEST = 2 * 1024 * 1024
_SHARDS = 32
_IN_A_NAME = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_IN_A_FILE_NAME = bytes(byte if byte in b".-" else _IN_A_NAME[byte] for byte in range(256))
_FLAG = rb"--[a-z][\w-]{1,60}"
_EXTENSION = rb"""\.[a-z][\w-]{0,30}+(?=["'`])"""


class Names:
    def __init__(self, packed: str) -> None:
        self._sums = array("I", b64decode(packed))

    def __contains__(self, name: str) -> bool:
        """For an identifier, a `--flag` or a file's name in quotes."""
        wanted = crc32(name.encode(errors="replace"))
        at = bisect_left(self._sums, wanted)
        return at < len(self._sums) and self._sums[at] == wanted


def index(
    top: Path,
    marks: dict[str, str],
    committed: Callable[[str, bytes | None], bytes | None],
    sparse: set[str],
    cache: Cache,
) -> list[str]:
    """Packs the names in the work tree, and those that only HEAD's versions of the same files hold.

    A file is read again only when its mark changes. `committed` gives HEAD's version where it differs,
    which for a `sparse` file is the only one.
    """
    shards: list[dict[str, str]] = [{} for _ in range(_SHARDS)]
    for path, mark in marks.items():
        shards[crc32(os.fsencode(path)) % _SHARDS][path] = mark
    is_real = memoized(_is_real)
    now: set[int] = set()
    in_head: set[int] = set()
    for number, shard in enumerate(shards):
        known = cache.get("file-names", f"{top} {number}") or {}
        rows = {path: known.get(path, [None]) for path in shard}
        for path, mark in shard.items():
            if rows[path][0] != mark:
                data = _read(f"{top}/{path}") if is_real(f"{top}/{path.rpartition('/')[0]}") else None
                rows[path] = [mark, _pack(_sums(data)), _pack(_sums(committed(path, data)))]
            now.update(array("I", b64decode(rows[path][1])))
            (now if path in sparse else in_head).update(array("I", b64decode(rows[path][2])))
        if rows != known:
            cache.put("file-names", f"{top} {number}", "", rows)
    return [_pack(sorted(now)), _pack(sorted(in_head - now))]


def read(top: Path, path: str) -> bytes | None:
    """None unless it is a plain file of moderate size, reached through no symlink."""
    file = f"{top}/{path}"
    return _read(file) if _is_real(os.path.dirname(file)) else None


def is_blob(data: bytes, blob: str) -> bool:
    """Whether git would store these bytes under that id, with either kind of line end."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    forms = (data, data.replace(b"\r\n", b"\n")) if b"\r" in data else (data,)
    return any(hashlib.new(algorithm, b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms)


def _is_real(folder: str) -> bool:
    return os.path.realpath(folder) == os.path.normpath(folder)


def _read(file: str) -> bytes | None:
    with suppress(OSError):
        status = os.lstat(file)
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST:
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
    return None


def _sums(data: bytes | None) -> set[int]:
    if data and data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = data.replace(b"\0", b"")
    if not data or b"\0" in data[:1000]:
        return set()
    found = {*data.translate(_IN_A_NAME).split(), *re.findall(_FLAG, data)}
    # Searching for a quoted file's name from its end is many times quicker.
    for ending in re.finditer(_EXTENSION, data):
        before = data[max(0, ending.start() - 100) : ending.start()].translate(_IN_A_FILE_NAME)
        found.add(before.rpartition(b" ")[2] + ending[0])
    return set(map(crc32, found))


def _pack(sums: Iterable[int]) -> str:
    return b64encode(array("I", sums).tobytes()).decode()
