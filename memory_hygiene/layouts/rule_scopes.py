"""The frontmatter by which a rule is loaded only along with certain files.

It is read line by line, as the programs forgive much that YAML does not, such as `globs: *.ts`.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from memory_hygiene.layouts import imports

_KEYS = {
    ".claude/rules": "paths",
    ".clinerules": "paths",
    ".cline/rules": "paths",
    ".cursor/rules": "globs",
    ".windsurf/rules": "globs",
    ".github/instructions": "applyTo",
}
_FRONT = r"(?s)\A\s*---[ \t]*\n(.*?)(?m:^---)"
_GLOB = r"""(?:\{[^{}\n]{0,300}\}|\[[^\[\]\s,"']{1,40}\]|[^,"'\[\]\n])+"""


class Home(NamedTuple):
    folder: Path  # that the globs start from
    place: str  # such as ".claude/rules"


def home_of(rule: PurePath) -> Home | None:
    """None for a file that is in no folder of rules that can be scoped."""
    path = rule.as_posix()
    return next((Home(Path(path.rpartition(f"/{each}/")[0]), each) for each in _KEYS if f"/{each}/" in path), None)


def place_of(rule: Path) -> str:
    """As `Home.place`, also for the user's own Claude Code rules, wherever they are kept. Empty for any other file."""
    home = home_of(rule)
    return home.place if home else ".claude/rules" * imports.is_claude_rule(rule)


def globs(text: str, place: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. A rule that always applies has none."""
    front = re.match(_FRONT, text)
    if not front or _always_applies(front[1], place):
        return
    if not (field := re.search(rf"(?m)^{_KEYS[place]}[ \t]*:(.*(?:\n(?:[ \t#-].*|(?=\n)))*)", front[1])):
        return
    for line in re.finditer(r"(?m)^[ \t]*(?:- +)?(?:\[(?![^\]\n]*\][^\s,]))?(.*)", field[1]):
        value = re.sub(r"(?:^|\s)#.*", "", line[1])
        for found in re.finditer(_GLOB, value):
            if (glob := found[0].strip()) and glob not in ("null", "~", "|", ">", ">-", "|-"):
                yield front.start(1) + field.start(1) + line.start(1) + found.start() + found[0].index(glob), glob


def is_unscoped(text: str, place: str) -> bool:
    """Whether the rule is loaded in every conversation."""
    found = [glob for _, glob in globs(text, place)]
    if _KEYS[place] == "paths":
        return all(glob in ("**", "**/**") for glob in found)
    front = re.match(_FRONT, text)
    if _KEYS[place] == "applyTo":
        return any(glob in ("**", "**/*") for glob in found)
    return _always_applies(front[1], place) if front else place == ".windsurf/rules"


def _always_applies(front: str, place: str) -> bool:
    always = r"""(?m)^(?:alwaysApply: *["']?true|trigger: *["']?always_on)"""
    return _KEYS[place] == "globs" and bool(re.search(always, front))
