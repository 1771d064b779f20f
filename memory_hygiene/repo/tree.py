"""The files of one commit, or of the work tree."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Self

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.repo.clone import LARGEST, Clone
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.repo.log import SUBMODULE
from memory_hygiene.repo.objects import Objects, read_all

_ANY_ID = "0" * 40


class Tree:
    """`commit` is empty for the work tree. There, git's version stands in for a file that is left out on purpose."""

    def __init__(self, clone: Clone, commit: str, cache: Cache) -> None:
        self.clone, self.commit, self._cache = clone, commit, cache
        self.objects = Objects.of(clone.top, cache)

    @classmethod
    def of(cls, clone: Clone, commit: str, cache: Cache) -> Self:
        return cache.shared(("tree", clone, commit), lambda: cls(clone, commit, cache))

    @cached_property
    def committed(self) -> dict[str, str]:
        """Path -> blob, in the commit or else in HEAD."""
        rows: list[str] = []
        if commit := self.commit or self.clone.head:
            with suppress(GitError):
                rows = os.fsdecode(git(self.clone.top, "ls-tree", "-r", "-z", commit)).split("\0")[:-1]
        pairs = (row.partition("\t") for row in rows)
        return {path: SUBMODULE if about.startswith("16") else about.rpartition(" ")[2] for about, _, path in pairs}

    @cached_property
    def files(self) -> list[str]:
        if self.commit:
            return [*self.committed]
        return [path for path, version in self.clone.versions.items() if version or self.clone.is_sparse(path)]

    @cached_property
    def on_disk(self) -> dict[str, str]:
        """Path -> version, of the files that are read from the disk. A submodule's are, for want of any other."""
        own = {} if self.commit else {path: version for path, version in self.clone.versions.items() if version}
        return own | self.clone.in_submodules

    def size(self, path: str) -> int:
        """0 where it is not known without reading the file."""
        return int(self.on_disk.get(path, "").partition(" ")[0] or 0)

    def blobs(self, paths: Iterable[str]) -> dict[str, str]:
        """Git's id for what each file holds. Empty for one that is missing, too large, or no plain file."""
        keys = {path: (path, self.on_disk.get(path)) for path in paths}
        wanted = [key for key in keys.values() if key[1]]
        known = self._cache.each("blob-ids", str(self.clone.top), wanted, self._hashed, keep=self.room)
        blobs = {}
        for path, key in keys.items():
            stored = self.committed.get(path, "")
            if key[1]:
                blobs[path] = stored if stored in known[key] else "".join(known[key][:1])
            else:
                blobs[path] = stored if self.commit or self.clone.is_sparse(path) else ""
        return blobs

    def contents(self, blobs: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        """Each path with the bytes of its blob. One that the clone lacks, or that changed meanwhile, is left out."""
        stored = {}
        for path, blob in blobs.items():
            data = self.clone.read(path) if path in self.on_disk else None
            if data is not None and blob in blob_ids(data, blob):
                yield path, data
            elif blob not in ("", SUBMODULE):
                stored[path] = blob
        for path, data in zip(stored, read_all(self.clone.top, [*stored.values()]), strict=True):
            if data is not None:
                yield path, data if len(data) <= LARGEST else b""

    @property
    def room(self) -> int:
        """How many results about single files the cache keeps."""
        return 1000 + 2 * len(self.clone.versions) + 2 * len(self.clone.in_submodules)

    def _hashed(self, keys: list[tuple[str, str | None]]) -> Iterator[tuple[tuple[str, str | None], tuple[str, ...]]]:
        for key in keys:
            data = self.clone.read(key[0])
            yield key, () if data is None else tuple(blob_ids(data, self.clone.head or _ANY_ID))
