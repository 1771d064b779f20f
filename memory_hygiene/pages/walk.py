"""Lists the files that may be pages."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core.errors import cause

_NOT_MEMORY = {"node_modules", "__pycache__"}


def walk(top: Path, unlisted: list[tuple[Path, str]]) -> Iterator[str]:
    """Every file and link under a folder. Hidden names (`.archive` among them) and linked folders are passed over."""
    folders = [str(top)]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                items = [item for item in listing if item.name[0] != "." and item.name not in _NOT_MEMORY]
        except OSError as error:
            if folder == str(top):
                raise
            unlisted.append((Path(folder), cause(error)))
            continue
        for item in items:
            if item.is_dir(follow_symlinks=False):
                folders.append(item.path)
            else:
                yield item.path
