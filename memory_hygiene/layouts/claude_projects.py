"""Which project a folder under Claude Code's `projects/` belongs to. The slug alone cannot be reversed."""

import json
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.repo import checkouts

SLUG_CHARS = 200  # a longer slug is cut here and given a hash
_LINE_BYTES = 1 << 16


def slug(project: Path | str) -> str:
    # The agent replaces UTF-16 units, so a character beyond the basic plane gives two dashes.
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", _spelled(project))


def _spelled(project: Path | str) -> str:
    # On Linux, two spellings of an accent are two folders, and the agent keeps them apart.
    return unicodedata.normalize("NFC", str(project)) if sys.platform == "darwin" else str(project)


def _slugs(project: Path) -> set[str]:
    return {slug(project), slug(unicodedata.normalize("NFC", str(project)))}


def name_for(project: Path) -> str:
    """The name of the project's folder under `projects/`. A long slug ends in a hash of the whole path."""
    if len(name := slug(project)) <= SLUG_CHARS:
        return name
    units, number = _spelled(project).encode("utf-16-le", "surrogatepass"), 0
    for low, high in zip(units[::2], units[1::2], strict=True):
        number = (number * 31 + (high << 8) + low) % 2**32
    number, digits = min(number, 2**32 - number), ""  # it is taken as signed, and loses its sign
    while number or not digits:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:SLUG_CHARS]}-{digits}"


def former(project: Path) -> list[Path]:
    """Where older versions kept a project's memory: by worktree, with `_` in the slug, or with another hash."""
    projects, found = places.claude_dir() / "projects", []
    for place in dict.fromkeys((project, checkouts.main_of(project))):
        for name in sorted({*_slugs(place), "_".join(map(slug, str(place).split("_")))}):
            if len(name) <= SLUG_CHARS:
                found.append(projects / name)
            else:  # the projects next to this one begin with the same characters
                alike = sorted(projects.glob(f"{name[:SLUG_CHARS]}*"))
                found += [folder for folder in alike if project_of(folder, place) == place]
    return [folder / "memory" for folder in found]


def names(folder: Path, project: Path) -> bool:
    """Whether the folder's name is the project's slug, in today's spelling or an older one."""
    have, want = slug(folder.name), slug(project)
    return have in _slugs(project) or (len(want) > SLUG_CHARS and have[:SLUG_CHARS] == want[:SLUG_CHARS])


def project_of(folder: Path, cwd: Path) -> Path | None:
    """The project's folder. It no longer exists if the transcripts name one that has moved or vanished."""
    recorded = None
    for place in recorded_projects(folder):
        if os.path.isdir(place):
            return place
        recorded = recorded or place

    def find(fits: Callable[[Path], bool]) -> Path | None:
        return next(filter(fits, (cwd, *cwd.parents)), None) or _search(Path(cwd.anchor), name, fits)

    name = slug(folder.name)
    if found := find(lambda place: name == name_for(place) or name in _slugs(place)) or recorded:
        return found
    # With the hash of an older version, the beginning is all that can be compared.
    return find(lambda place: names(folder, place)) if len(name) >= SLUG_CHARS else None


def recorded_projects(folder: Path) -> Iterator[Path]:
    """The project that each transcript beside the memory was held in, newest first."""
    try:
        transcripts = sorted(folder.glob("*.jsonl"), key=lambda file: -file.lstat().st_mtime)
    except OSError:
        return
    for transcript in filter(os.path.isfile, transcripts):
        with suppress(OSError):
            found = _places(transcript)
            if moved := found.get("relocatedCwd"):
                yield moved
            elif cwd := found.get("cwd"):
                # A conversation may start in a subfolder or a worktree of the project.
                named = next((place for place in (cwd, *cwd.parents) if names(folder, place)), None)
                yield named or places.checkout_or_folder(cwd)


def _places(transcript: Path) -> dict[str, Path]:
    with transcript.open("rb") as file:
        lines = list(islice(iter(lambda: file.readline(_LINE_BYTES), b""), 50))
        file.seek(max(file.tell(), os.fstat(file.fileno()).st_size - _LINE_BYTES))
        lines += file.read(_LINE_BYTES).splitlines()
    found: dict[str, Path] = {}
    for line in lines:
        if b'"relocatedCwd"' in line or ("cwd" not in found and b'"cwd"' in line):
            with suppress(ValueError, TypeError, AttributeError, RecursionError):
                record = json.loads(line)
                for key in {"relocatedCwd", "cwd"} - ({"cwd"} & found.keys()):
                    if os.path.isabs(value := record.get(key) or "") and "\0" not in value:
                        found[key] = Path(value)
    return found


def _search(place: Path, wanted: str, fits: Callable[[Path], bool]) -> Path | None:
    """Walks down from the top of the disk, entering only folders whose slug begins the wanted one."""
    if fits(place):
        return place
    if len(slug(place)) > SLUG_CHARS and os.path.lexists(place / ".git"):
        return None  # past the cut every folder would be entered
    with suppress(OSError):
        for name in sorted(os.listdir(place)):
            child = place / name
            leads_there = f"{wanted}-".startswith(f"{slug(child)}-"[:SLUG_CHARS]) and os.path.isdir(child)
            if leads_there and not child.is_symlink() and (found := _search(child, wanted, fits)):
                return found
    return None
