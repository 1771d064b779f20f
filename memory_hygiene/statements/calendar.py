"""Words that tie a page to the calendar: expiries, relative dates and planned dates.

Claims do not depend on today's date or the page's, so they can be cached. `days_meant` places one in time.

    kind       subject               target                       stated
    until      "until 2026-03-01"    the date as written          "doubtful" where the tense is unclear
    planned    "due March 3"         the date as written
    relative   "This week"           the words in lower case      "present" where they only mean "at present"
"""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, timedelta

from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.statements.calendar_words import WEEKDAYS, read
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.text import dates

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1, "today": 0, "tonight": 0}
_STEPS = {"last": -1, "this": 0, "next": 1, "by": 0}


@per_page
def find(page: Page, *, journal: bool = False) -> list[Fact]:
    return list(read(Reader(page, journal=journal)))


def days_meant(claim: Fact, written: date | None) -> tuple[date, date] | None:
    """The first and last day, on a page of that date. None for "for now", or where the day cannot be told.

    A date whose day and month could be swapped spans both readings.
    """
    try:
        return _relative(claim.target, written) if claim.kind == "relative" else _absolute(claim.target, written)
    except (ValueError, OverflowError):
        return None


def has_passed(claim: Fact, written: date | None, today: date) -> bool:
    days = days_meant(claim, written)
    return days is not None and days[1] < today


def has_year(claim: Fact) -> bool:
    return bool(re.search(r"\d{4}", claim.target))


def as_date(claim: Fact, written: date) -> str:
    """Words to stand in place of a relative date, or an empty string where there are none."""
    days = days_meant(claim, written) if claim.kind == "relative" else None
    if days is None:
        return ""
    if claim.target.endswith("month"):
        return f"in {days[0]:%Y-%m}"
    if days[0] != days[1]:
        return f"in the week of {days[0]}"
    return f"{claim.subject[:3]}{days[0]}" if claim.target.startswith("by ") else str(days[0])


def _relative(words: str, written: date | None) -> tuple[date, date] | None:
    which, _, unit = words.partition(" ")
    if written is None:
        return None
    if words in _DAYS or unit in ("morning", "afternoon", "evening"):
        day = written + timedelta(_DAYS.get(words, 0))
        return day, day
    if unit == "month":
        return _month(written.year, written.month + _STEPS[which])
    monday = written + timedelta(7 * _STEPS.get(which, 0) - written.weekday())
    if unit in WEEKDAYS:
        day = monday + timedelta(WEEKDAYS.index(unit))
        day += timedelta(7 * (which == "by" and day < written))
        return day, day
    return (monday, monday + timedelta(6)) if unit in ("week", "weekend") else None


def _absolute(text: str, written: date | None) -> tuple[date, date] | None:
    if found := re.fullmatch(r"(\d{4})-(\d\d)", text):
        return _month(int(found[1]), int(found[2])) if 1 <= int(found[2]) <= 12 else None
    if found := re.fullmatch(r"(?i)q([1-4]),? (\d{4})", text):
        year, last = int(found[2]), 3 * int(found[1])
        return date(year, last - 2, 1), _month(year, last)[1]
    if found := re.fullmatch(r"(?i)([a-z]{3})[a-z]*\.?,? (\d{4})", text):
        return _month(int(found[2]), MONTHS.index(found[1].lower()) + 1)
    if not re.search(r"\d{4}", text):
        return _without_year(text, written) if written else None
    try:
        day = dates.parse(text)
    except dates.AmbiguousDate:
        one, other, year = map(int, re.findall(r"\d+", text))
        return date(year, min(one, other), max(one, other)), date(year, max(one, other), min(one, other))
    return day, day


def _without_year(text: str, written: date) -> tuple[date, date] | None:
    """Deadlines lie ahead of their writing, but a page's date may be that of a later edit."""
    month = next(number for number, name in enumerate(MONTHS, 1) if name in text.lower())
    for year in range(written.year - 1, written.year + 2):
        with suppress(ValueError):
            day = date(year, month, int(re.findall(r"\d+", text)[0]))
            if (day - written).days > -120:
                return day, day
    return None


def _month(year: int, month: int) -> tuple[date, date]:
    first, following = (date(year + count // 12, count % 12 + 1, 1) for count in (month - 1, month))
    return first, following - timedelta(1)
