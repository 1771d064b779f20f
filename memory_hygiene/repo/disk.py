"""What only the disk shows. Git reports no change to it, so these questions are asked anew on every scan."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.repo.objects import Batch
from memory_hygiene.text import filenames

_MOST_IGNORED = 2000  # files and folders
_BUILT = {"target", "out", "coverage", "__pycache__", ".cache", ".gradle", ".turbo", ".tox", ".mypy_cache", ".archive"}


class Disk(Source):
    changes = "at any time"

    def __init__(self, clone: Clone, cache: Cache) -> None:
        self._clone, self._cache = clone, cache
        self._rules = Batch(clone.top, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")

    def has(self, path: str) -> bool:
        """For a path from the repository's top, or an absolute one."""
        return path.rstrip("/") not in self._clone.unstaged and os.path.lexists(os.path.join(self._clone.top, path))

    def holds_files(self, path: str) -> bool:
        """Like `has`, but false of the empty folder that a move leaves behind."""
        whole = os.path.join(self._clone.top, path)
        if not os.path.isdir(whole) or os.path.islink(whole):
            return self.has(path)
        return self.has(path) and any(files for _, _, files in os.walk(whole))

    def is_ignored(self, path: str) -> bool:
        answer = self._rules.ask(os.fsencode(f"./{path}\0"), b"\0", 4).split(b"\0") if self._clone.is_git else []
        return len(answer) > 2 and answer[2][:1] not in (b"", b"!")

    def has_ignored(self, tail: str) -> bool:
        """Whether an ignored file or folder ends so. Built and vendored ones, and other checkouts, do not count."""
        return any(f"/{path}".endswith(f"/{tail}") for path in self._ignored.get(tail.rpartition("/")[2], ()))

    def evaluate(self, condition: str, branch: str) -> tuple[bool | None, str]:
        """A condition may test an ignored file. `branch` is a ref, "HEAD", or empty for the work tree."""
        from memory_hygiene.repo.conditions import shell  # few pages have one

        commit = self._clone.head if branch == "HEAD" else self._clone.refs.get(branch, "")
        return shell.evaluate_at(condition, self._clone, commit, self._cache)

    def close(self) -> None:
        self._rules.close()

    @cached_property
    def _ignored(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        with suppress(GitError):
            for path in islice(self._walk_ignored(), _MOST_IGNORED):
                by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name

    def _walk_ignored(self) -> Iterator[str]:
        """Nearest the top first."""
        listed = git(self._clone.top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        waiting = deque(path.rstrip("/") for path in os.fsdecode(listed).split("\0") if path)
        while waiting:
            path = waiting.popleft()
            place = self._clone.top / path
            if filenames.is_foreign(f"{path}/") or place.name in _BUILT or os.path.lexists(place / ".git"):
                continue
            yield path
            if not place.is_symlink():
                with suppress(OSError):
                    waiting += (f"{path}/{name}" for name in sorted(os.listdir(place)))
