"""The four tiers' files, limits, sections, stamp and event line. Text in, text out."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.layouts.base import names_in
from memory_hygiene.text import dates, markdown

CORE, WORKING, LONG_TERM, EVENTS = TIERS = ("core.md", "working.md", "long-term.md", "events.log")
BYTES = {CORE: 5 * 1024, WORKING: 5 * 1024, LONG_TERM: 10 * 1024}
EVENT_CHARS = 120  # the text of an event stays under this
EVENT_DAYS = 30

UPDATED, STATE, ACTIONS, PENDING, RULES = (
    "Last Updated", "Current State", "Recent Actions", "Pending / Deferred", "Active Rules",
)  # fmt: skip
SECTIONS = {
    CORE: (UPDATED, "Identity", "Mission", "Ownership Boundaries", "Core Heuristics", "Key Rules"),
    WORKING: (UPDATED, STATE, ACTIONS, PENDING, RULES),
}
MILESTONES, LESSONS, DEFERRED = "Milestones", "Lessons", "Deferred"  # of long-term.md
MOST_ITEMS = {STATE: 5, ACTIONS: 3}

_STAMP = (
    r"(?im)^[#*_> \t-]{0,9}last[ _-]updated(?=[*_ \t]{0,3}(?::|$))[*_: \t]{0,9}"
    r"(?:\n[ \t]*){0,3}(?:[-*] )?[*_`]{0,2}([^\n#*_`|][^\n*_`|]*)"
)
_REMARK = r"\s+(?:[(—–]|- |by |after )|[.;,]\s*$|[;,] "
_EVENT = r"\[([^\]]{1,60})\][ \t]*(?:([^\s:]{1,40}):[ \t]*)?(.*)"
_ZONE = r"\d(?: ?[AaPp][Mm])? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?|(?![AP]M)[A-Z]{2,4}[\d:+-]*)$"


class TierSection(NamedTuple):
    title: str
    level: int
    body: int  # where the line after the heading starts
    end: int  # where the next heading of this level or a higher one starts


class Stamp(NamedTuple):
    written: str
    start: int
    end: int
    day: date | None


class Event(NamedTuple):
    day: date | None
    verb: str
    text: str
    problem: str = ""  # how the line departs from the format


def tier_of(path: Path) -> str:
    """One of TIERS, or an empty string for any other page."""
    name = path.name.lower().replace("long_term", "long-term").replace("longterm", "long-term")
    return name if name in TIERS else ""


def files(folder: Path) -> dict[str, Path]:
    """The tiers that an agent's folder has, under whatever spelling."""
    return {tier: path for path in names_in(folder).values() if (tier := tier_of(path))}


def path_of(folder: Path, tier: str) -> Path:
    """Where the tier is, or would be."""
    return files(folder).get(tier, folder / tier)


def size_of(text: str) -> int:
    """What counts against a limit: the text as UTF-8, however the file was saved."""
    return len(text.encode(errors="replace"))


def sections(text: str) -> list[TierSection]:
    """Every heading outside code, in order. A section takes in its subsections."""
    found: list[TierSection] = []
    opened: list[int] = []
    for block in markdown.parse(text).blocks:
        start = text.rfind("\n", 0, block.start) + 1
        # Only with `#`s in the margin: these files often close a section with a line of text and a rule.
        if block.kind != "heading" or not text.startswith("#", start, block.start):
            continue
        while opened and found[opened[-1]].level >= block.depth:
            closed = opened.pop()
            found[closed] = found[closed]._replace(end=start)
        opened.append(len(found))
        title = text[block.start : block.end].strip(" \t#")
        found.append(TierSection(title, block.depth, min(block.end + 1, len(text)), len(text)))
    return found


def is_titled(heading: str, title: str) -> bool:
    """Letter case, punctuation and a remark after the title make no difference; nor does half of "A / B"."""
    words = " ".join(re.findall(r"[a-z]+", heading.lower())) + " "
    return any(words.startswith(f"{part.strip()} ") for part in title.lower().split("/"))


def section(text: str, title: str) -> TierSection | None:
    return next((each for each in sections(text) if is_titled(each.title, title)), None)


def stamp(text: str) -> Stamp | None:
    """What stands under `## Last Updated`, or after `**Last updated:**`."""
    match = re.search(_STAMP, text)
    if not match or not match[1].strip():
        return None
    start = match.start(1) + len(match[1]) - len(match[1].lstrip())
    whole = match[1].strip()[:200]
    for written in (whole, *(whole[: remark.start()] for remark in re.finditer(_REMARK, whole))):
        if day := dates.parse_or_none(written):
            return Stamp(written, start, start + len(written), day)
    return Stamp(whole, start, start + len(whole), None)


def time_text(moment: datetime) -> str:
    """A stamp, or an event's time. A moment with no zone is taken as local."""
    return (moment if moment.tzinfo else moment.astimezone()).isoformat(timespec="seconds")


def event_line(moment: datetime, verb: str, text: str) -> str:
    """Without a line break. Raises ValueError, with the cause, if the line would be malformed."""
    line = f"[{time_text(moment)}] {verb.strip().lower()}: {' '.join(text.split())}"
    if problem := event(line).problem:
        raise ValueError(problem)
    return line


def event(line: str) -> Event:
    match = re.match(_EVENT, line.strip())
    if not match:
        return Event(None, "", line.strip(), "it does not start with a time in square brackets")
    verb, text = match[2] or "", match[3]
    try:
        day = dates.parse(match[1])
    except ValueError as error:
        return Event(None, verb, text, str(error))
    problem = ""
    if not re.search(r"\d:\d\d|T\d{4}", match[1]):
        problem = "it has a date but no time"
    elif not re.search(_ZONE, match[1].strip()):
        problem = "its time has no zone"
    elif not verb or not text:
        problem = "the time is not followed by `verb: text`"
    elif verb != verb.lower():
        problem = "its verb is not in lower case"
    elif len(text) >= EVENT_CHARS:
        problem = f"its text has {len(text)} characters, and must stay under {EVENT_CHARS}"
    return Event(day, verb, text, problem)


def events(lines: Iterable[str]) -> Iterator[tuple[int, Event]]:
    """Each with its line number. Blank lines and `#` comments are no events."""
    return ((number, event(line)) for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#"))
