"""The fallback: any folder or file of markdown. A project's top, or an agent's dot folder, stands for its memory."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from memory_hygiene import places
from memory_hygiene.settings import Settings
from memory_hygiene.stores import projects
from memory_hygiene.stores.base import INDEX, Store, is_instructions, named
from memory_hygiene.stores.claude import own_folder

_DOT_FOLDERS = {".claude", ".serena", ".kilocode", ".roo", ".cursor", ".wrongstack"}


class Folder(Store):
    def __init__(self, layouts: Sequence[Store]) -> None:
        self._layouts = layouts

    def discover(self, settings: Settings) -> list[Path]:
        place = settings.cwd / "memory"
        # A source package that happens to have this name is no memory.
        return [] if os.path.lexists(place / "__init__.py") else [place]

    def certain(self, path: Path) -> bool:
        return False

    def children(self, path: Path) -> list[Path]:
        if not os.path.isdir(path):
            return []
        if path == places.claude_dir() or (path.name == ".claude" and os.path.isdir(path / "projects")):
            return self._roots([path / name for name in ("projects", "agent-memory", "memory", "CLAUDE.md", "rules")])
        if path.name in _DOT_FOLDERS:
            inside = [place for place in self._places(path.parent) if place.is_relative_to(path)]
            return self._roots(inside) or [path / "memory"]
        return self._of_project(path)

    def _of_project(self, top: Path) -> list[Path]:
        certain = any(store.certain(top) for store in self._layouts)
        code = projects.holds_code(top) and os.path.lexists(top / ".git")
        if not code and (certain or (named(top / INDEX) and not os.path.isdir(top / "memory"))):
            return []
        found = [place for part in projects.parts(top) for place in self._places(part)]
        if certain:
            found.append(top)
        elif os.path.isdir(top / "memory") and (code or found or os.path.lexists(top / ".git")):
            found.append(top / "memory")
        if code:
            found += filter(None, [named(top / INDEX)])
        # A folder of notes may have a CLAUDE.md of its own, and is still a folder of notes.
        elif all(map(is_instructions, found)):
            return []
        return self._roots(found) or [own_folder(top)]

    def _places(self, project: Path) -> list[Path]:
        return [place for store in self._layouts for place in store.within(project)]

    def _roots(self, found: list[Path]) -> list[Path]:
        roots = []
        for place in filter(os.path.lexists, found):
            grouped = next(filter(None, (store.children(place) for store in self._layouts)), None)
            roots += grouped or ([] if place.name == "projects" else [place])
        return roots
