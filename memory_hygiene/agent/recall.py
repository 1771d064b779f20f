"""Matching pages within one scope, checked as they are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.agent import search
from memory_hygiene.agent.successors import Successors
from memory_hygiene.agent.view import View, existing
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Finding, Root, Verdict
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.claim_pages_text import ClaimPage
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import refutes
from memory_hygiene.state import reads

LIMIT = 5
_PAGE_CHARS = 3000


@dataclass(frozen=True)
class Match:
    entry: Entry
    text: str
    excerpt: str
    about: dict[str, str]  # class, source and trigger, where the page records them
    findings: tuple[Finding, ...]


def recall(query: str, roots: Sequence[Root], settings: Settings, limit: int = LIMIT) -> list[Match]:
    if limit < 1:
        raise HygieneError("the limit must be at least 1")
    if not search.words(query):
        raise HygieneError("the query has no words to look for")
    settings = replace(settings, all=True, offline=True)
    with Cache() as cache:
        views = [View.of(root, settings, cache) for root in existing(roots)]
        chains = {view.whole.root.path: Successors(view) for view in views}
        homes = {page.path: (view, page) for view in views for page in (*view.pages.values(), view.index_prose) if page}
        chosen: dict[Path, Page] = {}
        for page in search.ranked([page for _, page in homes.values() if not page.problem], query):
            if len(chosen) < limit and (current := chains[homes[page.path][0].whole.root.path].current(page)):
                chosen.setdefault(current.path, current)
        matches = {}
        for view in views:
            if own := [path for path in chosen if homes[path][0] is view]:
                _, entries, results = view.checked(own)
                for path in own:
                    found = [each for each in results.findings if each.path == path and each.severity != "note"]
                    entry = next((each for each in entries if each.path == path), None)
                    matches[path] = _match(view, chosen[path], entry, found, query)
                    if entry and path != view.whole.root.index:
                        reads.record(settings.state_dir, entry.root, path)
    return [matches[path] for path in chosen]


def _match(view: View, page: Page, entry: Entry | None, findings: list[Finding], query: str) -> Match:
    about = {key: value for key in ("class", "source", "trigger") if (value := view.field(page, key))}
    text = page.body.strip() or page.get("description")
    if entry is None or page.path == view.whole.root.index:  # of the index, only its own prose is meant
        text = re.sub(r"\n{3,}", "\n\n", text)
        findings = [each for each in findings if each.line and page.lines[each.line - 1]]
        verdict: Verdict = "DRIFTED" if any(map(refutes, findings)) else "UNVERIFIABLE"
        root, why = view.whole.root.path, "an index is checked, but never verified as a whole"
        entry = entry or Entry(page.path, root, "index", page.digest, None, None, None, None, "AGE-UNKNOWN")
        entry = replace(entry, type="index", verdict=verdict, reason=why)
    elif view.whole.layout.labelled and "trigger" in about and (fields := ClaimPage(text).fields):
        # The closing lines name the page that this one replaced, and so restate the old claim.
        text = text[: fields[-1].end]
    return Match(entry, text, search.excerpt(text, query, _PAGE_CHARS), about, tuple(findings))
