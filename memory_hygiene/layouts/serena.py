"""Serena's memories: plain pages that the agent lists by name and that link as `mem:NAME`."""

import os
from pathlib import Path

from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import Layout, named


class Serena(Layout):
    name = "serena"
    link_styles = ("wiki", "mem")
    stamps = False
    usual = (".serena/memories",)

    def discover(self, settings: Settings) -> list[Path]:
        return [*super().discover(settings), *filter(None, [named(_own_memories())])]

    def matches(self, path: Path) -> bool:
        return path.parts[-2:] == (".serena", "memories") or path == _own_memories()

    def project(self, path: Path, settings: Settings) -> Path | None:
        return None if path.is_relative_to(_own_memories()) else projects.owner(self.home(path))


def _own_memories() -> Path:
    """Those that serve every project."""
    return Path(os.environ.get("SERENA_HOME", "").strip() or "~/.serena").expanduser().absolute() / "memories"
