"""`rule-contradicted`: what was asked for or done in the last 30 days, against what a feedback page lays down."""

from __future__ import annotations

import os
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt
from memory_hygiene.text import dates

if TYPE_CHECKING:
    from memory_hygiene.crosspage.rule_violations import Sighting

DAYS = 30
ENOUGH = 2
_QUOTED = 5


def check(memory: Memory) -> Results:
    root, today = memory.root, memory.settings.as_of
    first = today - timedelta(days=DAYS)
    talks = [each for each in transcripts.listing(root) if (dates.of_timestamp(each.modified) or today) >= first]
    if not talks and not (root.project and os.path.isdir(root.project / "tracks")):
        return Results()
    pages = [page for page in memory.pages if memory.layout.type_of(page) == "feedback"]
    pages = [page for page in pages if not page.problem and not lifecycle.is_superseded(page)]
    if not pages:
        return Results()
    from memory_hygiene.crosspage import rule_violations

    against: dict[Path, dict[str, Sighting]] = defaultdict(dict)
    for each in rule_violations.find(memory, pages, talks):
        if each.day and max(first, _laid_down(memory, each.page)) <= each.day <= today:
            against[each.page].setdefault(each.occasion, each)
    flagged = ((memory.by_path[path], list(own.values())) for path, own in against.items() if len(own) >= ENOUGH)
    return Results(tuple(_finding(page, own) for page, own in flagged))


def _laid_down(memory: Memory, path: Path) -> date:
    """What came before a rule is usually its cause. A copy resets the mtime, so that dates no rule."""
    entry = memory.entries.get(path)
    return entry.dated if entry and entry.dated and entry.age_source != "mtime" else date.min


def _finding(page: Page, sightings: list[Sighting]) -> Finding:
    latest = sorted(sightings, key=lambda each: (each.day, each.place), reverse=True)[:_QUOTED]
    quotes = [f'{each.place} ({each.day}): "{each.quote}"' for each in latest]
    return Finding(
        "rule-contradicted",
        "warning",
        page.path,
        page.line_of(latest[0].offset),
        latest[0].subject,
        f"this rule was contradicted {len(sightings)} times in the last {DAYS} days",
        "\n".join([f"the rule: {excerpt(page, latest[0].offset)}", *quotes]),
        "Ask its author whether the rule still holds.",
    )
