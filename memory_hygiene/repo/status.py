"""What git makes of one path. Where git cannot say, the answer is the cautious one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.core import ignoring, places
from memory_hygiene.repo.git import GitError, git, refusal_of


def is_tracked(path: Path) -> bool:
    path = Path(os.path.realpath(path.parent), path.name)  # git sees nothing behind a symlink
    if not (top := places.repository_of(path.parent)):
        return False
    try:
        return bool(git(top, "ls-files", "--", f":(literal){path.relative_to(top).as_posix()}"))
    except GitError:
        return bool(refusal_of(top))


def exclude(folder: Path, patterns: Iterable[str]) -> None:
    """Has this clone ignore paths below the folder, without touching a file that the project shares."""
    if top := places.repository_of(folder):
        file = top / os.fsdecode(git(top, "rev-parse", "--git-path", "info/exclude")).removesuffix("\n")
        above = "" if folder == top else ignoring.pattern_for(folder.relative_to(top).as_posix())
        ignoring.add_rules(file, [above + pattern for pattern in patterns])


def is_ignored(path: Path) -> bool:
    return bool(ignored_among(path.parent, [path]))


def ignored_among(folder: Path, paths: Iterable[Path]) -> set[Path]:
    """By the repository around the folder. A tracked file is not ignored, whatever the rules say."""
    if not (top := places.repository_of(folder)):
        return set()
    names = {os.fsencode(f"./{path.relative_to(top).as_posix()}"): path for path in paths if path.is_relative_to(top)}
    try:
        # With the index, git would go through all of it for each name.
        found = git(top, "check-ignore", "--no-index", "-z", "--stdin", stdin=b"\0".join([*names, b""]), ok=(0, 1))
        if not (ignored := {names[name] for name in found.split(b"\0") if name in names}):
            return set()
        around = Path(os.path.commonpath(list(ignored))).relative_to(top).as_posix()
        listed = git(top, "ls-files", "-z", "--", f":(literal){around}")
    except GitError:
        return set(names.values()) if refusal_of(top) else set()
    tracked = {top / os.fsdecode(name) for name in listed.split(b"\0") if name}
    return ignored - tracked - {folder for file in tracked for folder in file.parents}
