"""Claude Code's auto memory and its subagents' memory."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene import places
from memory_hygiene.errors import Unreadable
from memory_hygiene.pages.encoding import decode, read_bytes
from memory_hygiene.settings import Settings
from memory_hygiene.stores import claude_projects
from memory_hygiene.stores.base import INDEX, Store, subfolders

_AGENT_FOLDERS = ("agent-memory", "agent-memory-local")


class ClaudeAuto(Store):
    name = "claude-auto"
    index_required = True

    def discover(self, settings: Settings) -> Iterator[Path]:
        here = working_project(settings)
        projects = places.claude_dir() / "projects"
        yield projects / claude_projects.slug(here) / "memory"
        yield from self.children(projects)
        yield from (folder / ".claude" / "memory" for folder in (settings.cwd, here))
        yield from _moved(here)

    def matches(self, path: Path) -> bool:
        in_place = path.name == "memory" and ".claude" in path.parts[-4:-1]
        return in_place or _slug_folder(path) is not None or os.path.isfile(path / INDEX)

    def children(self, path: Path) -> list[Path]:
        if path.name != "projects" or not (path.parent.name == ".claude" or path.parent == places.claude_dir()):
            return []
        return [folder / "memory" for folder in subfolders(path) if os.path.lexists(folder / "memory")]

    def project(self, path: Path, settings: Settings) -> Path | None:
        if folder := _slug_folder(path):
            return claude_projects.project_of(folder, settings.cwd)
        here = working_project(settings)
        return here if path in _moved(here) else _owner(path) or super().project(path, settings)


class ClaudeSubagent(Store):
    name = "claude-subagent"
    index_required = True

    def discover(self, settings: Settings) -> Iterator[Path]:
        yield places.claude_dir() / "agent-memory"
        for folder in (settings.cwd, working_project(settings)):
            yield from (folder / ".claude" / name for name in _AGENT_FOLDERS)

    def matches(self, path: Path) -> bool:
        return path.parent.name in _AGENT_FOLDERS or path.name in _AGENT_FOLDERS

    def children(self, path: Path) -> list[Path]:
        if path.name not in _AGENT_FOLDERS or not (agents := subfolders(path)):
            return []
        return agents + sorted(file for file in path.glob("*.[mM][dD]") if file not in agents)

    def project(self, path: Path, settings: Settings) -> Path | None:
        # A subagent in the user's own folder works on every project, so none can refute it.
        return None if path.is_relative_to(places.claude_dir()) else _owner(path) or super().project(path, settings)


def working_project(settings: Settings) -> Path:
    return settings.project or places.repository_of(settings.cwd) or settings.cwd


def _slug_folder(path: Path) -> Path | None:
    """`projects/<slug>` for the memory folder inside it."""
    projects = path.parent.parent
    ours = projects.name == "projects" and (projects.parent.name == ".claude" or projects.parent == places.claude_dir())
    return path.parent if ours and path.name == "memory" else None


def _owner(path: Path) -> Path | None:
    """The folder that holds `.claude`, which in a monorepo lies below the repository's top."""
    dot = next((folder for folder in path.parents if folder.name == ".claude"), None)
    return dot.parent if dot and dot != places.claude_dir() and dot.parent != Path.home() else None


def _moved(project: Path) -> Iterator[Path]:
    """Folders named by `autoMemoryDirectory`. A project's own files may point only inside that project."""
    own = places.claude_dir() / "settings.json"
    for file in (own, project / ".claude" / "settings.local.json", project / ".claude" / "settings.json"):
        try:
            folder = project / Path(json.loads(decode(read_bytes(file)[0]).text)["autoMemoryDirectory"]).expanduser()
        except (Unreadable, ValueError, KeyError, TypeError, RuntimeError):
            continue
        if file == own or Path(os.path.realpath(folder)).is_relative_to(project):
            yield folder
