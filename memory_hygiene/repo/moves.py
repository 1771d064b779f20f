"""Where a deleted file or folder went."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Container
from functools import partial
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.repo.history import Commit, History

_EMPTY = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # the empty blob, which is like any other empty file
_LONGEST_CHAIN = 50


class Moves:
    def __init__(self, top: Path, history: History, existing: Container[str]) -> None:
        self._top, self._history, self._existing = top, history, existing
        self._renames: dict[str, dict[str, str]] = {}

    def of_file(self, path: str, cache: Cache) -> str:
        """The end of the chain of renames, if that file exists now; else an empty string."""
        for _ in range(_LONGEST_CHAIN):
            removal = self._history.removal(path)
            if removal is None or removal.blob in _EMPTY:
                break
            path = self._in(removal.commit, cache).get(path, "")
            if path in self._existing:
                return path
        return ""

    def of_folder(self, folder: str, last_files: list[str], folders: Container[str], cache: Cache) -> str:
        """Where most of its last files are now, under the same names."""
        votes: Counter[str] = Counter()
        sample = last_files[:200]
        for path in sample:
            new, tail = self.of_file(path, cache), path[len(folder) :]
            if new.endswith(tail):
                votes[new.removesuffix(tail)] += 1
        return next((new for new, count in votes.items() if count * 2 > len(sample) and new in folders), "")

    def _in(self, commit: Commit, cache: Cache) -> dict[str, str]:
        if commit.sha not in self._renames:
            slot = f"{self._top} {commit.sha}"
            try:
                found = cache.memo("renames", slot, "", partial(self._ask, commit, "50%"))
            except GitError:
                # Finding an unchanged file needs no content, which a partial clone may lack.
                found = self._unchanged(commit)
            self._renames[commit.sha] = found
        return self._renames[commit.sha]

    def _ask(self, commit: Commit, likeness: str) -> dict[str, str]:
        shape = ("-r", "-z", "--no-commit-id", "--name-status", "--diff-filter=R", f"-M{likeness}", "-l3000")
        fields = os.fsdecode(git(self._top, "diff-tree", *shape, commit.sha, "--")).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def _unchanged(self, commit: Commit) -> dict[str, str]:
        try:
            return self._ask(commit, "100%")
        except GitError:
            return {}
