"""One look at a project: its files, its index and its refs. Paths are relative to `top`, with forward slashes.

Nothing here lets git read a file's content, which would run the repository's clean filters.
"""

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import islice
from pathlib import Path

from memory_hygiene.core.disk import version_of
from memory_hygiene.pages.walk import walk
from memory_hygiene.repo.git import Checkout, GitError, checkout_of, git, index_of_commit, start
from memory_hygiene.text.filenames import is_memory

LARGEST = 2 * 1024 * 1024  # bytes; a larger file is not read
_MOST_WITHOUT_GIT = 50_000
_UNTRACKED, _SPARSE, _SUBMODULE = "?", "S", " 160000 "


class Clone:
    def __init__(self, project: Path, *, staged: bool = False) -> None:
        """With `staged`, code that the next commit will lack is passed over."""
        self.opened_at = time.time()
        self.project, self.checkout, self.is_git = project, Checkout(project, "", False), False
        self.refs: dict[str, str] = {}  # name -> commit, or the ref that it points to
        self._listed: dict[str, str] = {}  # path -> what git's index says of it
        self.unstaged: set[str] = set()  # the files that are passed over, and the folders that hold no others
        with suppress(GitError):
            self._ask_git(index_of_commit() if staged else {})
        if staged:
            everything = _with_folders(self._listed)
            self._listed = {path: own for path, own in self._listed.items() if own != _UNTRACKED or is_memory(path)}
            self.unstaged = everything - _with_folders(self._listed)
        if not self.is_git:
            self._listed = dict.fromkeys(_walk(project), _UNTRACKED)
        self.top, self.head, self.shallow = self.checkout
        self._real = {"": os.path.realpath(self.top) == os.path.normpath(self.top)}
        self.whole = self  # the look that this one is a `part` of

    def part(self, project: Path) -> "Clone":
        """For a package in it, which then costs no second look."""
        inside = f"{self.relative(project)}/"
        if not self.is_git or not any(path.startswith(inside) for path in self._listed):
            return Clone(project)
        part = copy(self)
        part.project, part.versions = project, self.versions
        return part

    @cached_property
    def versions(self) -> dict[str, str]:
        """Path -> size and times. Empty for a file that is listed but is not on disk. Memory is left out."""
        versions, base = {}, f"{self.top}/"
        for path in self._listed:
            if not is_memory(path):
                try:
                    status = os.lstat(base + path)
                    versions[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                except OSError:
                    versions[path] = ""
        return versions

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, entry in self._listed.items() if _SUBMODULE in entry]

    @cached_property
    def in_submodules(self) -> dict[str, str]:
        """The `versions` of the files in those submodules that are checked out."""
        present = (each for each in self.submodules if self._is_real(each) and not self._is_absent(each))
        return {f"{each}/{path}": own for each in present for path, own in Clone(self.top / each).versions.items()}

    def fingerprint(self, excluded_prefixes: tuple[str, ...]) -> str:
        """Changes with any ref, and with any file that git does not ignore."""
        files = (
            f"{path} {version} {self._listed.get(path)}"
            for path, version in (self.versions | self.in_submodules).items()
            if not path.startswith(excluded_prefixes)
        )
        depth = self.shallow and version_of(self._git_file("shallow"))
        state = "\0".join([f"{self.checkout} {self.project} {self.refs} {depth}", *files])
        return hashlib.sha1(os.fsencode(state), usedforsecurity=False).hexdigest()

    def relative(self, path: Path) -> str | None:
        """None for a path outside the work tree; empty for its top."""
        text, top = f"{path.as_posix()}/", f"{self.top.as_posix().rstrip('/')}/"
        return text[len(top) : -1] if text.startswith(top) else None

    def is_listed(self, path: str) -> bool:
        """Whether git tracks the file, or would add it."""
        return path in self._listed

    def memory_files(self) -> list[str]:
        """Those that `versions` leaves out."""
        return [path for path in self._listed if is_memory(path) and os.path.lexists(self.top / path)]

    def tracked(self) -> list[str]:
        return [*filter(self.is_tracked, self._listed)]

    def is_tracked(self, path: str) -> bool:
        return self._listed.get(path, _UNTRACKED) != _UNTRACKED

    def is_sparse(self, path: str) -> bool:
        """Whether the file is tracked, and left out of this checkout on purpose."""
        return self._listed.get(path, "").startswith(_SPARSE)

    def is_hidden(self, path: str) -> bool:
        """Whether the disk cannot show a file or folder: it lies in an absent submodule, or is left out on purpose."""
        return path in self._left_out or any(
            path.startswith(f"{each}/") and self._is_absent(each) for each in self.submodules
        )

    def read(self, path: str) -> bytes | None:
        """None unless it is a plain file of moderate size, reached through no symlink."""
        with suppress(OSError):
            status = os.lstat(file := f"{self.top}/{path}")
            if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST and self._is_real(path.rpartition("/")[0]):
                with open(file, "rb", buffering=0) as stream:
                    return stream.read()
        return None

    @cached_property
    def _left_out(self) -> set[str]:
        return _with_folders(filter(self.is_sparse, self._listed))

    def _is_absent(self, submodule: str) -> bool:
        return not os.path.lexists(self.top / submodule / ".git")

    def _is_real(self, folder: str) -> bool:
        if folder not in self._real:
            above, _, name = folder.rpartition("/")
            self._real[folder] = name != ".." and self._is_real(above) and not os.path.islink(f"{self.top}/{folder}")
        return self._real[folder]

    def _git_file(self, name: str) -> Path:
        return self.top / os.fsdecode(git(self.top, "rev-parse", "--git-path", name)).removesuffix("\n")

    def _ask_git(self, index: dict[str, str]) -> None:
        """The three questions run side by side, since every scan and every hook call waits for them."""
        kinds = ("--stage", "--others", "--exclude-standard")
        shape = "--format=%(refname) %(objectname) %(symref)"
        with (
            start(self.project, "ls-files", "-z", "-t", "--full-name", *kinds, "--", ":/", variables=index) as files,
            start(self.project, "for-each-ref", shape, "refs/heads", "refs/remotes", "refs/tags") as refs,
        ):
            checkout = checkout_of(self.project)
            rows, names = (os.fsdecode(process.communicate()[0]) for process in (files, refs))
        if checkout is None or files.returncode:
            return
        entries = (row.partition(" " if row[0] == _UNTRACKED else "\t") for row in rows.split("\0") if row)
        listed = {path.rstrip("/"): entry for entry, _, path in entries}
        inside = f"{os.path.relpath(self.project, checkout.top)}/"
        # A project that an outer repository ignores is not that repository's.
        if self.project == checkout.top or any(path.startswith(inside) for path in listed):
            self.checkout, self._listed, self.is_git = checkout, listed, True
            self.refs = {name: targets[-1] for name, *targets in map(str.split, names.splitlines())}


def _with_folders(paths: Iterable[str]) -> set[str]:
    files = (path.split("/") for path in paths)
    return {"/".join(parts[:length]) for parts in files for length in range(1, len(parts) + 1)}


def _walk(project: Path) -> list[str]:
    try:
        found = islice(walk(project, []), _MOST_WITHOUT_GIT)
        return sorted(os.path.relpath(file, project).replace(os.sep, "/") for file in found)
    except OSError:
        return []
