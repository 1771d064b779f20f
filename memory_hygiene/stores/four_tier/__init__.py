"""Four tiers: core.md, working.md, long-term.md and events.log, in one folder for each agent."""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

from memory_hygiene.pages.page import Page
from memory_hygiene.settings import Settings
from memory_hygiene.stores.base import Listing, Store, subfolders

_FILES = ("core.md", "working.md", "long-term.md", "events.log", "core.MD", "working.MD", "CORE.md", "WORKING.md")


class FourTier(Store):
    name = "four-tier"
    stamps = archives = False
    usual = ("data/agents",)

    def matches(self, path: Path) -> bool:
        if "agents" in (path.name, path.parent.name) and "data" in path.parts[-3:-1] and not os.path.isfile(path):
            return True
        if not any(os.path.lexists(path / name) for name in _FILES):
            return False
        from memory_hygiene.stores.four_tier import format

        return len(format.files(path)) > 1

    def children(self, path: Path) -> list[Path]:
        if path.name == "data":
            path /= "agents"
        return list(filter(self.matches, subfolders(path))) if path.name == "agents" else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        agents = self.home(path).parent
        if agents.parts[-2:] == ("data", "agents"):
            return agents.parent.parent
        return super().project(path, settings)

    def listing(self, path: Path) -> Listing:
        from memory_hygiene.stores.four_tier import format

        listing, log = super().listing(path), format.files(path).get(format.EVENTS)
        return replace(listing, pages=tuple(sorted([*listing.pages, log]))) if log else listing

    def type_of(self, page: Page) -> str:
        return "feedback" if page.path.name.lower() == "core.md" else super().type_of(page)

    def stamp_of(self, page: Page) -> date | None:
        from memory_hygiene.stores.four_tier import format

        if self.is_journal(page):
            return next(filter(None, (format.event(line).day for line in reversed(page.lines))), None)
        stamp = format.stamp(page.text)
        return stamp.day if stamp else None

    def is_journal(self, page: Page) -> bool:
        return page.path.name.lower() == "events.log"
