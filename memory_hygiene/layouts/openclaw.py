"""OpenClaw's workspace: a curated MEMORY.md, beside a `memory` folder with one journal a day."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path

from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import openclaw_settings
from memory_hygiene.layouts.base import INDEX, Layout, Listing, LoadLimit, named, subfolders
from memory_hygiene.pages.page import Page
from memory_hygiene.text import dates

_DAILY = r"(?i)\d{4}([-_.]?)[01]\d\1[0-3]\d(?!\d).*\.md"
_PERSONA = ("SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md")  # loaded too, but neither memory nor rules


class OpenClaw(Layout):
    name = "openclaw"
    stamps = False

    def discover(self, settings: Settings) -> list[Path]:
        workspaces = openclaw_settings.workspaces()
        own = _memory_in(workspaces) or [openclaw_settings.default_workspace() / "memory"]
        return [*super().discover(settings), *own, *filter(None, (named(each / "AGENTS.md") for each in workspaces))]

    def within(self, project: Path) -> list[Path]:
        place = project / "memory" if os.path.lexists(project / "memory") else named(project / INDEX)
        return [place] if place and self.matches(place) else []

    def matches(self, path: Path) -> bool:
        if path.name.lower() == INDEX.lower():
            path = path.parent / "memory"
        if path.name != "memory" or path.parent.name == ".claude" or named(path / INDEX):
            return False
        workspace = path.parent
        if openclaw_settings.is_state(workspace.parent) or named(workspace / "SOUL.md"):
            return True
        if workspace in openclaw_settings.workspaces():
            return True
        try:
            return bool(named(workspace / INDEX)) and any(re.fullmatch(_DAILY, name) for name in os.listdir(path))
        except OSError:
            return False

    def children(self, path: Path) -> list[Path]:
        inside = subfolders(path) if openclaw_settings.is_state(path) else []
        return _memory_in(folder for folder in inside if folder.name.startswith("workspace"))

    def listing(self, path: Path) -> Listing:
        listing = super().listing(path)
        if not self.matches(path):
            return listing
        persona = tuple((file, "OpenClaw's persona") for name in _PERSONA if (file := named(path.parent / name)))
        return replace(
            listing, index=named(path.parent / INDEX) if path.is_dir() else listing.index, passed_over=persona
        )

    def is_journal(self, page: Page) -> bool:
        return re.fullmatch(_DAILY, page.path.name) is not None

    def stamp_of(self, page: Page) -> date | None:
        digits = re.sub(r"\D", "", page.path.name)[:8]
        return dates.parse_or_none(digits) if self.is_journal(page) else None

    def load_limit(self, page: Page) -> LoadLimit | None:
        curated = page.path.name.lower() == INDEX.lower()
        return openclaw_settings.limit(page.path.parent) if curated else None


def _memory_in(workspaces: Iterable[Path]) -> list[Path]:
    return [place for folder in workspaces if (place := named(folder / "memory") or named(folder / INDEX))]
