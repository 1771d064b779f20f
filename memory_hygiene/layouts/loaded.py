"""All the instruction files that a project's agents load."""

import os
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts import codex_settings, gemini, imports, nested, projects
from memory_hygiene.layouts.instructions import Instructions, own_files
from memory_hygiene.text import filenames


def around(top: Path, folder: Path) -> nested.Found:
    """All below the project's top, and all that a conversation begun in the folder loads from above."""
    found = nested.above(folder)
    is_worked_in = places.project_repository_of(top) or projects.holds_code(top)
    if top == Path.home() or not (is_worked_in or any(each.parent == top for each in found.places)):
        return found
    below = nested.below(top, [*codex_settings.fallback_names(top), *gemini.context_names(top)])
    return nested.Found([*dict.fromkeys(found.places + below.places)], found.passed_over + below.passed_over)


def users_places() -> list[Path]:
    """Those that are loaded in every project."""
    return [*own_files(), gemini.gemini_dir() / "GEMINI.md"]


def with_imports(top: Path) -> set[Path]:
    """Real paths."""
    files = files_in(around(top, top).places)
    return {Path(os.path.realpath(file)) for file in (*files, *imports.follow(files).files)}


def top_for(file: Path) -> Path | None:
    """Where to look for instructions that load a document. None for a page of memory."""
    if not os.path.isfile(file) or filenames.folders_in_memory(file) is not None:
        return None
    instructed = (folder for folder in file.parents if any(os.path.lexists(folder / name) for name in nested.FILES))
    return places.repository_of(file) or next(instructed, None)


def files_in(found: Iterable[Path]) -> list[Path]:
    """Of these files and folders of rules. None behind a link that leads out of its checkout."""
    files: list[Path] = []
    for place in filter(os.path.exists, found):
        bounds = os.path.realpath(places.project_repository_of(place.parent) or place.anchor)
        if _leads_into(place, bounds):
            try:
                listed = Instructions().listing(place).pages
            except (OSError, Unreadable):
                continue
            files += (file for file in listed if not os.path.islink(file) or _leads_into(file, bounds))
    return files


def _leads_into(path: Path, folder: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(folder)
