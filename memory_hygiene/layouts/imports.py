"""`@path` imports, which Claude Code and Gemini CLI load along with the file that names them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.text import filenames, markdown
from memory_hygiene.text.encoding import read_bytes

_HOPS, _GEMINI_HOPS = 4, 5
_IMPORT = r"@(?<![^\s*_\[]@)((?:(?!\]\()[^\s\\#*\0]|\\ ){1,1000})"  # a link's text counts too
_PROSE = (*SUFFIXES, ".mdx", ".txt", ".rst", ".adoc")
_BARE = ("README", "CONTRIBUTING")
ENDINGS = (*_PROSE, *map(str.lower, _BARE))  # of all files that an import can make a page
_MOST = 1000  # names in one file


class Imported(NamedTuple):
    files: list[Path]  # real paths
    passed_over: list[tuple[Path, str]]  # each with what it is; none of them was opened


def are_followed_in(file: Path) -> bool:
    """Claude Code reads AGENTS.md where there is no CLAUDE.md, or where that is a link to it."""
    if file.name.startswith(("CLAUDE.", "GEMINI.")) or is_claude_rule(file):
        return True
    claudes = file.with_name("CLAUDE.md")
    return file.stem == "AGENTS" and (not os.path.exists(claudes) or os.path.realpath(claudes) == str(file))


def is_claude_rule(file: Path) -> bool:
    return "/.claude/rules/" in file.as_posix() or file.is_relative_to(places.claude_dir() / "rules")


def follow(files: Iterable[Path]) -> Imported:
    """All that these files import, directly or not. No file leads out of its own checkout, or else its folder."""
    found, seen = Imported([], []), dict[Path, int]()
    for first in filter(are_followed_in, files):
        bounds = _bounds(first)
        waiting = [(Path(os.path.realpath(first)), _GEMINI_HOPS if first.stem == "GEMINI" else _HOPS)]
        for file, hops in waiting:
            if seen.get(file, 0) >= hops or not file.is_relative_to(bounds):
                continue
            seen[file] = hops
            for target in _named_in(file, bounds):
                if what := _objection(target, bounds):
                    found.passed_over.append((target, what))
                else:
                    found.files.append(target)
                    waiting.append((target, hops - 1))
    return Imported([*dict.fromkeys(found.files)], [*dict.fromkeys(found.passed_over)])


def _bounds(file: Path) -> Path:
    folder = Path(os.path.realpath(file.parent))
    if top := places.project_repository_of(folder):
        return top
    if file.is_relative_to(places.claude_dir()):
        return Path(os.path.realpath(places.claude_dir()))
    dot = next((each for each in (folder, *folder.parents) if each.name == ".claude"), None)
    return dot.parent if dot and dot.parent != Path.home() else folder


def _objection(target: Path, bounds: Path) -> str:
    if not target.is_relative_to(bounds) or ".git" in target.relative_to(bounds).parts:
        return "imported from outside the project"
    is_prose = target.suffix.lower() in _PROSE or target.name in _BARE
    if not is_prose or filenames.is_credentials(target.name) or target.name.startswith(("requirements", "CMakeLists")):
        return "imported, but no prose"
    return "vendored or built" if filenames.is_foreign(target.relative_to(bounds).as_posix()) else ""


def text_of(file: Path) -> str:
    """As the agents read it, which is always as UTF-8. Empty where it cannot be read, which its own root reports."""
    try:
        return read_bytes(file)[0].decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except Unreadable:
        return ""


def _named_in(file: Path, bounds: Path) -> Iterator[Path]:
    text = text_of(file)
    for found in [*re.finditer(_IMPORT, text)][:_MOST]:
        name = found[1].replace("\\ ", " ").rstrip(".,;:!?)")
        target = Path(os.path.realpath(file.parent / (os.path.expanduser(name) if name.startswith("~/") else name)))
        # Whether a file exists outside the bounds is not ours to find out.
        if os.path.isfile(target) if target.is_relative_to(bounds) else target.suffix.lower() in _PROSE:
            outline, at = markdown.parse(text), found.start()
            if outline.is_prose(at) and not outline.code_around(at):
                yield target
