"""Searches transcripts and the project's `tracks/*/` for what goes against the feedback pages."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from memory_hygiene.crosspage.contradictions import Matcher, Rule, rules_of
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.base import subfolders
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip, relative
from memory_hygiene.pages.walk import walk
from memory_hygiene.repo.ages import commit_times
from memory_hygiene.text import dates, secrets

_DAY = r"(?<!\d)(20\d\d)[-_/.]?(0[1-9]|1[0-2])[-_/.]?([0-3]\d)(?!\d)"
_MESSAGE_CHARS = 4000  # a longer message is pasted, not said


class Sighting(NamedTuple):
    page: Path
    subject: str
    offset: int  # of the rule in its page
    day: date | None
    place: str
    quote: str
    occasion: str  # sightings that share one count once


def find(memory: Memory, feedback: Sequence[Page], talks: Sequence[transcripts.Transcript]) -> Iterator[Sighting]:
    owned = [
        (page.path, Rule(*rule))
        for page in feedback
        for rule in memory.cache.memo("feedback-rules", str(page.path), page.fingerprint, partial(rules_of, page))
    ]
    matcher = Matcher([rule for _, rule in owned])
    mark = hashlib.sha256(ascii([rule[2:] for _, rule in owned]).encode()).hexdigest()
    kind = f"contradictions {memory.root.path}"

    def sighting(number: int, *rest: Any) -> Sighting:
        path, rule = owned[number]
        return Sighting(path, rule.subject, rule.offset, *rest)

    extractor = transcripts.Extractor(kind, mark, _may_matter, partial(_in_record, matcher))
    for talk in talks:
        for line, when, number, who, quote in transcripts.extract(talk, memory.cache, extractor):
            # A resumed conversation repeats earlier lines with their times; and an agent retries a command.
            occasion = f"{when} {quote}" if who == "user" else talk.conversation
            yield sighting(number, dates.of_timestamp(when), f"{talk.path}:{line}, {who}", quote, occasion)
    if project := memory.root.project:
        for path, line, day, number, quote in _in_tracks(memory, project, matcher, kind, mark):
            place = f"{relative(path, project)}:{line}"
            yield sighting(number, day, place, quote, place)


def _may_matter(line: bytes) -> bool:
    return b'"Bash"' in line or (b'"user"' in line and b'"tool_result"' not in line)


def _in_record(matcher: Matcher, record: transcripts.Record) -> Iterator[list[Any]]:
    """Only what the person typed and what the agent ran. The rest may merely quote the rule."""
    for command in transcripts.tool_inputs(record, "Bash", "command"):
        if next(matcher.in_command(command), None):
            yield from ([number, "agent", clip(quote)] for number, quote in matcher.in_command(secrets.mask(command)))
    if record.get("type") == "user" and not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))):
        for block in transcripts.blocks(record, "text"):
            text = re.sub(
                r"(?s)<([a-z_-]{3,40})>.*?(?:</\1>|\Z)|```.*?(?:```|\Z)|(?m:^>[^\n]*)", "", str(block.get("text"))
            )
            if len(text) <= _MESSAGE_CHARS and next(matcher.in_prose(text), None):
                yield from ([number, "user", clip(quote)] for number, quote in matcher.in_prose(secrets.mask(text)))


def _in_tracks(
    memory: Memory, project: Path, matcher: Matcher, kind: str, mark: str
) -> Iterator[tuple[Path, int, date | None, int, str]]:
    top = project / "tracks"
    undated: list[tuple[Page, int, int, str]] = []
    for path in _track_files(memory, top):
        try:
            status = path.stat()
        except OSError:
            continue
        read = cache(partial(pages.read, path, memory.cache))
        version = f"{mark} {status.st_mtime_ns} {status.st_size}"
        for line, day, number, quote in memory.cache.memo(
            kind, str(path), version, partial(_in_track, matcher, read, top)
        ):
            if day:
                yield path, line, date.fromisoformat(day), number, quote
            else:
                undated.append((read(), line, number, quote))
    committed = commit_times(top, [page for page, *_ in undated], memory.cache) if undated else {}
    for page, line, number, quote in undated:
        yield (
            page.path,
            line,
            dates.of_timestamp(committed[page.path].time if page.path in committed else page.mtime or 0),
            number,
            quote,
        )


def _track_files(memory: Memory, top: Path) -> Iterator[Path]:
    """`_meta` holds this program's own logs, which quote the rules."""
    for track in () if top.is_symlink() else subfolders(top):
        if track.name != "_meta" and not track.is_symlink() and os.access(track, os.R_OK | os.X_OK):
            for path in map(Path, sorted(walk(track, []))):
                is_text = path.suffix.lower() in (*pages.SUFFIXES, ".txt", ".log")
                if is_text and not path.is_symlink() and not memory.root.holds(path):
                    yield path


def _in_track(matcher: Matcher, read: Callable[[], Page], top: Path) -> list[list[Any]]:
    """A line is dated by its own start, else by its heading, else by the file's frontmatter or name."""
    page, rows, fenced = read(), [], False
    of_file = dates.parse_or_none(page.get("date") or page.get("modified")) or _day(relative(page.path, top))
    headings: dict[int, date | None] = {}
    first = page.line_of(page.body_start)
    for line, text in enumerate(page.lines[first - 1 :], first):
        fenced ^= text.lstrip().startswith(("```", "~~~"))
        if not fenced and (level := len(text) - len(text.lstrip("#"))):
            headings = {above: day for above, day in headings.items() if above < level} | {level: _day(text)}
        for number, quote in matcher.in_command(text.lstrip("$ ")) if fenced else matcher.in_prose(text):
            day = next(filter(None, (_day(text[:40]), *reversed(headings.values()), of_file)), None)
            rows.append([line, day and day.isoformat(), number, clip(quote)])
    return rows


def _day(text: str) -> date | None:
    days = re.findall(_DAY, text)
    return dates.parse_or_none("-".join(days[-1])) if days else None
