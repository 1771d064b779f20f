"""The user's own folders. The XDG variables are honoured on every system."""

from __future__ import annotations

import os
from pathlib import Path

NAME = "memory-hygiene"


def cache_dir() -> Path:
    return _user_dir("XDG_CACHE_HOME", "user_cache_dir")


def config_dir() -> Path:
    return _user_dir("XDG_CONFIG_HOME", "user_config_dir")


def user_state_dir() -> Path:
    return _user_dir("XDG_STATE_HOME", "user_state_dir")


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def repository_of(path: Path) -> Path | None:
    """The nearest work tree at or above the path."""
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def project_repository_of(path: Path) -> Path | None:
    """None too where that is the home folder, which some people keep in git."""
    return top if (top := repository_of(path)) != Path.home() else None


def checkout_or_folder(path: Path) -> Path:
    return repository_of(path) or path


def _user_dir(variable: str, kind: str) -> Path:
    if os.path.isabs(base := os.environ.get(variable, "")):
        return Path(base, NAME)
    import platformdirs

    return Path(getattr(platformdirs, kind)(NAME, appauthor=False))
