"""What one version of a file holds. A blob's id names its bytes, so no answer here ever changes."""

import textwrap
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple, Self

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import definitions
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.repo.log import SUBMODULE
from memory_hygiene.repo.objects import Objects
from memory_hygiene.text import comments, filenames, secrets, squeezed

_KEPT = 2000  # files
_FLAT = ("css", "scss", "less", "sql", "sh", "html", "gradle", "tf", "prisma", "proto", "graphql", "gql")

_Parsed = tuple[tuple[Definition, ...] | None, bool]


class File(NamedTuple):
    path: str
    blob: str


class Contents(Source):
    """Each answer is None where the file is missing, binary, huge, minified or generated."""

    changes = "never"

    def __init__(self, clone: Clone, cache: Cache) -> None:
        self._clone, self._cache, self._objects = clone, cache, Objects.of(clone.top, cache)
        self._text, self._code = lru_cache(_KEPT)(self._read), lru_cache(_KEPT)(self._uncommented)
        self._on_disk = lru_cache(_KEPT)(self._read_disk)
        self._definitions, self._squeezed = lru_cache(_KEPT)(self._defined), lru_cache(_KEPT)(self._squeeze)

    @classmethod
    def of(cls, clone: Clone, cache: Cache) -> Self:
        return cache.shared(("contents", clone), lambda: cls(clone, cache))

    def text(self, file: File) -> str | None:
        """Not masked: mask whatever is shown of it."""
        return self._text(file)

    def code(self, file: File) -> str | None:
        """The text without its comments and docstrings."""
        return self._code(file)

    def squeezed(self, file: File) -> bytes | None:
        return self._squeezed(file)

    def definitions(self, file: File) -> tuple[Definition, ...] | None:
        """Masked. Also None where there is no grammar for the file, or it does not parse."""
        return self._definitions(file)[0]

    def is_legible(self, file: File) -> bool | None:
        """Whether an alarm may rest on it: it parses without an error, or is of a kind that needs no parser."""
        if (text := self._text(file)) is None:
            return None
        if "\n>>>>>>> " in text:
            return False
        ending = filenames.extension(file.path)
        return ending in _FLAT or (
            self._definitions(file)[1] if definitions.language_of(file.path) else ending not in filenames.SOURCE
        )

    def excerpt(self, path: str, text: str) -> tuple[Definition, ...]:
        """What a piece of a file defines. Parsing a whole file takes fifty times as long."""
        return _excerpt(path.rpartition("/")[2], text)

    def _read(self, file: File) -> str | None:
        if file.blob in ("", SUBMODULE):
            return None
        # Most files that are asked for are as the work tree has them, and the disk is ten times quicker than git.
        data = self._on_disk(file.path, len(file.blob)).get(file.blob) or self._objects.read(file.blob)
        text = (
            None if data is None or b"\0" in data[:8000] else data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        )
        return text if text is not None and definitions.is_written_by_hand(file.path, text) else None

    def _read_disk(self, path: str, id_length: int) -> dict[str, bytes]:
        """The file's bytes, by each id that git may give them."""
        data = self._clone.read(path)
        return {} if data is None else dict.fromkeys(islice(blob_ids(data, "0" * id_length), 1 + (b"\r" in data)), data)

    def _uncommented(self, file: File) -> str | None:
        text = self._text(file)
        return text and comments.removed(file.path, text)

    def _squeeze(self, file: File) -> bytes | None:
        text = self._text(file)
        return None if text is None else squeezed.of(text)

    def _defined(self, file: File) -> _Parsed:
        if not (language := definitions.language_of(file.path)):
            return None, False
        return self._cache.memo("definitions", f"{file.blob} {language}", "", partial(self._parse, file)) or (
            None,
            False,
        )

    def _parse(self, file: File) -> _Parsed | None:
        """None, which is not kept, where this clone lacks the file."""
        text = self._text(file)
        return None if text is None else definitions.read(file.path, secrets.mask(text))


@lru_cache(_KEPT)
def _excerpt(name: str, text: str) -> tuple[Definition, ...]:
    return definitions.parse(name, "<?php\n" * name.endswith(".php") + textwrap.dedent(secrets.mask(text))) or ()
