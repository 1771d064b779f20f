"""Bytes to text and back, so that an edited file keeps its encoding, BOM and line ends."""

import codecs
import errno
import hashlib
import os
import re
import stat
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import limits
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused, Unreadable, cause

# What editors save text in. With all that chardet knows, a short page is often taken for something rarer.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r",
    "cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949",
)  # fmt: skip
_BOMS = (
    ("utf-8-sig", codecs.BOM_UTF8, "utf-8"),
    ("utf-16", codecs.BOM_UTF16_LE, "utf-16-le"),
    ("utf-16", codecs.BOM_UTF16_BE, "utf-16-be"),
    ("utf-32", codecs.BOM_UTF32_LE, "utf-32-le"),
    ("utf-32", codecs.BOM_UTF32_BE, "utf-32-be"),
)
_LINE_END = re.compile(r"\r\n?|\n")


class Decoded(NamedTuple):
    raw: str  # with its own line ends
    codec: str
    bom: bytes
    data: bytes = b""  # as it was read

    @property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.raw else self.raw

    def spliced(self, edits: Iterable[tuple[int, int, str]]) -> bytes:
        """Applies (start, end, new text), given as offsets into `text`. Every other byte stays."""
        # Where in `text` each CRLF stands; every one before an offset moves it by a character.
        pairs = [found.start() - number for number, found in enumerate(re.finditer("\r\n", self.raw))]
        ends = [(found.start(), found[0]) for found in _LINE_END.finditer(self.raw)] or [(0, "\n")]
        pieces, done, at = [self.bom], 0, len(self.bom)
        try:
            # Some encodings spell one character in two ways, so what stays is copied and not encoded again.
            if len(self.bom + self.raw.encode(self.codec)) != len(self.data):
                raise Refused(f"the file's encoding ({self.codec}) cannot be written back as it was")
            for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
                start, end = start + bisect_left(pairs, start), end + bisect_left(pairs, end)
                if start < done:
                    raise Refused("it overlaps another approved edit")
                _, line_end = ends[min(bisect_left(ends, (start,)), len(ends) - 1)]
                kept, dropped = (len(text.encode(self.codec)) for text in (self.raw[done:start], self.raw[start:end]))
                pieces += [self.data[at : at + kept], new.replace("\n", line_end).encode(self.codec)]
                done, at = end, at + kept + dropped
        except UnicodeEncodeError as error:
            raise Refused(f"the file's encoding ({self.codec}) cannot hold {error.object[error.start]!r}") from error
        return b"".join([*pieces, self.data[at:]])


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


def read_text(path: Path) -> str:
    """For a small file that every scan reads. Its encoding is cached, because chardet is slow to load."""
    data = read_bytes(path)[0]
    with Cache() as cache:
        codec = cache.memo("encoding", str(path), hashlib.sha256(data).hexdigest(), lambda: encoding_of(data))
    return decode(data, codec).text


def encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes, codec: str = "") -> Decoded:
    """Give the codec where it is known."""
    codec = codec or encoding_of(data)
    try:
        raw = data.decode(codec)
    except UnicodeDecodeError as error:
        raise Unreadable(f"binary or damaged data: byte {error.start} is not valid {codec.upper()}") from error
    if "\0" in raw:
        raise Unreadable("binary data: it holds NUL bytes")
    return Decoded(raw, *_written_as(data, raw, codec), data)


def _written_as(data: bytes, raw: str, codec: str) -> tuple[str, bytes]:
    """The codec and BOM for an edit: the file keeps its byte order, and plain ASCII may grow into UTF-8."""
    marked = ((exact, bom) for name, bom, exact in _BOMS if name == codec and data.startswith(bom))
    return next(marked, ("utf-8" if raw.isascii() and len(raw) == len(data) else codec, b""))
