"""What makes a working.md stale before the usual threshold: a schedule, or its own words."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.pages.page import SUFFIXES, Page
from memory_hygiene.text.encoding import read_text

_CRON = r"(?i)(?<![a-z])cron(?:s|tabs?|jobs?)?(?![a-z])"


def is_scheduled(agent: str, project: Path | None, settings: Settings) -> bool:
    if _fold(agent) in map(_fold, settings.scheduled_agents):
        return True
    name = rf"(?<![\w-]){re.escape(_fold(agent))}(?![\w-])"
    for file in _schedules(project) if project else ():
        try:
            text = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", _fold(read_text(file)))
        except Unreadable:
            continue
        if file.parent.name == "workflows":
            # A workflow is full of words, such as "build", that may also be an agent's name.
            if "cron:" in text and re.search(rf"agents?[/ =:\"']{{1,4}}{name}", text):
                return True
        elif text.strip() and (re.search(name, text) or re.search(name, _fold(file.stem).replace("-cron", ""))):
            return True
    return False


def is_overdue(page: Page, written: date | None, today: date) -> bool:
    """A deadline has gone by and is still open, or "today" or "this week" was written in an earlier week."""
    from memory_hygiene.statements import calendar  # its patterns are slow to compile

    return any(
        calendar.has_passed(claim, written, today) and (claim.kind == "planned" or in_earlier_week(written, today))
        for claim in calendar.find(page)
        if claim.kind in ("planned", "relative") and claim.stated != "present"
    )


def in_earlier_week(day: date | None, today: date) -> bool:
    return day is not None and day < today - timedelta(today.weekday())


def _schedules(project: Path) -> Iterator[Path]:
    for folder, names in projects.near_top(project, (".github", ".claude", ".cron", ".openclaw")):
        inside = folder.relative_to(project).as_posix()
        all_count = inside == ".github/workflows" or re.search(_CRON, inside)
        for file in (folder / name for name in names if all_count or re.search(_CRON, name)):
            # A page about cron schedules nothing; one inside a cron folder is a job.
            if not file.is_symlink() and (all_count or file.suffix.lower() not in SUFFIXES):
                yield file


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
