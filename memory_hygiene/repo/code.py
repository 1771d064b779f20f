"""The names in a revision's code. An index of words points to the few files that are worth parsing.

The index holds checksums, so that no source text reaches the cache.
"""

import re
from array import array
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple
from zlib import crc32

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import definitions
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text import filenames, secrets
from memory_hygiene.text.encoding import decode

LARGEST_SETTINGS = 100_000  # bytes; a larger file that is not source holds data
_MOST_PARSED = 200  # files, for one name
_IN_A_NAME = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_IN_A_FILE_NAME = bytes(byte if byte in b".-" else _IN_A_NAME[byte] for byte in range(256))
_COMMENT_LINE = rb"\n[ \t]*+(?://|/\*\*? |\* |# |-- )([^\n]*+)"
_FLAG = rb"--[a-z][\w-]{1,60}"
_EXTENSION = rb"""\.[a-z][\w-]{0,30}+(?=["'`])"""

Key = tuple[str, bool]  # a blob, and whether it is source


class Words(NamedTuple):
    """The checksums of one file's identifiers, `--flags`, and names of files in quotes."""

    code: bytes
    comments: bytes


class Code(Source):
    def __init__(self, tree: Tree, blobs: dict[str, str], cache: Cache) -> None:
        self._tree, self._blobs, self._cache = tree, blobs, cache
        self._below: dict[str, set[int]] = {}

    def has(self, name: str, folder: str = "") -> bool:
        """Whether a file below the folder has the name, outside its comment lines."""
        if folder not in self._below:
            own = (words.code for path, words in self._words.items() if path.startswith(folder))
            self._below[folder] = set(array("I", b"".join(own)))
        return _checksum(name) in self._below[folder]

    def in_comments(self, name: str) -> bool:
        return _checksum(name) in self._commented

    def files_with(self, name: str) -> list[str]:
        wanted = _checksum(name)
        packed = array("I", [wanted]).tobytes()
        return [path for path, (code, _) in self._words.items() if packed in code and wanted in array("I", code)]

    def is_whole(self) -> bool:
        """False where this clone lacks a source file, which may hold any name."""
        lacking = self._blobs.keys() - self._words.keys()
        return not any(filenames.is_source(path) and not filenames.is_foreign(path) for path in lacking)

    def definitions(self, path: str) -> tuple[Definition, ...] | None:
        """None where that is unknown: there is no grammar for the file, or it cannot be read or parsed."""
        if path not in self._words or not (language := definitions.language_of(path)):
            return None
        return self._cache.memo("definitions", f"{self._blobs[path]} {language}", "", partial(self._parse, path))[0]

    def defining(self, name: str) -> list[tuple[str, Definition]]:
        """Each definition of the name, with its file."""
        files = [path for path in self.files_with(name) if not filenames.is_foreign(path)][:_MOST_PARSED]
        return [(path, each) for path in files for each in self.definitions(path) or () if each.name == name]

    def _parse(self, path: str) -> list[tuple[Definition, ...] | None]:
        for _, data in self._tree.contents({path: self._blobs[path]}):
            try:
                return [definitions.parse(path, secrets.mask(decode(data).text))]
            except Unreadable:
                break
        return [None]

    @cached_property
    def _commented(self) -> set[int]:
        return set(array("I", b"".join(words.comments for words in self._words.values())))

    @cached_property
    def _words(self) -> dict[str, Words]:
        keys = {path: (blob, filenames.is_source(path)) for path, blob in self._blobs.items()}
        paths = {key: path for path, key in keys.items()}

        def read(wanted: list[Key]) -> Iterator[tuple[Key, Words]]:
            for path, data in self._tree.contents({paths[key]: key[0] for key in wanted}):
                yield keys[path], _words_of(data if keys[path][1] or len(data) <= LARGEST_SETTINGS else b"")

        known = self._cache.each("words", str(self._tree.clone.top), paths, read, keep=self._tree.room)
        return {path: known[key] for path, key in keys.items() if key in known}


def _checksum(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def _words_of(data: bytes) -> Words:
    """Names are ASCII, so the bytes need no decoding: in UTF-16 they only have NULs between them."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = data.replace(b"\0", b"")
    pieces = re.split(_COMMENT_LINE, b"" if b"\0" in data[:1000] else b"\n" + data)
    return Words(_checksums(b" ".join(pieces[::2])), _checksums(b" ".join(pieces[1::2])))


def _checksums(data: bytes) -> bytes:
    found = {*data.translate(_IN_A_NAME).split(), *re.findall(_FLAG, data)}
    # Searching for a quoted file's name from its end is many times quicker.
    for ending in re.finditer(_EXTENSION, data):
        before = data[max(0, ending.start() - 100) : ending.start()].translate(_IN_A_FILE_NAME)
        found.add(before.rpartition(b" ")[2] + ending[0])
    return array("I", map(crc32, found)).tobytes()
