"""Claude Code's auto memory and its subagents' memory."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import claude_projects, projects
from memory_hygiene.layouts.base import INDEX, Layout, memory_folders, named, subfolders
from memory_hygiene.layouts.claude_settings import moved, own_folder
from memory_hygiene.repo import checkouts

_AGENT_FOLDERS = ("agent-memory", "agent-memory-local")


class ClaudeAuto(Layout):
    name = "claude-auto"
    index_required = cuts_index = True
    usual = (".claude/memory",)

    def discover(self, settings: Settings) -> Iterator[Path]:
        here = projects.working(settings)
        yield own_folder(here)
        # With --project, other projects' memory would be checked against the wrong code.
        yield from () if settings.project else self.children(places.claude_dir() / "projects")
        yield from super().discover(settings)
        yield from moved(projects.started_in(settings))

    def within(self, project: Path) -> list[Path]:
        beside = [*moved(project), own_folder(project), *claude_projects.former(project)]
        return [*super().within(project), *filter(os.path.lexists, beside)]

    def matches(self, path: Path) -> bool:
        return self.certain(path) or named(path / INDEX) is not None

    def certain(self, path: Path) -> bool:
        return (path.name == "memory" and path.parent.name == ".claude") or _slug_folder(path) is not None

    def children(self, path: Path) -> list[Path]:
        if _is_projects(path.parent) and os.path.isdir(path) and not named(path / INDEX):
            return [path / "memory"]
        return memory_folders(path) if _is_projects(path) else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        path = self.home(path)
        if not (folder := _slug_folder(path)):
            return moved_from(path, settings) or _owner(path) or super().project(path, settings)
        here, project = projects.working(settings), claude_projects.project_of(folder, settings.cwd)
        # The store answers for the checkout at hand, unless it is of another project that has the same slug.
        main = checkouts.main_of(here)
        is_other = project and os.path.isdir(project) and checkouts.main_of(project) != main
        if path == own_folder(here) and not (is_other and folder.name == claude_projects.name_for(main)):
            return here
        return project and checkouts.with_files(project)


class ClaudeSubagent(Layout):
    name = "claude-subagent"
    index_required = cuts_index = for_subagent = True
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


def moved_from(path: Path, settings: Settings) -> Path | None:
    """The project being worked in, if a setting or a link puts its memory at this path."""
    here, real = projects.working(settings), os.path.realpath(path)
    if (owner := _owner(path)) and owner != here and places.repository_of(owner) == here:
        return None  # a part of a monorepo keeps its memory for itself, whoever loads it
    parts = () if path.is_relative_to(here) else projects.parts(here)
    folders = [folder for part in {projects.started_in(settings), here, *parts} for folder in moved(part)]
    return here if real in map(os.path.realpath, (own_folder(here), *folders)) else None


def _is_projects(path: Path) -> bool:
    return path.name == "projects" and (path.parent.name == ".claude" or path.parent == places.claude_dir())


def _slug_folder(path: Path) -> Path | None:
    """`projects/<slug>` for the memory folder inside it."""
    return path.parent if path.name == "memory" and _is_projects(path.parent.parent) else None


def _owner(path: Path) -> Path | None:
    """The folder that holds `.claude`, which in a monorepo lies below the repository's top."""
    dot = next((folder for folder in projects.up_to_top(path) if folder.name == ".claude" and folder != path), None)
    return dot.parent if dot and dot != places.claude_dir() and dot.parent != Path.home() else None
