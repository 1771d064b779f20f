"""Projects on disk: the one being worked in, and the parts of a monorepo that keep memory of their own."""

import os
from collections import deque
from collections.abc import Container, Iterator
from itertools import islice, takewhile
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.settings import Settings
from memory_hygiene.repo import checkouts

DOT_FOLDERS = {".claude", ".serena", ".kilocode", ".roo", ".cursor", ".wrongstack"}
_AGENT_FOLDERS = {*DOT_FOLDERS, "memory-bank"}
# What lies in these is someone else's memory, or a sample of memory.
_FOREIGN = {
    "node_modules", "vendor", "third_party", "venv", "dist", "build", "target",
    "test", "tests", "testdata", "fixtures", "example", "examples", "template", "templates",
}  # fmt: skip
_MANIFESTS = {
    "package.json", "pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml", "go.mod", "pom.xml", "Gemfile",
    "build.gradle", "build.gradle.kts", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift", "CMakeLists.txt",
    "Makefile", "src",
}  # fmt: skip
_DEPTH = 2
_FOLDERS = 500


def working(settings: Settings) -> Path:
    return settings.project or places.checkout_or_folder(settings.cwd)


def started_in(settings: Settings) -> Path:
    """The folder that an agent would be started in, which may lie below the project's top."""
    return settings.project or settings.cwd


def up_to_top(path: Path) -> Iterator[Path]:
    """A path and the folders above it, within its worktree: that may lie in the main checkout's `.claude`."""
    for folder in (path, *path.parents):
        if folder != path and os.path.isfile(folder / ".git") and checkouts.main_of(folder) != folder:
            return
        yield folder


def holds_code(folder: Path) -> bool:
    try:
        names = os.listdir(folder)
    except OSError:
        return False
    return any(name in _MANIFESTS or name.endswith((".sln", ".csproj", ".xcodeproj")) for name in names)


def parts(top: Path) -> list[Path]:
    """The folder itself, and in a repository the folders just below it that an agent has worked from."""
    if top == Path.home() or not os.path.lexists(top / ".git"):
        return [top]
    return [top, *(folder for folder, names in near_top(top) if folder != top and _AGENT_FOLDERS.intersection(names))]


def near_top(top: Path, dot_folders: Container[str] = ()) -> Iterator[tuple[Path, list[str]]]:
    """The project's own folders, a few levels down, each with the names in it. Links are not followed."""
    waiting = deque([(top, 0)])
    for _ in range(_FOLDERS):
        if not waiting:
            return
        folder, depth = waiting.popleft()
        inside = items_in(folder)
        if depth and ".git" in inside:
            continue
        yield folder, list(inside)
        for name in filter(inside.get, inside) if depth < _DEPTH else ():
            if name in dot_folders or (name[0] != "." and name not in _FOREIGN):
                waiting.append((folder / name, depth + 1))


def items_in(folder: Path) -> dict[str, bool]:
    """Each name, and whether it is a folder and no link. Empty for anything that cannot be listed."""
    try:
        with os.scandir(folder) as items:
            return dict(sorted((item.name, item.is_dir(follow_symlinks=False)) for item in items))
    except OSError:
        return {}


def owner(path: Path) -> Path | None:
    """The project of an agent's file: the folder around its dot folder, or its package. The home folder is none."""
    inside = takewhile(lambda folder: not os.path.lexists(folder / ".git"), islice(up_to_top(path), 4))
    near = (folder for folder in inside if folder.name.startswith(".") and folder.name != ".git")
    folder = next(near, path).parent
    repository = places.repository_of(folder)
    if folder == Path.home() or path.is_relative_to(places.claude_dir()):
        return None
    if repository is None or repository == Path.home():
        return folder
    around = takewhile(lambda each: each != repository, (folder, *folder.parents))
    return folder if folder != path.parent else next(filter(holds_code, around), repository)
