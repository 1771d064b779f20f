"""The checkouts of one repository. They are read from git's own files, so no process is started."""

from __future__ import annotations

import os
from pathlib import Path

from memory_hygiene.core import places

_PATH_BYTES = 1 << 13


def main_of(folder: Path) -> Path:
    """The main checkout of the repository around a folder; outside a repository, the folder itself.

    Worktrees of a bare repository or of a submodule have git's own folder in its place.
    """
    top = places.repository_of(folder)
    if top is None:
        return folder
    own = _pointed_to(top / ".git", "gitdir:")
    common = own and _pointed_to(own / "commondir")
    # A copy of a worktree names the repository too, but the repository does not name it back.
    if not own or not common or own.parent != common / "worktrees" or _pointed_to(own / "gitdir") != top / ".git":
        return top
    return common.parent if common.name == ".git" else common


def worked_in(started: str, now: str) -> str:
    """The worktree that an agent has entered since it started in another checkout; else where it started."""
    if now == started:
        return started
    old, new = (places.repository_of(Path(os.path.realpath(each))) for each in (started, now))
    return str(new) if old and new and old != new and main_of(old) == main_of(new) else started


def in_main(path: Path) -> Path:
    """The same place in the main checkout: one name for it, whichever worktree is at hand."""
    top = places.repository_of(path)
    return main_of(top) / path.relative_to(top) if top else path


def linked(main: Path) -> list[Path]:
    """The worktrees that git has on record for a main checkout. One may have been deleted since."""
    records = sorted(_git_folder(main).glob("worktrees/*/gitdir"))
    return [file.parent for file in map(_pointed_to, records) if file]


def with_files(main: Path) -> Path:
    """A bare repository has no files to check against, so one of its worktrees stands in."""
    if os.path.lexists(_git_folder(main) / "index"):
        return main
    return next((each for each in linked(main) if main_of(each) == main), main)


def _git_folder(main: Path) -> Path:
    return main / ".git" if os.path.lexists(main / ".git") else main


def _pointed_to(file: Path, label: str = "") -> Path | None:
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb") as opened:
            text = os.fsdecode(opened.read(_PATH_BYTES))
        return Path(os.path.realpath(file.parent / text.removeprefix(label).strip()))
    except (OSError, ValueError):
        return None
