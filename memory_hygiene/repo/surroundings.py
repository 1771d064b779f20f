"""All that a check may ask besides its pages. It is what the memo of `core.memo` watches."""

import os
from datetime import date
from pathlib import Path

from memory_hygiene.core.memo import Source
from memory_hygiene.repo.repository import Repository


class Surroundings(Source):
    changes = "at any time"

    def __init__(self, repo: Repository | None, today: date) -> None:
        self.repo, self._today = repo, today

    def state(self) -> str:
        return self.repo.fingerprint if self.repo else ""

    def has_passed(self, day: date) -> bool:
        return day < self._today

    def exists(self, path: Path, within: Path) -> bool | None:
        """None for a path that leads out of `within`: memory is no reason to look there."""
        if "\0" in str(path) or not Path(os.path.realpath(path)).is_relative_to(within):
            return None
        return os.path.exists(path)
