"""Bytes to text and back, so that an edited file keeps its encoding, BOM and line ends."""

from __future__ import annotations

import codecs
import errno
import os
import re
import stat
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memory_hygiene import limits
from memory_hygiene.errors import Refused, Unreadable, cause

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE_END = re.compile(r"\r\n?|\n")


class Decoded(NamedTuple):
    raw: str  # with its own line ends
    codec: str
    bom: bytes

    @property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.raw else self.raw

    def spliced(self, edits: Iterable[tuple[int, int, str]]) -> bytes:
        """Applies (start, end, new text), given as offsets into `text`. Every other byte stays."""
        # Where in `text` each CRLF stands; every one before an offset moves it by a character.
        pairs = [found.start() - number for number, found in enumerate(re.finditer("\r\n", self.raw))]
        ends = [(found.start(), found[0]) for found in _LINE_END.finditer(self.raw)] or [(0, "\n")]
        pieces, done = [], 0
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            start, end = start + bisect_left(pairs, start), end + bisect_left(pairs, end)
            if start < done:
                raise Refused("it overlaps another approved edit")
            _, line_end = ends[min(bisect_left(ends, (start,)), len(ends) - 1)]
            pieces += [self.raw[done:start], new.replace("\n", line_end)]
            done = end
        try:
            return self.bom + "".join([*pieces, self.raw[done:]]).encode(self.codec)
        except UnicodeEncodeError as error:
            raise Refused(f"the file's encoding ({self.codec}) cannot hold {error.object[error.start]!r}") from error


def read_bytes(path: Path, limit: int = limits.PAGE_BYTES) -> tuple[bytes, os.stat_result]:
    """Reads a regular file. Never blocks on a pipe or a device."""
    try:
        descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("not a regular file")
            if status.st_size > limit:
                raise Unreadable(f"{status.st_size:,} bytes is over the limit of {limit:,}")
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return file.readall(), status
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno == errno.ENOENT and os.path.islink(path):
            raise Unreadable(f"a symlink to {os.readlink(path)}, which does not exist") from error
        raise Unreadable(cause(error)) from error


def decode(data: bytes) -> Decoded:
    bom, codec = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", _wide_codec(data)))
    try:
        raw = data[len(bom) :].decode(codec)
    except UnicodeDecodeError as error:
        problem = f"cannot be decoded: byte {error.start + len(bom)} is not valid {codec.upper()}"
        if bom or codec != "utf-8" or not _looks_western(data):
            raise Unreadable(f"binary data, or text in an unknown encoding; {problem}") from error
        codec = "cp1252"
        raw = data.decode(codec)
    if "\0" in raw:
        raise Unreadable("binary data: it holds NUL bytes")
    return Decoded(raw, codec, bom)


def _wide_codec(data: bytes) -> str:
    """UTF-16 without a BOM shows as a NUL in every other byte."""
    if b"\0" in (head := data[:400]):
        for codec, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
            if high.count(0) > len(high) / 2 and low.count(0) <= len(low) / 20:
                return codec
    return "utf-8"


def _looks_western(data: bytes) -> bool:
    """Latin-1 decodes anything, so accept it only for scattered accents in otherwise plain text."""
    foreign = rb"[\x00-\x08\x0e-\x1a\x81\x8d\x8f\x90\x9d]|[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]|\xe2\x80"
    return not re.search(foreign, data) and len(re.findall(rb"[\x80-\xff]", data)) <= len(data) / 4
