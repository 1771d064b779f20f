"""The instruction files of a project's subfolders, and of the folders above it."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import INSTRUCTION_STEMS, named
from memory_hygiene.layouts.instructions import MODE_RULES, RULES
from memory_hygiene.repo import checkouts
from memory_hygiene.repo.git import GitError, start
from memory_hygiene.text import filenames
from memory_hygiene.text.encoding import read_bytes

FILES = tuple(f"{stem}.md" for stem in INSTRUCTION_STEMS)
CLAUDES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules")
_PLACES = (*FILES, ".claude/CLAUDE.md", *RULES)
_VENDORED = r"(?i)(?:^|/)(?:vendored|vendors|_vendor|3rd[-_]?party|third-?party|bower_components)/"
_SAMPLE = (
    r"(?i)(?:^|/)(?:[^/]*fixtures?_*|test[-_]?(?:data|cases|projects|repos)|__snapshots__|golden|\w*templates?"
    r"|(?:tests?|__tests__|spec)/(?:[^/]+/)?(?:data|resources|samples?|examples?|cases|snapshots))/"
)
_UNCHECKED = {
    r"\.claude/agent-memory(?:-local)?/\w[^/]*(?=/)|\.(?:claude/memory|serena/memories)(?=/)": "a subfolder's memory",
    r"\.(?:kiro/steering|(?:continue|amazonq|augment|trae|agents?)/rules)(?=/)"
    r"|(?:\.junie/guidelines|AGENT|QWEN|WARP|CRUSH)\.md$": "another program's instructions",
}
_HINTS = ("CLAUDE", "AGENT", "GEMINI", "QWEN", "WARP", "CRUSH", "rules", "instructions", "memor", ".kiro", ".junie")
_WALKED = 2000  # folders of a project without git
_GLANCE = 60  # folders of a tree that is not searched, to see whether it is worth naming
_MOST_GLANCED = 30


class Found(NamedTuple):
    places: list[Path]  # files, and folders of rules
    passed_over: list[tuple[Path, str]]  # each with what it is


def below(top: Path, more_names: Collection[str] = ()) -> Found:
    """In the folder and all below it. `more_names` are files that a program was set up to read as well."""
    names, unsearched = _listed(top, more_names) or _walked(top)
    spelled = (re.escape(name).replace(r"\.md", r"\.(?:md|MD)") for name in (*_PLACES, *more_names))
    # The first match is the outermost, so a folder of rules stands for the files in it.
    pattern, found = re.compile(rf"(?:^|/)({'|'.join(spelled)}|{MODE_RULES})(?=/|$)"), Found([], [])
    hint = re.compile("|".join(map(re.escape, (*_HINTS, *more_names))))
    names = [*filter(hint.search, names)]
    for folder, place in _split(pattern, names):
        if os.path.lexists(path := top / folder / place) and not (place.endswith(".md") and os.path.isdir(path)):
            if what := _foreign(folder):
                found.passed_over.append((path, what))
            else:
                found.places.append(path)
    for spelling, what in _UNCHECKED.items():
        paths = (top / folder / place for folder, place in _split(re.compile(rf"(?:^|/)({spelling})"), names))
        found.passed_over.extend((path, what) for path in paths if os.path.lexists(path) and not os.path.islink(path))
    holding = ((top / name, what) for name, what in unsearched[:_MOST_GLANCED] if _seems_to_hold_one(top / name))
    found.passed_over.extend(holding)
    return found


def above(folder: Path) -> Found:
    """In the folder and all above it. Only Claude Code looks past the top of a repository."""
    top, found = places.repository_of(folder), Found([], [])
    main = checkouts.main_of(folder)
    for each in reversed((folder, *folder.parents)):
        is_past = top is not None and not each.is_relative_to(top)
        # A worktree may lie in its main checkout, and has its own copy of these.
        if is_past and main != top and each.is_relative_to(main):
            continue
        for name in _PLACES if each == folder or (top and not is_past) else (*FILES, *CLAUDES[1::2]):
            if (path := named(each / name)) and not path.is_relative_to(places.claude_dir()):
                if is_past and name not in CLAUDES:
                    found.passed_over.append((path, "above the repository"))
                else:
                    found.places.append(path)
    return found


def _split(pattern: re.Pattern[str], names: list[str]) -> list[tuple[str, str]]:
    """Each folder, with the place in it that the pattern finds."""
    return sorted({(each.string[: each.start(1)], each[1]) for each in map(pattern.search, names) if each})


def _foreign(folder: str) -> str:
    if filenames.is_foreign(folder) or re.search(_VENDORED, folder):
        return "vendored or built"
    if re.search(_SAMPLE, folder):
        return "a fixture or template"
    is_hidden = any(name.startswith(".") and name != ".github" for name in folder.split("/"))
    return "in a tool's own folder" if is_hidden else ""


def _listed(top: Path, more_names: Collection[str]) -> tuple[list[str], list[tuple[str, str]]] | None:
    """The files that git knows or would add, and the trees that it leaves out. None where it lists nothing."""
    if not places.repository_of(top):
        return None
    # People keep their own instructions out of git, and the agent loads them all the same.
    own = [f"--exclude=!{name}" for name in (*FILES, *more_names)]
    asked = ("ls-files", "-z", "--others", "--exclude-standard")
    try:
        with start(top, *asked, "--cached", *own) as kept, start(top, *asked, "--ignored", "--directory") as left:
            names, ignored = (os.fsdecode(each.communicate()[0]).split("\0")[:-1] for each in (kept, left))
    except GitError:
        return None
    if not names:
        return None
    unsearched = [(name, "another checkout") for name in names if name.endswith("/")]
    with suppress(Unreadable):
        listed = re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", os.fsdecode(read_bytes(top / ".gitmodules")[0]))
        unsearched += [(name, "a submodule") for name in listed if name in names]
    for name in ignored:
        inside = (each for each in _PLACES if f"/{each}".startswith(f"/{name.rstrip('/').rpartition('/')[2]}/"))
        names += [name, *(f"{name}{each.partition('/')[2]}" for each in inside)]
    trees = (name for name in ignored if name.endswith("/") and not name.endswith("__pycache__/"))
    return names, unsearched + [(name, "ignored by git") for name in sorted(trees, key=lambda name: name.count("/"))]


def _walked(top: Path) -> tuple[list[str], list[tuple[str, str]]]:
    names, unsearched, waiting = list[str](), list[tuple[str, str]](), deque([""])
    for _ in range(_WALKED):
        if not waiting:
            break
        folder = waiting.popleft()
        inside = projects.items_in(top / folder)
        if what := "another checkout" if folder and ".git" in inside else _foreign(folder):
            unsearched.append((folder, what))
            continue
        names += [folder + name for name in (*inside, *_PLACES) if name.partition("/")[0] in inside]
        waiting += (f"{folder}{name}/" for name in filter(inside.get, inside) if name != ".git")
    return names, unsearched + [(folder, f"past the first {_WALKED:,} folders") for folder in waiting]


def _seems_to_hold_one(tree: Path) -> bool:
    """A whole search of `node_modules` would take longer than the scan."""
    return not os.path.islink(tree) and any(name in FILES for name in _first_names(tree))


def _first_names(tree: Path) -> Iterator[str]:
    waiting = deque([tree])
    for _ in range(_GLANCE):
        if waiting:
            inside = projects.items_in(folder := waiting.popleft())
            yield from inside
            waiting += (folder / name for name in [*filter(inside.get, inside)][:_GLANCE] if name != ".git")
