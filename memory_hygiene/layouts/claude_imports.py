"""Whether Claude Code loads a root: as its memory folder, or because an instruction file imports it with `@path`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.model import Root
from memory_hygiene.layouts import FALLBACK, claude_settings
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claude import ClaudeAuto
from memory_hygiene.pages import page as pages

_HOPS = 4
_IMPORT = r"(?i)(?<!\S)@((?:[^\s\\#\0]|\\ ){1,1000}?\.md)(?![\w/-])"


def is_claudes(root: Root, working: Path) -> bool:
    """Any folder with an index is read by Claude Code's rules, but it may well be another agent's."""
    if root.layout not in (ClaudeAuto.name, FALLBACK.name):
        return False
    own = (claude_settings.own_folder(working), working / ".claude/memory", *claude_settings.moved(working))
    return ClaudeAuto().certain(root.path) or str(root.path) in map(os.path.realpath, own)


def is_loaded(root: Root, working: Path) -> bool:
    folder = claude_settings.loaded(working).folder
    if folder and str(root.path) == os.path.realpath(folder):
        return True
    return Path(os.path.realpath(root.index or root.path / INDEX)) in _imported(working)


def _imported(working: Path) -> set[Path]:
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
    outline = page.outline
    for found in re.finditer(_IMPORT, page.text):
        if outline.is_prose(at := found.start()) and outline.plain[at] == "@":
            yield Path(os.path.realpath(file.parent / os.path.expanduser(found[1].replace("\\ ", " "))))
