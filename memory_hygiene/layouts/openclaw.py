"""OpenClaw's workspace: a curated MEMORY.md, beside a `memory` folder with one journal a day."""

import os
import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import INDEX, Layout, Listing, LoadLimit, named, subfolders
from memory_hygiene.pages.page import Page
from memory_hygiene.text import dates

_DAILY = r"(?i)\d{4}([-_.]?)[01]\d\1[0-3]\d(?!\d).*\.md"


class OpenClaw(Layout):
    name = "openclaw"
    stamps = False

    def discover(self, settings: Settings) -> list[Path]:
        own = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser().absolute()
        return [*super().discover(settings), *(_workspaces(own) or [own / "workspace" / "memory"])]

    def within(self, project: Path) -> list[Path]:
        place = project / "memory" if os.path.lexists(project / "memory") else named(project / INDEX)
        return [place] if place and self.matches(place) else []

    def matches(self, path: Path) -> bool:
        if path.name.lower() == INDEX.lower():
            path = path.parent / "memory"
        if path.name != "memory" or path.parent.name == ".claude" or named(path / INDEX):
            return False
        workspace = path.parent
        if workspace.parent.name == ".openclaw" or named(workspace / "SOUL.md"):
            return True
        try:
            return bool(named(workspace / INDEX)) and any(re.fullmatch(_DAILY, name) for name in os.listdir(path))
        except OSError:
            return False

    def children(self, path: Path) -> list[Path]:
        return _workspaces(path) if path.name == ".openclaw" else []

    def listing(self, path: Path) -> Listing:
        listing = super().listing(path)
        return replace(listing, index=named(path.parent / INDEX)) if self.matches(path) and path.is_dir() else listing

    def is_journal(self, page: Page) -> bool:
        return re.fullmatch(_DAILY, page.path.name) is not None

    def stamp_of(self, page: Page) -> date | None:
        digits = re.sub(r"\D", "", page.path.name)[:8]
        return dates.parse_or_none(digits) if self.is_journal(page) else None

    def load_limit(self, page: Page) -> LoadLimit | None:
        curated = page.path.name.lower() == INDEX.lower()
        return LoadLimit(20_000, "characters", "OpenClaw leaves out part of it") if curated else None


def _workspaces(state: Path) -> list[Path]:
    folders = (folder for folder in subfolders(state) if folder.name.startswith("workspace"))
    return [place for folder in folders if (place := named(folder / "memory") or named(folder / INDEX))]
