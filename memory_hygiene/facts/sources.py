"""Which of a project's files are its code, in which a symbol counts as existing."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from memory_hygiene.repo.worktree import Worktree, size_of
from memory_hygiene.text import filenames

_LARGEST_SETTINGS = 100_000  # bytes; a larger file that is not source holds data


def marks(tree: Worktree, in_head: Mapping[str, str], is_memory: Callable[[str], bool]) -> dict[str, str]:
    """Path -> a mark that changes with the file on disk or in HEAD."""
    # A file whose removal is staged is in HEAD alone.
    stats = {path: "" for path in in_head if filenames.extension(path) in filenames.SOURCE} | tree.stats
    found = {
        path: f"{stat} {in_head.get(path, '')}"
        for path, stat in stats.items()
        if _is_code(path, stat, tracked=path not in tree.untracked) and not is_memory(path)
    }
    for module in (path for path, blob in in_head.items() if not blob):
        if os.path.lexists(tree.top / module / ".git") and not os.path.islink(tree.top / module):
            inner = Worktree(tree.top / module).stats.items()
            found |= {f"{module}/{path}": stat for path, stat in inner if _is_code(path, stat, tracked=False)}
    return found


def _is_code(path: str, stat: str, *, tracked: bool) -> bool:
    """An untracked page or data file may well be one of our own reports, which quotes the memory."""
    ending = filenames.extension(path)
    if ending in filenames.SOURCE:
        return tracked or ending != "html"
    return (
        tracked
        and ending not in filenames.PROSE
        and ending not in filenames.OPAQUE
        and size_of(stat) <= _LARGEST_SETTINGS
    )
