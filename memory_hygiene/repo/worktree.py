"""The project's files as they are now, and a mark that changes whenever they, HEAD or the refs do.

Nothing here lets git read a file's content, which would run the repository's clean filters.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory_hygiene.pages.walk import walk
from memory_hygiene.repo.git import GitError, checkout_of, start
from memory_hygiene.text.filenames import is_memory

_MOST_WITHOUT_GIT = 50_000


class Worktree:
    """Paths are relative to `top`, with forward slashes."""

    def __init__(self, project: Path) -> None:
        self.project = self.top = project
        self.head, self.shallow, self.is_git = "", False, False
        self.refs: list[str] = []
        self.untracked: set[str] = set()
        self.sparse: set[str] = set()  # tracked, and left out of this checkout on purpose
        listed: list[str] = []
        with suppress(GitError):
            listed = self._ask_git(project)
        if not self.is_git:
            listed = _walk(project)
            self.untracked = set(listed)
        self.stats = _stats(self.top, listed)  # an empty value: listed, but not on disk
        self._marks: dict[tuple[str, ...], str] = {}

    def relative(self, path: Path) -> str | None:
        """None for a path outside the work tree; empty for its top."""
        return "/".join(path.relative_to(self.top).parts) if path.is_relative_to(self.top) else None

    def mark(self, apart: tuple[str, ...]) -> str:
        """`apart` are the beginnings of paths that do not count."""
        if apart not in self._marks:
            self._marks[apart] = self._mark(apart)
        return self._marks[apart]

    def _mark(self, apart: tuple[str, ...]) -> str:
        rows = (
            f"{path} {stat} {path in self.untracked}" for path, stat in self.stats.items() if not path.startswith(apart)
        )
        state = "\0".join((str(self.project), self.head, str(self.shallow), *self.refs, *rows, *sorted(self.sparse)))
        return hashlib.sha1(os.fsencode(state), usedforsecurity=False).hexdigest()

    def _ask_git(self, project: Path) -> list[str]:
        """The three questions run side by side, since every scan and every hook call waits for them."""
        kinds = ("--cached", "--others", "--exclude-standard")
        with (
            start(project, "ls-files", "-z", "-t", "--full-name", *kinds, "--", ":/") as files,
            start(project, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes", "refs/tags") as refs,
        ):
            checkout = checkout_of(project)
            rows, names = (os.fsdecode(process.communicate()[0]) for process in (files, refs))
        if checkout is None or files.returncode:
            return []
        tags = {row[2:].rstrip("/"): row[0] for row in rows.split("\0") if row}
        inside = f"{os.path.relpath(project, checkout.top)}/"
        # A project that an outer repository ignores is not that repository's.
        if project != checkout.top and not any(path.startswith(inside) for path in tags):
            return []
        self.top, self.head, self.shallow, self.is_git = *checkout, True
        self.refs = names.split()
        self.untracked = {path for path, tag in tags.items() if tag == "?"}
        self.sparse = {path for path, tag in tags.items() if tag == "S"}
        return [*tags]


def size_of(stat: str) -> int:
    """From a value of `Worktree.stats`."""
    return int(stat.partition(" ")[0] or 0)


def _walk(project: Path) -> list[str]:
    try:
        found = islice(walk(project, []), _MOST_WITHOUT_GIT)
        return sorted(os.path.relpath(file, project).replace(os.sep, "/") for file in found)
    except OSError:
        return []


def _stats(top: Path, listed: list[str]) -> dict[str, str]:
    stats, base = {}, f"{top}/"
    for path in listed:
        if not is_memory(path):
            try:
                status = os.lstat(base + path)
                stats[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            except OSError:
                stats[path] = ""
    return stats
