"""What was changed in a checkout itself since some moment. A pull or a switch of branch brings others' work."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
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


class Edit(NamedTuple):
    path: str
    before: bytes | None  # None: there was no such file
    after: bytes | None


class OwnWork:
    """`tips` are the commits that the branches stood at, HEAD's last. With `only`, no other file is of this work."""

    def __init__(self, clone: Clone, cache: Cache, began: int, tips: Sequence[str], only: Collection[str] | None):
        self._clone, self._tree = clone, Tree.of(clone, "", cache)
        self._began, self._tips, self._only = began, tips, only

    @cached_property
    def commits(self) -> set[str]:
        if self._only is not None or not self._arrived:
            return set()
        reflog = git(self._clone.top, "log", "-g", f"-{_REFLOG_ENTRIES}", "--format=%H %gs", "HEAD", "--")
        entries = (row.partition(" ") for row in reflog.decode(errors="replace").splitlines())
        return {commit for commit, _, action in entries if re.match(_MADE_HERE, action)} & self._arrived

    @property
    def has_moved(self) -> bool:
        """Whether HEAD went anywhere but to commits that were made here."""
        stayed = self._clone.head in ("", *self._tips[-1:])
        return not stayed and not (self.commits and self.commits == self._arrived)

    @cached_property
    def uncommitted(self) -> list[str]:
        return [path for path in self._dirty if self.has_touched(path)]

    @property
    def is_alone(self) -> bool:
        """Whether all that is uncommitted is of this work."""
        return len(self.uncommitted) == len(self._dirty)

    def has_touched(self, path: str) -> bool:
        if self._only is not None:
            return path in self._only
        return changed_at(os.path.join(self._clone.top, path)) > self._began

    @cached_property
    def paths(self) -> set[str]:
        return {*self.uncommitted, *(path for path, _, _ in self._committed)}

    def edits(self) -> Iterator[Edit]:
        for path in self.uncommitted:
            after = self._clone.read(path) or b"" if self._clone.versions.get(path) else None
            yield Edit(path, self._read(self._tree.committed.get(path, "")), after)
        for path, old, new in self._committed:
            yield Edit(path, self._read(old), self._read(new))

    def _read(self, blob: str) -> bytes | None:
        return self._tree.objects.read(blob) or b"" if blob.strip("0") else None

    @cached_property
    def _arrived(self) -> set[str]:
        """The commits of HEAD that no branch had."""
        if self._began and self._clone.head and self._clone.head not in self._tips:
            with suppress(GitError):
                known = "".join(f"^{each}\n" for each in self._tips).encode()
                return {
                    *git(self._clone.top, "rev-list", "--ignore-missing", "HEAD", "--stdin", stdin=known)
                    .decode()
                    .split()
                }
        return set()

    @cached_property
    def _committed(self) -> list[tuple[str, str, str]]:
        """Each changed file of each commit, with its blobs."""
        if not self.commits:
            return []
        asked, shape = "".join(f"{each}\n" for each in self.commits).encode(), ("--no-commit-id", "--no-renames")
        fields = os.fsdecode(git(self._clone.top, "diff-tree", "-r", "-z", "--root", *shape, "--stdin", stdin=asked))
        rows = re.findall(r":\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0", fields)
        return [(path, old, new) for old, new, path in rows if not filenames.is_memory(path)]

    @cached_property
    def _dirty(self) -> list[str]:
        stored = {path: blob for path, blob in self._tree.committed.items() if not filenames.is_memory(path)}
        now = self._tree.blobs({*self._tree.files, *stored})
        # A file that is there and has no blob is too large to read, or is a link.
        unread = {path for path, blob in now.items() if not blob and self._clone.versions.get(path)}
        return [
            path
            for path, blob in now.items()
            if blob != stored.get(path, "") and path not in unread and stored.get(path) != SUBMODULE
        ]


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


def last_change(clone: Clone) -> int:
    """When a file of the work tree was last changed, as that look at it shows."""
    times = (
        max(map(int, version.split()[1 + (os.name != "nt") :])) if version else changed_at(f"{clone.top}/{path}")
        for path, version in clone.versions.items()
    )
    return max(times, default=0)
