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
from memory_hygiene.stores import claude_projects, projects
from memory_hygiene.stores.base import INDEX, Store, named, subfolders

_AGENT_FOLDERS = ("agent-memory", "agent-memory-local")


class ClaudeAuto(Store):
    name = "claude-auto"
    index_required = True
    usual = (".claude/memory",)

    def discover(self, settings: Settings) -> Iterator[Path]:
        here = projects.working(settings)
        yield own_folder(here)
        # With --project, other projects' memory would be checked against the wrong code.
        yield from () if settings.project else self.children(places.claude_dir() / "projects")
        yield from super().discover(settings)
        yield from _moved(here)

    def within(self, project: Path) -> list[Path]:
        beside = [*_moved(project), own_folder(project), own_folder(project, underscores=True)]
        return [*super().within(project), *filter(os.path.lexists, beside)]

    def matches(self, path: Path) -> bool:
        return self.certain(path) or named(path / INDEX) is not None

    def certain(self, path: Path) -> bool:
        return (path.name == "memory" and path.parent.name == ".claude") or _slug_folder(path) is not None

    def children(self, path: Path) -> list[Path]:
        if _is_projects(path.parent) and os.path.isdir(path) and not named(path / INDEX):
            return [path / "memory"]
        if not _is_projects(path):
            return []
        return [folder / "memory" for folder in subfolders(path) if os.path.lexists(folder / "memory")]

    def project(self, path: Path, settings: Settings) -> Path | None:
        path = self.home(path)
        if folder := _slug_folder(path):
            return claude_projects.project_of(folder, settings.cwd)
        here = projects.working(settings)
        return here if path in _moved(here) else _owner(path) or super().project(path, settings)


class ClaudeSubagent(Store):
    name = "claude-subagent"
    index_required = True
    usual = tuple(f".claude/{name}" for name in _AGENT_FOLDERS)

    def discover(self, settings: Settings) -> Iterator[Path]:
        yield places.claude_dir() / "agent-memory"
        yield from super().discover(settings)

    def matches(self, path: Path) -> bool:
        return path.parent.name in _AGENT_FOLDERS or path.name in _AGENT_FOLDERS

    def children(self, path: Path) -> list[Path]:
        if path.name not in _AGENT_FOLDERS or not (agents := subfolders(path)):
            return []
        return agents + sorted(file for file in path.glob("*.[mM][dD]") if file not in agents)

    def project(self, path: Path, settings: Settings) -> Path | None:
        # A subagent in the user's own folder works on every project, so none can refute it.
        return None if path.is_relative_to(places.claude_dir()) else _owner(path) or super().project(path, settings)


def own_folder(project: Path, *, underscores: bool = False) -> Path:
    """Where the agent keeps a project's memory unless a setting moves it. Older versions kept `_` in the slug."""
    slug = (
        "_".join(map(claude_projects.slug, str(project).split("_"))) if underscores else claude_projects.slug(project)
    )
    return claude_projects.folder_for(places.claude_dir() / "projects", slug) / "memory"


def _is_projects(path: Path) -> bool:
    return path.name == "projects" and (path.parent.name == ".claude" or path.parent == places.claude_dir())


def _slug_folder(path: Path) -> Path | None:
    """`projects/<slug>` for the memory folder inside it."""
    return path.parent if path.name == "memory" and _is_projects(path.parent.parent) else None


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
        if "\0" in str(folder):
            continue
        if folder != project and (file == own or project in Path(os.path.realpath(folder)).parents):
            yield folder
