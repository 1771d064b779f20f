"""Serena's memories: plain pages that the agent lists by name and that link as `mem:NAME`."""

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
        return [*super().discover(settings), *filter(None, [named(Path.home() / self.usual[0])])]

    def matches(self, path: Path) -> bool:
        return path.parts[-2:] == (".serena", "memories")

    def project(self, path: Path, settings: Settings) -> Path | None:
        return projects.owner(self.home(path))
