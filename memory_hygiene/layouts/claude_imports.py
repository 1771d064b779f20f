"""The files that Claude Code loads because an instruction file imports them with `@path`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.pages import page as pages

_HOPS = 4
_IMPORT = r"(?i)(?<!\S)@((?:[^\s\\#\0]|\\ ){1,1000}?\.md)(?![\w/-])"


def imported(working: Path) -> set[Path]:
    """Real paths. An import that leads out of the project is listed, but not opened."""
    top = places.checkout_or_folder(working)
    folders = [folder for folder in (working, *working.parents) if folder.is_relative_to(top)]
    files = [file for folder in folders for file in _instructions(folder, top)] + [places.claude_dir() / "CLAUDE.md"]
    found: set[Path] = set()
    for _ in range(_HOPS):
        named = {target for file in files for target in _imports(file)} - found
        files = [file for file in named if file.is_relative_to(top)]
        found |= named
    return found


def _instructions(folder: Path, top: Path) -> list[Path]:
    def inside(file: Path) -> bool:
        return os.path.exists(file) and Path(os.path.realpath(file)).is_relative_to(top)

    own = [file for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md") if inside(file := folder / name)]
    rules = (folder / ".claude/rules").rglob("*.md") if inside(folder / ".claude/rules") else ()
    # A rule with `paths` is loaded only along with those files.
    always = (file for file in rules if inside(file) and not _is_conditional(pages.read(file)))
    return [*(own or filter(inside, [folder / "AGENTS.md"])), *always]


def _is_conditional(rule: pages.Page) -> bool:
    return bool(re.search(r"(?m)^paths:", rule.text[: rule.body_start]))


def _imports(file: Path) -> Iterator[Path]:
    page = pages.read(file)
    if found := list(re.finditer(_IMPORT, page.text)):
        outline = page.outline
        for each in found:
            if outline.is_prose(at := each.start()) and outline.plain[at] == "@":
                yield Path(os.path.realpath(file.parent / os.path.expanduser(each[1].replace("\\ ", " "))))
