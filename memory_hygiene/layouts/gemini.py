"""Gemini CLI: GEMINI.md, which is read like an instruction file, and a memory folder for each project."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import Layout, memory_folders, named
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import read_bytes

_FILE = "GEMINI.md"


class Gemini(Layout):
    name = "gemini"
    loaded_whole = kept_by_hand = True
    stamps = False
    usual = (_FILE,)

    def discover(self, settings: Settings) -> list[Path]:
        every = [] if settings.project else self.children(_gemini_dir()) or [_gemini_dir() / "tmp"]
        return [*super().discover(settings), *every]

    def within(self, project: Path) -> list[Path]:
        every = memory_folders(_gemini_dir() / "tmp")
        return super().within(project) + [folder for folder in every if _project_of(folder.parent, project) == project]

    def matches(self, path: Path) -> bool:
        if path.parts[-2:] == (".gemini", "tmp"):
            return not os.path.lexists(path)
        return path.name in (_FILE, "GEMINI.MD") or _is_folder(path)

    def children(self, path: Path) -> list[Path]:
        if path.parts[-2:] == (".gemini", "tmp"):
            return memory_folders(path) or [path / "memory"] * os.path.isdir(path)
        if path.name != ".gemini":
            return []
        return [*filter(None, [named(path / _FILE)]), *self.children(path / "tmp")]

    def project(self, path: Path, settings: Settings) -> Path | None:
        if folder := next(filter(_is_folder, (path, *path.parents)), None):
            return _project_of(folder.parent, projects.working(settings))
        return None if path.parent == _gemini_dir() else projects.owner(path)

    def imports(self, page: Page) -> bool:
        return page.path.stem == "GEMINI"


def _gemini_dir() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).absolute() / ".gemini"


def _is_folder(path: Path) -> bool:
    return path.name == "memory" and (".gemini", "tmp") in (path.parts[-4:-2], path.parts[-3:-1])


def _project_of(folder: Path, likely: Path) -> Path | None:
    """The folder is named by a short name that Gemini records, or in older versions by the hash of the path."""
    if folder.name == hashlib.sha256(os.fsencode(likely)).hexdigest():
        return likely
    return next((Path(place) for place in _recorded(folder) if os.path.isabs(place) and "\0" not in place), None)


def _recorded(folder: Path) -> Iterator[str]:
    with suppress(Unreadable):
        yield os.fsdecode(read_bytes(folder / ".project_root")[0]).strip()
    with suppress(Unreadable, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        registry = json.loads(read_bytes(folder.parent.parent / "projects.json")[0])
        yield from (place for place, name in registry["projects"].items() if name == folder.name)
