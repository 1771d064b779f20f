"""Where pages and trimmed text go: beside the memory folder, because agents read that folder recursively."""

import os
from collections.abc import Container
from itertools import count
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.pages.walk import walk

FOLDER = ".archive"


def folder_of(root: Root) -> Path:
    # Beside a project's or the user's top folder lies ground that is not ours.
    inside = root.folder in (root.project, Path.home(), root.folder.parent) or os.path.lexists(root.folder / ".git")
    return (root.folder if inside else root.folder.parent) / FOLDER / root.folder.name


def pages_in(root: Root) -> list[str]:
    """The pages that left a root, without the text that was trimmed from those that stay."""
    folder = folder_of(root)
    files = walk(folder, []) if os.path.isdir(folder) else ()
    return sorted(file for file in files if file.lower().endswith(SUFFIXES) and ".trimmed-" not in file)


def possible_folders(root: Path) -> list[Path]:
    """Wherever `folder_of` may lead for a root at this path, be it a folder or a single file."""
    folders = [root] if os.path.isdir(root) else [root, root.parent]
    is_top = [folder for folder in folders if os.path.lexists(folder / ".git")]
    return [top / FOLDER / each.name for each in folders for top in ([each] if each in is_top else [each, each.parent])]


def folder_around(copy: Path) -> Path:
    """The archive folder that holds a copy."""
    return next(folder for folder in copy.parents if folder.parent.name == FOLDER)


def free_place(root: Root, page: Path, taken: Container[Path], tag: str = "") -> Path:
    """A name in the archive that no earlier copy has."""
    relative = page.relative_to(root.folder) if page.is_relative_to(root.folder) else Path(page.name)
    place = folder_of(root) / relative
    names = (f"{page.stem}{tag}{f'.{number}' if number > 1 else ''}{page.suffix}" for number in count(1))
    return next(path for path in map(place.with_name, names) if path not in taken and not os.path.lexists(path))
