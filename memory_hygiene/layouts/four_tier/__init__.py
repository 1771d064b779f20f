"""Four tiers: core.md, working.md, long-term.md and events.log, in one folder for each agent."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import Layout, Listing, names_in, subfolders
from memory_hygiene.layouts.four_tier import format, schedule
from memory_hygiene.pages.page import Page

_AGENTS = ("data", "agents")
# Asking for these is quicker than listing every folder that might be an agent's.
_SIGNS = ("working.md", "working.MD", "Working.md", "WORKING.md", "WORKING.MD")


class FourTier(Layout):
    name = "four-tier"
    loaded_whole = tiered = True
    stamps = archives = False
    usual = ("data/agents",)

    def discover(self, settings: Settings) -> list[Path]:
        return list(filter(self.matches, super().discover(settings)))

    def within(self, project: Path) -> list[Path]:
        return list(filter(self.matches, super().within(project)))

    def matches(self, path: Path) -> bool:
        # Other programs keep a data/agents too, so the name alone is not enough.
        if path.parts[-2:] == _AGENTS:
            return bool(self.children(path)) or not names_in(path)
        in_place = path.parts[-3:-1] == _AGENTS and not os.path.isfile(path)
        if not in_place and not any(os.path.lexists(path / name) for name in _SIGNS):
            return False
        tiers = format.files(path).keys()
        if in_place:
            return bool(tiers) or not names_in(path)
        return format.WORKING in tiers and len(tiers) > 1

    def children(self, path: Path) -> list[Path]:
        if path.name == "data":
            path /= "agents"
        return list(filter(self.matches, subfolders(path))) if path.name == "agents" else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        agents = self.home(path).parent
        if agents.parts[-2:] == _AGENTS:
            return agents.parent.parent
        return super().project(path, settings)

    def listing(self, path: Path) -> Listing:
        listing, log = super().listing(path), names_in(path).get(format.EVENTS)
        return replace(listing, pages=tuple(sorted([*listing.pages, log]))) if log else listing

    def type_of(self, page: Page) -> str:
        types = {format.CORE: "feedback", format.LONG_TERM: page.get("type").lower() or "reference"}
        return types.get(format.tier_of(page.path)) or super().type_of(page)

    def threshold(self, page: Page, kind: str, root: Root, settings: Settings) -> int | None:
        agent = page.path.parent.name
        if format.tier_of(page.path) == format.WORKING and schedule.is_scheduled(agent, root.project, settings):
            kind = "scheduled"
        return super().threshold(page, kind, root, settings)

    def overdue(self, page: Page, dated: date | None, settings: Settings) -> bool:
        return format.tier_of(page.path) == format.WORKING and schedule.is_overdue(page, dated, settings.as_of)

    def stamp_of(self, page: Page) -> date | None:
        if self.is_journal(page):
            return next(filter(None, (format.event(line).day for line in reversed(page.lines))), None)
        stamp = format.stamp(page.text)
        return stamp.day if stamp else None

    def is_journal(self, page: Page) -> bool:
        return format.tier_of(page.path) == format.EVENTS
