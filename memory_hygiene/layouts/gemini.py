"""Gemini CLI: GEMINI.md, which is read like an instruction file, and a memory folder for each project."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import json5, projects
from memory_hygiene.layouts.base import Layout, Listing, memory_folders, named
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import read_bytes

_FILE = "GEMINI.md"


class Gemini(Layout):
    name = "gemini"
    loaded_whole = kept_by_hand = True
    stamps = False
    usual = (_FILE,)

    def discover(self, settings: Settings) -> list[Path]:
        every = [] if settings.project else self.children(gemini_dir()) or [gemini_dir() / "tmp"]
        return [*super().discover(settings), *every]

    def within(self, project: Path) -> list[Path]:
        every = memory_folders(gemini_dir() / "tmp")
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
        return None if path.parent == gemini_dir() else projects.owner(path)

    def listing(self, path: Path) -> Listing:
        """Skills there are drafts in Gemini's inbox, which nothing loads until a person has approved them."""
        listing = super().listing(path)
        drafts = {page for page in listing.pages if _is_folder(path) and page.is_relative_to(path / "skills")}
        pages = tuple(page for page in listing.pages if page not in drafts)
        return replace(listing, pages=pages, passed_over=((path / "skills", "Gemini's draft skills"),) * bool(drafts))

    def imports(self, page: Page) -> bool:
        return page.path.stem == "GEMINI"


def gemini_dir() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).absolute() / ".gemini"


def context_names(project: Path) -> list[str]:
    """What the setting `context.fileName` has Gemini read in place of GEMINI.md. Only markdown counts."""
    settings = map(json5.read, (project / ".gemini/settings.json", gemini_dir() / "settings.json"))
    given: object = next(filter(None, (json5.get(each, "context", "fileName") for each in settings)), [])
    names = (name for name in (given if isinstance(given, list) else [given]) if isinstance(name, str))
    return [name for name in names if name.endswith(".md") and name.isprintable() and "/" not in name]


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
