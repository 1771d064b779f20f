"""Questions put to the disk, kept with their answers so that a cached result can be seen to still hold."""

from __future__ import annotations

import os
from pathlib import Path

from memory_hygiene.core.disk import version_of


class Probes:
    def __init__(self, marks: dict[str, bool | str] | None = None) -> None:
        self.marks = marks or {}

    def exists(self, path: Path, within: Path) -> bool | None:
        """None for a path that leads out of `within`: memory is no reason to look there."""
        if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(within):
            return None
        return bool(self.marks.setdefault(str(path), os.path.exists(path)))

    def watch(self, path: Path) -> None:
        """The result rests on this file's content."""
        self.marks[str(path)] = version_of(str(path))

    def hold(self) -> bool:
        checks = self.marks.items()
        return all(mark == (os.path.exists if isinstance(mark, bool) else version_of)(path) for path, mark in checks)
