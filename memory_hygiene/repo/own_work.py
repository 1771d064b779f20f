"""What was changed in a checkout itself since some moment. A pull or a switch of branch brings others' work."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.repo.log import SUBMODULE
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text import filenames

_MADE_HERE = r"commit|revert|cherry-pick|am:|[^:]*\((?:pick|squash|fixup|reword|continue)\):"
_REFLOG_ENTRIES = 500


class FileChange(NamedTuple):
    path: str
    before: bytes | None  # None: there was no such file
    after: bytes | None


class OwnWork:
    """`tips` are the commits that the branches stood at when it began, HEAD's last; None if they are not known.

    `has_touched` and `is_foreign` tell of a whole path whether this work changed it last, or another is known to have.
    """

    def __init__(
        self,
        clone: Clone,
        cache: Cache,
        tips: Sequence[str] | None,
        has_touched: Callable[[str], bool],
        is_foreign: Callable[[str], bool],
    ) -> None:
        self._clone, self._cache, self._tree = clone, cache, Tree.of(clone, "", cache)
        self._tips, self._has_touched, self._is_foreign = tips, has_touched, is_foreign

    @cached_property
    def commits(self) -> set[str]:
        return {commit for commit, *_ in self._committed}

    @property
    def has_moved(self) -> bool:
        """Whether HEAD went anywhere but to commits that were made here."""
        stayed = self._clone.head in ("", *(self._tips or ())[-1:])
        return not stayed and not (self._made and self._made == self._arrived)

    @cached_property
    def uncommitted(self) -> list[str]:
        """A merge that is under way has brought files of its own."""
        touched = [*filter(self.has_touched, self._dirty)]
        if not touched or not (
            merged := self._clone.head and Tree.of(self._clone, "MERGE_HEAD", self._cache).committed
        ):
            return touched
        return [path for path, blob in self._tree.blobs(touched).items() if blob != merged.get(path, "")]

    @property
    def is_alone(self) -> bool:
        """Whether all that is uncommitted is of this work."""
        return len(self.uncommitted) == len(self._dirty)

    def has_touched(self, path: str) -> bool:
        return self._has_touched(os.path.join(self._clone.top, path))

    @cached_property
    def paths(self) -> set[str]:
        return {*self.uncommitted, *(path for _, path, _, _ in self._committed)}

    def edits(self) -> Iterator[FileChange]:
        for path in self.uncommitted:
            after = self._clone.read(path) or b"" if self._clone.versions.get(path) else None
            yield FileChange(path, self._read(self._tree.committed.get(path, "")), after)
        for _, path, old, new in self._committed:
            yield FileChange(path, self._read(old), self._read(new))

    def _read(self, blob: str) -> bytes | None:
        return self._tree.objects.read(blob) or b"" if blob.strip("0") else None

    @cached_property
    def _arrived(self) -> set[str]:
        """The commits of HEAD that no branch had."""
        if self._tips is not None and self._clone.head and self._clone.head not in self._tips:
            with suppress(GitError):
                known = "".join(f"^{each}\n" for each in self._tips).encode()
                return {
                    *git(self._clone.top, "rev-list", "--ignore-missing", "HEAD", "--stdin", stdin=known)
                    .decode()
                    .split()
                }
        return set()

    @cached_property
    def _made(self) -> set[str]:
        """Those of them that were made in this checkout."""
        if not self._arrived:
            return set()
        reflog = git(self._clone.top, "log", "-g", f"-{_REFLOG_ENTRIES}", "--format=%H %gs", "HEAD", "--")
        entries = (row.partition(" ") for row in reflog.decode(errors="replace").splitlines())
        return {commit for commit, _, action in entries if re.match(_MADE_HERE, action)} & self._arrived

    @cached_property
    def _committed(self) -> list[tuple[str, str, str, str]]:
        """Each changed file of each commit: the commit, the path and its blobs."""
        if not self._made:
            return []
        top, asked = self._clone.top, "".join(f"{each}\n" for each in self._made).encode()
        fields = os.fsdecode(git(top, "diff-tree", "-r", "-z", "--root", "--no-renames", "--stdin", stdin=asked))
        found, commit = [], ""
        for opened, old, new, path in re.findall(r"(\w+)\0|:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0", fields):
            commit = opened or commit
            if path and not filenames.is_memory(path) and not self._is_foreign(os.path.join(top, path)):
                found.append((commit, path, old, new))
        return found

    @property
    def _dirty(self) -> list[str]:
        return uncommitted(self._clone, self._cache)


def uncommitted(clone: Clone, cache: Cache) -> list[str]:
    """The files that differ from HEAD, or are gone. Memory is left out."""
    return cache.shared(("uncommitted", clone.whole), lambda: _uncommitted(clone, Tree.of(clone, "", cache)))


def _uncommitted(clone: Clone, tree: Tree) -> list[str]:
    stored = {
        path: blob for path, blob in tree.committed.items() if blob != SUBMODULE and not filenames.is_memory(path)
    }
    # A file that is there and has no blob is too large to read, or is a link.
    changed = (
        path
        for path, blob in tree.blobs(stored).items()
        if blob != stored[path] and (blob or not clone.versions.get(path))
    )
    return [*changed, *(path for path in tree.files if path not in tree.committed)]


def changed_at(path: str) -> int:
    """In nanoseconds. A file that is gone shows in the time of the nearest folder that is left."""
    while True:
        try:
            status = os.lstat(path)
            # On Windows, `st_ctime` is when the file was made.
            return max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns
        except OSError:
            if path == (path := os.path.dirname(path)):
                return 0


def last_change(clone: Clone, cache: Cache) -> int:
    """When a file of the work tree was last changed, as that look at it shows. All its roots ask."""
    times = (
        max(map(int, version.split()[1 + (os.name != "nt") :])) if version else changed_at(f"{clone.top}/{path}")
        for path, version in clone.versions.items()
    )
    return cache.shared(("last change", clone.whole), lambda: max(times, default=0))
