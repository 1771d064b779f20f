"""The files that a condition may look at: those of one revision, and the ignored ones on disk."""

import os
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from memory_hygiene.core import limits
from memory_hygiene.core.errors import HygieneError, cause
from memory_hygiene.repo.paths import Paths
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text.encoding import read_bytes

SECONDS = 2.0


class Cannot(HygieneError):
    """The condition cannot be evaluated."""


class Project:
    """For the length of one condition. Git's version stands in for a file that the disk does not show."""

    def __init__(self, tree: Tree) -> None:
        self.clone, self.top, self._tree = tree.clone, tree.clone.project, tree
        self.head = tree.commit or "HEAD"
        self._deadline = time.monotonic() + SECONDS
        self._stored = Paths(tree.files if tree.commit else filter(self.clone.is_sparse, tree.files))
        self._replaced = Paths(self.clone.versions if tree.commit else ())

    def time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise Cannot(f"it takes more than {SECONDS:g} s")
        return left

    def kind(self, path: Path) -> str:
        """One of "file" and "folder", or an empty string where there is nothing."""
        name = self._name(path)
        if name not in self.clone.submodules and (self._stored.is_file(name) or self._stored.is_folder(name)):
            return "file" if self._stored.is_file(name) else "folder"
        if self.clone.is_hidden(name):
            raise Cannot(f"{name} is not checked out")
        if self._replaced.is_file(name) or self._replaced.is_folder(name):
            return "folder" if name in self.clone.submodules else ""
        return "folder" if os.path.isdir(path) else "file" if os.path.exists(path) else ""

    def read(self, path: Path) -> bytes:
        if not self._stored.is_file(name := self._name(path)):
            return read_bytes(path, limits.SOURCE_BYTES)[0]
        if (data := self._tree.objects.read(self._tree.committed.get(name, ""))) is None:
            raise Cannot(f"this clone lacks {name}")
        return data

    def tracked(self, names: Iterable[str]) -> list[str]:
        """The files that `git ls-files` would list for these names."""
        specs = [os.path.normpath(name).replace(os.sep, "/") for name in names]
        if not self.clone.is_git:
            raise Cannot("the project is not a git repository")
        prefix = f"{self._name(self.top)}/".lstrip("/")
        every = self._tree.committed if self._tree.commit else self.clone.tracked()
        return [
            file
            for file in (each.removeprefix(prefix) for each in every if each.startswith(prefix))
            if any(spec in (".", file) or file.startswith(f"{spec}/") or fnmatchcase(file, spec) for spec in specs)
        ]

    def named(self, name: str) -> list[Path]:
        """The path, or what its `*` and `?` match."""
        paths = [self.top]
        for part in Path(name).parts:
            if "*" in part or "?" in part:
                items = (item for path in paths if self.kind(path) == "folder" for item in self._items(path))
                paths = [item for item in items if fnmatchcase(item.name, part) and item.name[0] != "."]
            else:
                paths = [path / part for path in paths]
            for path in paths:
                if not Path(os.path.realpath(path)).is_relative_to(self.top):
                    raise Cannot(f"{os.path.relpath(path, self.top)} leads out of the project")
        return paths

    def files(self, top: Path) -> Iterator[Path]:
        """As `grep -r`, which passes over the symlinks that it meets."""
        folders = [top]
        while folders:
            for item in self._items(folders.pop()):
                if item.name != ".git" and not item.is_symlink():
                    if self.kind(item) == "folder":
                        folders.append(item)
                    else:
                        yield item

    def _items(self, folder: Path) -> list[Path]:
        self.time_left()
        name = self._name(folder)
        if name in self.clone.submodules and self.clone.is_hidden(f"{name}/.git"):
            raise Cannot(f"{name} is not checked out")
        below = self._stored.below(name) if name else self._stored.all()
        names = {path.removeprefix(name).lstrip("/").partition("/")[0] for path in below}
        try:
            names.update(os.listdir(folder) if os.path.isdir(folder) else ())
        except OSError as error:
            raise Cannot(f"{folder} cannot be listed: {cause(error)}") from error
        return [folder / each for each in sorted(names) if self.kind(folder / each)]

    def _name(self, path: Path) -> str:
        return self.clone.relative(path) or ""
