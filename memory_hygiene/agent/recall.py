"""Matching pages within one scope, checked as they are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_hygiene.agent import search
from memory_hygiene.agent.successors import Successors
from memory_hygiene.agent.view import View, existing
from memory_hygiene.cache import Cache
from memory_hygiene.errors import HygieneError
from memory_hygiene.model import Entry, Finding, Root
from memory_hygiene.pages.page import Page
from memory_hygiene.settings import Settings
from memory_hygiene.state import reads
from memory_hygiene.stores.claim_pages_text import ClaimPage

LIMIT = 5


@dataclass(frozen=True)
class Match:
    entry: Entry
    text: str
    about: dict[str, str]  # class, source and trigger, where the page records them
    findings: tuple[Finding, ...]


def recall(query: str, roots: Sequence[Root], settings: Settings, limit: int = LIMIT) -> list[Match]:
    if not search.words(query) or limit < 1:
        raise HygieneError("the limit must be at least 1" if limit < 1 else "the query has no words to look for")
    settings = replace(settings, all=True, offline=True)
    with Cache() as cache:
        views = [View.of(root, settings, cache) for root in existing(roots)]
        chains = [Successors(view) for view in views]
        homes = {path: number for number, view in enumerate(views) for path in view.pages}
        chosen: dict[object, Page] = {}
        for page in search.ranked([page for view in views for page in view.pages.values() if not page.problem], query):
            if len(chosen) < limit and (current := chains[homes[page.path]].current(page)):
                chosen.setdefault(current.path, current)
        matches = {}
        for view in views:
            if own := [page.path for page in chosen.values() if page.path in view.pages]:
                _, entries, results = view.checked(own)
                for entry in entries:
                    found = tuple(each for each in results.findings if each.path == entry.path)
                    matches[entry.path] = _match(view, entry, found)
                    reads.record(settings.state_dir, entry.root, entry.path)
    return [matches[page.path] for page in chosen.values()]


def _match(view: View, entry: Entry, findings: tuple[Finding, ...]) -> Match:
    page = view.pages[entry.path]
    about = {key: value for key in ("class", "source", "trigger") if (value := view.field(page, key))}
    text = page.body.strip() or page.get("description")
    if view.whole.root.layout == "claim-pages" and "trigger" in about:
        # The trailing lines name the page that this one replaced, and so restate the old claim.
        text = text[: ClaimPage(text).fields[-1].end] if ClaimPage(text).fields else text
    return Match(entry, text, about, tuple(each for each in findings if each.severity != "note"))
