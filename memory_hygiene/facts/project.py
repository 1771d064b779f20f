"""A project as the checks see it. Each question is put to git when it first arises, and only once."""

from __future__ import annotations

import math
import os
import posixpath
import threading
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memory_hygiene.core.cache import Cache
from memory_hygiene.facts import routes, sources
from memory_hygiene.repo import history, names
from memory_hygiene.repo.git import GitError, git, refusal_of
from memory_hygiene.repo.history import Commit, History
from memory_hygiene.repo.moves import Moves
from memory_hygiene.repo.objects import Objects
from memory_hygiene.repo.worktree import Worktree, size_of
from memory_hygiene.text import filenames

if TYPE_CHECKING:
    from memory_hygiene.facts.manifests import Manifests
    from memory_hygiene.repo.removed_names import Definitions

_SPLIT = 86_400  # seconds


class Paths:
    """Files and their folders, found by the end of their path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.files = set(paths)
        self._sorted = sorted(self.files)
        self.folders: set[str] = set()
        for folder in {path.rpartition("/")[0] for path in self.files}:
            while folder and folder not in self.folders:
                self.folders.add(folder)
                folder = folder.rpartition("/")[0]
        self.by_name: dict[str, list[str]] = {}
        for path in (*self._sorted, *sorted(self.folders - self.files)):
            name = path.rpartition("/")[2]
            self.by_name.setdefault(name if name.isascii() else composed(name), []).append(path)

    def __contains__(self, path: str) -> bool:
        return path in self.files or path in self.folders

    @cached_property
    def stems(self) -> set[str]:
        """The names without their extensions: a component or module is often known by its file's."""
        return {name.partition(".")[0] for name in self.by_name}

    @cached_property
    def routes(self) -> dict[str, list[str]]:
        return routes.of_files(self.files)

    def below(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def ending(self, tail: str) -> list[str]:
        tail = composed(f"/{tail}")
        return [path for path in self.by_name.get(tail.rpartition("/")[2], ()) if composed(f"/{path}").endswith(tail)]


class Project:
    cache: Cache  # while it is `opened`

    def __init__(self, tree: Worktree) -> None:
        self.tree, self.top = tree, tree.top
        self.prefix = tree.relative(tree.project) or ""  # where the project lies in its repository
        self.objects, self.files = Objects(tree.top), names.Files(tree.top)
        self._apart: tuple[str, ...] = ()
        self._names: dict[tuple[str, ...], names.Present] = {}
        self._pages: dict[tuple[str, ...], dict[Commit, list[str]]] = {}
        self._differs: dict[str, bool] = {}
        self._lock = threading.Lock()

    @contextmanager
    def opened(self, cache: Cache, apart: tuple[str, ...]) -> Iterator[Self]:
        """For one root. `apart` are the beginnings of paths that hold its memory or our own files."""
        with self._lock:
            self.cache, self._apart = cache, apart
            try:
                yield self
            finally:
                self.objects.close()
                del self.cache

    @cached_property
    def now(self) -> Paths:
        return Paths(path for path, stat in self.tree.stats.items() if stat or path in self.tree.sparse)

    @cached_property
    def ever(self) -> Paths:
        return Paths(self.history.paths)

    @cached_property
    def history(self) -> History:
        """Empty where there is none, or where it cannot be read."""
        if self.tree.head:
            with suppress(GitError):
                return history.load(self.top, self.tree.head, self.tree.shallow, self.cache)
        return History([], {})

    @cached_property
    def limit(self) -> str:
        """Why nothing can be proven here, or an empty string."""
        if not self.tree.is_git:
            return "cannot be read by git" if refusal_of(self.top) else "is not a git repository"
        if not self.tree.head:
            return "has no commit yet"
        if self.tree.shallow:
            return "is a shallow clone"
        return "" if self.history else "has a history that git cannot read"

    @cached_property
    def in_head(self) -> dict[str, str]:
        """Path -> blob; an empty string for a submodule."""
        if not self.tree.head:
            return {}
        try:
            rows = os.fsdecode(git(self.top, "ls-tree", "-r", "-z", self.tree.head)).split("\0")[:-1]
        except GitError:
            return {}
        pairs = (row.partition("\t") for row in rows)
        return {path: "" if facts.startswith("16") else facts.rpartition(" ")[2] for facts, _, path in pairs}

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, blob in self.in_head.items() if not blob]

    def split_off(self, commit: Commit) -> str:
        """A submodule that came with a removal, or just after it, and may hold what was removed."""
        if not self.submodules:
            return ""
        # A nested work tree that was committed by mistake looks like one, but is not listed.
        listed = self.files.read(".gitmodules") or b""
        begun = ((path, self.history.changes(path)) for path in self.submodules if os.fsencode(path) in listed)
        return next((path for path, own in begun if own and 0 <= own[0].commit.time - commit.time < _SPLIT), "")

    @cached_property
    def moves(self) -> Moves:
        return Moves(self.top, self.history, self.now.files)

    @cached_property
    def definitions(self) -> Definitions:
        from memory_hygiene.repo.removed_names import Definitions

        return Definitions(self.top, self.history, shallow=self.tree.shallow)

    @cached_property
    def manifests(self) -> Manifests:
        from memory_hygiene.facts.manifests import Manifests

        return Manifests(self)

    def names(self) -> names.Present:
        if self._apart not in self._names:
            marks = sources.marks(self.tree, self.in_head, self.is_memory)
            self._names[self._apart] = names.Index(self.files, self._committed, self.tree.sparse).of(marks, self.cache)
        return self._names[self._apart]

    def pages_changed_in(self, commit: Commit) -> list[str]:
        """The memory files that a commit touched."""
        return self._memory_commits().get(commit, [])

    def memory_begun(self) -> float:
        """When the first page was committed."""
        return next((commit.time for commit in self._memory_commits()), math.inf)

    def _memory_commits(self) -> dict[Commit, list[str]]:
        """Oldest first."""
        if self._apart not in self._pages:
            touched: dict[Commit, list[str]] = {}
            for path in filter(self.is_memory, self.history.paths):
                for change in self.history.changes(path):
                    touched.setdefault(change.commit, []).append(path)
            self._pages[self._apart] = dict(sorted(touched.items()))
        return self._pages[self._apart]

    def is_in_head(self, path: str) -> bool:
        """For a file or a folder."""
        return any(each in self.in_head for each in (path, *self.ever.below(path)))

    def removal(self, path: str) -> Commit | None:
        """The commit that last deleted a file, or that took a folder's last file."""
        removals = map(self.history.removal, [path, *self.ever.below(path)])
        return max((each.commit for each in removals if each), default=None)

    def left_for_ignoring(self, path: str) -> bool:
        """Whether git now ignores it, so that it may live on. A rule that covers tracked code says nothing."""
        if not self.objects.is_ignored(path):
            return False
        folder = path.rstrip("/")
        while folder and folder not in self.now.folders:
            folder = folder.rpartition("/")[0]
        kept = (each for each in self.now.below(folder) if filenames.extension(each) in filenames.SOURCE)
        return not (folder and any(kept) and self.objects.is_ignored(f"{folder}/"))

    def differs_from_head(self, path: str) -> bool:
        if path not in self._differs:
            data = self.files.read(path)
            self._differs[path] = data is not None and not names.is_blob(data, self.in_head[path])
        return self._differs[path]

    def is_memory(self, path: str) -> bool:
        return path.startswith(self._apart) or filenames.is_memory(path)

    def is_inside(self, absolute: str) -> bool:
        return f"{absolute}/".startswith(f"{self.top}/")

    def spellings(self, target: str, page: Path) -> list[str]:
        """The paths from the repository's top that the target means if it is no mere suffix. None leads outside."""
        if target.startswith("~"):
            target = os.path.expanduser(target) if target.startswith("~/") else "/"
        if target.startswith("/") and self.is_inside(target):
            return [posixpath.normpath(os.path.relpath(target, self.top))] if ".." not in target else []
        if target.startswith("../"):
            beside = self.tree.relative(Path(os.path.normpath(page.parent / target)))
            return [beside] if beside else []
        name = posixpath.normpath(target.lstrip("/"))
        if name.startswith("..") or name == ".":
            return []
        return [f"{self.prefix}/{name}", name] if self.prefix else [name]

    def locate(self, target: str, page: Path, among: Paths | None = None) -> list[str]:
        """The files or folders that the target can mean: the one it spells out, else all that end with it."""
        among = among or self.now
        name = target.rstrip("/").rpartition("/")[2]
        if name.isascii() and name.strip(".") and name not in among.by_name:
            return []
        for path in self.spellings(target, page):
            if exact := [each for each in among.ending(path) if each.count("/") == path.count("/")]:
                return exact
        return [] if target.startswith(("/", "~", "../")) else among.ending(target.rstrip("/"))

    def _committed(self, path: str, data: bytes | None) -> bytes | None:
        blob = self.in_head.get(path) if size_of(self.tree.stats.get(path, "")) <= names.LARGEST else None
        return self.objects.read(blob) if blob and (data is None or not names.is_blob(data, blob)) else None


def composed(path: str) -> str:
    return path if path.isascii() else unicodedata.normalize("NFC", path)
