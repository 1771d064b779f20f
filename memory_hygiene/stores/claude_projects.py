"""Which project a folder under Claude Code's `projects/` belongs to. The slug alone cannot be reversed."""

from __future__ import annotations

import json
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memory_hygiene import places

_SLUG_CHARS = 200  # a longer slug is cut here and given a hash
_LINE_BYTES = 1 << 16


def slug(project: Path | str) -> str:
    # The agent replaces UTF-16 units, so a character beyond the basic plane gives two dashes.
    text = unicodedata.normalize("NFC", str(project))
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", text)


def folder_for(projects: Path, name: str) -> Path:
    """A slug's folder. The hash that ends a long one differs between versions, so it is looked for."""
    if len(name) <= _SLUG_CHARS:
        return projects / name
    return min(projects.glob(f"{name[:_SLUG_CHARS]}*"), default=projects / name[:_SLUG_CHARS])


def names(folder: Path, project: Path) -> bool:
    """Whether the folder's name is the project's slug, in today's spelling or an older one."""
    have, want = slug(folder.name), slug(project)
    return have == want or (len(want) > _SLUG_CHARS and have[:_SLUG_CHARS] == want[:_SLUG_CHARS])


def project_of(folder: Path, cwd: Path) -> Path | None:
    """The project's folder. It no longer exists if the transcripts name one that has moved or vanished."""
    recorded = None
    for place in recorded_projects(folder):
        if os.path.isdir(place):
            return place
        recorded = recorded or place
    nearby = next((place for place in (cwd, *cwd.parents) if names(folder, place)), None)
    return nearby or _search(Path(cwd.anchor), folder) or recorded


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
                yield named or places.repository_of(cwd) or cwd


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


def _search(place: Path, folder: Path) -> Path | None:
    """Walks down from the top of the disk, entering only folders whose slug begins the wanted one."""
    if names(folder, place):
        return place
    wanted = slug(folder.name)
    with suppress(OSError):
        for name in sorted(os.listdir(place)):
            child = place / name
            leads_there = f"{wanted}-".startswith(f"{slug(child)}-"[:_SLUG_CHARS]) and os.path.isdir(child)
            if leads_there and not child.is_symlink() and (found := _search(child, folder)):
                return found
    return None
