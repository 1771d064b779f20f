"""Which files have a word. It holds checksums, so that no source text reaches the cache."""

import re
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple
from zlib import crc32

from memory_hygiene.text import filenames

_IN_A_NAME = bytes(byte if byte < 128 and (chr(byte).isalnum() or byte == 95) else 32 for byte in range(256))
_IN_A_FILE_NAME = bytes(byte if byte in b".-" else _IN_A_NAME[byte] for byte in range(256))
_COMMENT_LINE = rb"\n[ \t]*+(?://|/\*\*? |\* |# |-- )([^\n]*+)"
# Each begins with a fixed text, which is quick to find. What is taken for a comment by mistake is read again later.
_SLASHES = (rb"/\*(?<=[\s{]/\*)([\s*](?:[^*]++|\*(?!/))*+)", rb"// (?<=[;,{}) ] // )([^\n]*+)")
_HASH = rb" # ([^\n]*+)"
_DOCSTRING = rb'\n[ \t]*+r?"""((?:[^"]++|"(?!""))*+)"""'
_OTHER_COMMENTS: dict[str, tuple[bytes, ...]] = {
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "vue", "svelte", "go", "rs", "java", "kt"), _SLASHES),
    **dict.fromkeys(("swift", "c", "h", "cc", "cpp", "cs", "php", "dart"), _SLASHES),
    **dict.fromkeys(("rb", "sh", "yml", "yaml", "toml"), (_HASH,)),
    "py": (_DOCSTRING, _HASH),
}
_FLAG = rb"--[a-z][\w-]{1,60}"
_EXTENSION = rb"""\.[a-z][\w-]{0,30}+(?=["'`])"""


class WordIndex(NamedTuple):
    """Words are identifiers, `--flags`, and names of files in quotes. Packed numbers load from the cache at once."""

    keys: tuple[str, ...]  # one for each file
    checksums: bytes  # in order
    starts: bytes  # where each checksum's files begin in `files`
    files: bytes  # positions in `keys`


class Lookup:
    """An index, opened for many questions."""

    def __init__(self, index: WordIndex) -> None:
        self._checksums, self._starts, self._files = (memoryview(each).cast("I") for each in index[1:])

    def numbers(self, word: str, in_comments: bool = False) -> Sequence[int]:
        """Of the files that have the word."""
        at = bisect_left(self._checksums, wanted := crc32(word.encode(errors="replace"), in_comments))
        is_there = at < len(self._checksums) and self._checksums[at] == wanted
        return self._files[self._starts[at] : self._starts[at + 1]] if is_there else ()


def build(files: Iterable[tuple[str, bytes]]) -> WordIndex:
    """Each file's key ends with its extension."""
    keys: list[str] = []
    code, comments = defaultdict[bytes, list[int]](list), defaultdict[bytes, list[int]](list)
    for number, (key, data) in enumerate(files):
        keys.append(key)
        # Names are ASCII, so the bytes need no decoding: in UTF-16 they only have NULs between them.
        data = data.replace(b"\0", b"") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data
        data, remarks = b"" if b"\0" in data[:1000] else b"\n" + data, []
        for pattern in (*_OTHER_COMMENTS.get(filenames.extension(key), ()), _COMMENT_LINE):
            pieces = re.split(pattern, data)
            data = b" ".join(pieces[::2])
            remarks += pieces[1::2]
        for holders, part in ((code, data), (comments, b" ".join(remarks))):
            for word in _words(part):
                holders[word].append(number)
    merged: dict[int, list[int]] = {}
    for in_comments, holders in enumerate((code, comments)):
        for word, numbers in holders.items():
            checksum = crc32(word, in_comments)
            merged[checksum] = merged[checksum] + numbers if checksum in merged else numbers
    rows = [*map(merged.__getitem__, checksums := sorted(merged))]
    packed = (checksums, accumulate(map(len, rows), initial=0), chain.from_iterable(rows))
    return WordIndex(tuple(keys), *(array("I", each).tobytes() for each in packed))


def _words(data: bytes) -> set[bytes]:
    found = {*data.translate(_IN_A_NAME).split(), *re.findall(_FLAG, data)}
    # Searching for a quoted file's name from its end is many times quicker.
    for ending in re.finditer(_EXTENSION, data):
        before = data[max(0, ending.start() - 100) : ending.start()].translate(_IN_A_FILE_NAME)
        found.add(before.rpartition(b" ")[2] + ending[0])
    return found
