"""What an instruction file speaks for: a folder, some paths in it, or all of one agent's conversations."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts import claude_excludes, imports, loaded, nested, rule_scopes
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.layouts.instructions import RULES, Instructions
from memory_hygiene.pages.page import SUFFIXES, Page

_EVERYTHING = {"*", "**", "**/*", "**/**"}


class LoadedFile(NamedTuple):
    file: Path  # its real path
    place: Path  # the file or folder of rules that an agent looks for, and through which it comes to this file
    folder: Path | None  # None for the user's own


def globs_of(page: Page) -> frozenset[str]:
    """The paths that a rule is limited to. Empty for any other page."""
    place = rule_scopes.place_of(page.path) if page.front else ""
    found = frozenset(glob.removeprefix("./") for _, glob in rule_scopes.globs(page.text, place)) if place else ()
    return frozenset(found if _EVERYTHING.isdisjoint(found) else ())


def folder_of(place: Path) -> Path | None:
    """None for the user's own files, and for a document that is only imported."""
    if any(map(place.is_relative_to, loaded.users_places())):
        return None
    path = f"{place.as_posix()}/"
    home = next((each for each in (".claude/CLAUDE.md", *RULES) if f"/{each}/" in path), None)
    return Path(path.rpartition(f"/{home}/")[0] or "/") if home else place.parent if is_instructions(place) else None


def agent_of(place: Path) -> str:
    """The program that is known to read the place, as its layouts' names begin."""
    if place.name.startswith("CLAUDE.") or imports.is_claude_rule(place / "rule"):
        return "claude"
    return {"AGENTS": "codex", "GEMINI": "gemini"}.get(place.name.partition(".")[0], "")


def nearest_first(folder: Path | None) -> list[LoadedFile]:
    """The files of this folder, of those above it, and the user's own."""
    near = reversed([*_loaded(nested.above(folder).places, folder)]) if folder else ()
    return [*near, *_loaded(loaded.users_places(), folder or Path.home())]


def _loaded(found: Iterable[Path], working: Path) -> Iterator[LoadedFile]:
    for place in filter(os.path.exists, found):
        folder = folder_of(place)
        bounds = Path(os.path.realpath(places.checkout_or_folder(folder))) if folder else None
        with suppress(OSError, Unreadable):
            own = [file for file in Instructions().listing(place).pages if _may_be_read(file, place, bounds)]
            excluded = claude_excludes.among(own, working)
            own = [file for file in own if file not in excluded]
            for file in (*own, *imports.follow(own).files):
                yield LoadedFile(Path(os.path.realpath(file)), place, folder)


def _may_be_read(file: Path, place: Path, bounds: Path | None) -> bool:
    """A link that came with a clone is not followed out of it. Kilo Code keeps its memory among its rules."""
    real = Path(os.path.realpath(file))
    is_text = real.name == file.name or real.suffix.lower() in SUFFIXES
    return (
        is_text and (not bounds or real.is_relative_to(bounds)) and "memory-bank" not in file.relative_to(place).parts
    )
