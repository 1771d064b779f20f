"""The fallback: any folder or file of markdown. A project's top, or an agent's dot folder, stands for its memory."""

import os
from collections.abc import Sequence
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import INDEX, Layout, named
from memory_hygiene.layouts.claude import moved_from
from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.layouts.instructions import Instructions
from memory_hygiene.layouts.nested import FILES
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.text import filenames


class Folder(Layout):
    catch_all = True

    def __init__(self, layouts: Sequence[Layout]) -> None:
        self._layouts = layouts

    def discover(self, settings: Settings) -> list[Path]:
        return _plain_memory(settings.cwd)

    def certain(self, path: Path) -> bool:
        return False

    def project(self, path: Path, settings: Settings) -> Path | None:
        # Until it has an index, nothing in it shows that a folder is Claude Code's.
        return moved_from(path, settings) or super().project(path, settings)

    def children(self, path: Path) -> list[Path]:
        if not os.path.isdir(path):
            return []
        if path == places.claude_dir() or (path.name == ".claude" and os.path.isdir(path / "projects")):
            return self._roots([path / name for name in ("projects", "agent-memory", "memory", "CLAUDE.md", "rules")])
        if path.name in projects.DOT_FOLDERS:
            inside = [place for place in self._places(path.parent) if place.is_relative_to(path)]
            return self._roots(inside) or [path / "memory"]
        return self._of_project(path)

    def is_project(self, path: Path) -> bool:
        """Whether an agent is started in this folder, and so loads the instruction files around it."""
        if not os.path.isdir(path) or path.name in projects.DOT_FOLDERS or path == places.claude_dir():
            return False
        return os.path.lexists(path / ".git") or bool(self._of_project(path))

    def _of_project(self, top: Path) -> list[Path]:
        """Empty for a folder of notes, which may well have a CLAUDE.md or a repository of its own."""
        if any(layout.certain(top) for layout in self._layouts):
            return []
        found = [place for part in projects.parts(top) for place in self._places(part)]
        kept_here = [place for place in found if place.is_relative_to(top)]
        has_memory = any(not Instructions().matches(place) for place in kept_here)
        # The repository's store serves every folder in it, and so makes a project of none.
        signs = kept_here if places.repository_of(top) else found
        is_code = _holds_code(top) and (signs or os.path.lexists(top / ".git"))
        if not (has_memory or is_code or _is_instructed_code(top)):
            # Its documents may be notes, but the store that an agent keeps for a checkout is memory all the same.
            stores = [place for place in found if place not in kept_here and os.path.lexists(top / ".git")]
            return [top, *self._roots(stores)] if stores else []
        return self._roots([*found, *_plain_memory(top), *filter(None, [named(top / INDEX)])]) or [own_folder(top)]

    def _places(self, project: Path) -> list[Path]:
        return [place for layout in self._layouts for place in layout.within(project)]

    def _roots(self, found: list[Path]) -> list[Path]:
        roots = []
        for place in filter(os.path.lexists, found):
            grouped = next(filter(None, (layout.children(place) for layout in self._layouts)), None)
            roots += grouped or ([] if place.name == "projects" else [place])
        return roots


def _holds_code(top: Path) -> bool:
    """A monorepo may have no build file at its top. A package with instructions of its own gives it away."""
    near = projects.near_top(top) if os.path.lexists(top / ".git") else ()
    instructed = (folder for folder, names in near if not set(FILES).isdisjoint(names))
    return projects.holds_code(top) or any(map(projects.holds_code, instructed))


def _is_instructed_code(folder: Path) -> bool:
    """A part of a repository, such as `apps`, that has instruction files and more source files than documents."""
    if places.project_repository_of(folder) in (None, folder):
        return False
    names = [name for _, inside in projects.near_top(folder) for name in inside]
    documents = [name for name in names if name.lower().endswith(SUFFIXES)]
    others = [name for name in documents if name not in FILES]
    return others != documents and sum(map(filenames.is_source, names)) > len(others)


def _plain_memory(project: Path) -> list[Path]:
    # A source package that happens to have this name is no memory.
    return [] if os.path.lexists(project / "memory" / "__init__.py") else [project / "memory"]
