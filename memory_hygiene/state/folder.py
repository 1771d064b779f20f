"""A state folder in a repository: git must not take what we put there, and what git brought is a stranger's."""

import os
from pathlib import Path

from memory_hygiene.core import disk, ignoring, places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.repo.status import is_tracked

_FOLDERS = ("plans", "ledgers", "journal", "reads-1", "answers")
_FILES = ("memory_hygiene_*.md", "memory_snapshot_*.tgz", "sage_hygiene_*.json", ".*.tmp")


def prepare(state_dir: Path) -> None:
    """Call before writing there."""
    with disk.naming(state_dir):
        state_dir.mkdir(parents=True, exist_ok=True)
    for path in (state_dir / name for name in (*_FOLDERS, "journal/lock")):
        if os.path.islink(path) and is_foreign(path):
            raise HygieneError(f"{path} is a symlink that came with the project, so it is not followed; remove it")
    if state_dir == places.user_state_dir():
        ignoring.hide(state_dir)
    else:
        ignoring.hide(state_dir, [*(f"/{name}/" for name in _FOLDERS), *(f"/{name}" for name in _FILES)])


def is_foreign(file: Path) -> bool:
    """Whether a file may have come with the project. Without git, nothing shows that it did not."""
    return is_tracked(file) if places.repository_of(file.parent) else project_around(file) is not None


def project_around(file: Path) -> Path | None:
    """The folder whose `tracks/_meta` holds the file."""
    return next((each.parents[1] for each in file.parents[:2] if each.parts[-2:] == ("tracks", "_meta")), None)
