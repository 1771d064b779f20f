"""`rule-contradicted`: what was asked for or done in the last 30 days, against what a feedback page lays down."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from memory_hygiene.core.disk import version_of
from memory_hygiene.core.model import Finding, Results
from memory_hygiene.crosspage.contradictions import Matcher, Rule, rules_of
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.base import subfolders
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import SUFFIXES, Page
from memory_hygiene.pages.page import read as read_page
from memory_hygiene.pages.quoting import clip, excerpt, relative
from memory_hygiene.pages.walk import walk
from memory_hygiene.repo.ages import commit_times
from memory_hygiene.text import dates, secrets

DAYS = 30
ENOUGH = 2
_QUOTED = 5
# A chat message is not markdown: people open and close a fence in the middle of a line.
_PASTED = r"(?s)<([a-z_-]{3,40})>.*?(?:</\1>|\Z)|```.*?(?:```|\Z)|(?m:^>[^\n]*)"
_MESSAGE_CHARS = 4000  # a longer message is pasted, not said


class _Violation(NamedTuple):
    rule: Rule
    day: date | None
    place: str
    quote: str
    occasion: str  # violations that share one count once


class _Hit(NamedTuple):
    """A line of a track that goes against a rule."""

    rule: int  # its position in the matcher
    line: int
    day: date | None
    quote: str


def check(memory: Memory) -> Results:
    root, today = memory.root, memory.settings.as_of
    first = today - timedelta(days=DAYS)
    talks = [each for each in transcripts.listing(root) if (dates.of_timestamp(each.modified) or today) >= first]
    if not talks and not (root.project and os.path.isdir(root.project / "tracks")):
        return Results()
    pages = [page for page in memory.pages if memory.layout.type_of(page) == "feedback"]
    pages = [page for page in pages if not page.problem and not memory.layout.is_superseded(page)]
    if not pages:
        return Results()
    against: dict[Path, dict[str, _Violation]] = defaultdict(dict)
    for each in _violations(memory, pages, talks):
        if each.day and max(first, _laid_down(memory, each.rule.page)) <= each.day <= today:
            against[each.rule.page].setdefault(each.occasion, each)
    flagged = ((memory.by_path[path], list(own.values())) for path, own in against.items() if len(own) >= ENOUGH)
    return Results(tuple(_finding(page, own) for page, own in flagged))


def _laid_down(memory: Memory, path: Path) -> date:
    """What came before a rule is usually its cause. A copy resets the mtime, so that dates no rule."""
    entry = memory.entries[path].as_written if path in memory.entries else None
    return entry.dated if entry and entry.dated and entry.age_source != "mtime" else date.min


def _finding(page: Page, violations: list[_Violation]) -> Finding:
    latest = sorted(violations, key=lambda each: (each.day, each.place), reverse=True)[:_QUOTED]
    rule = latest[0].rule
    quotes = [f'{each.place} ({each.day}): "{each.quote}"' for each in latest]
    return Finding(
        "rule-contradicted",
        "warning",
        page.path,
        page.line_of(rule.offset),
        rule.subject,
        f"this rule was contradicted {len(violations)} times in the last {DAYS} days",
        "\n".join([f"the rule: {excerpt(page, rule.offset)}", *quotes]),
        "Ask its author whether the rule still holds.",
    )


def _violations(
    memory: Memory, feedback: Sequence[Page], talks: Sequence[transcripts.Transcript]
) -> Iterator[_Violation]:
    rules = [rule for page in feedback for rule in rules_of(page)]
    matcher, kind = Matcher(rules), f"contradictions {memory.root.path}"
    extractor = transcripts.Extractor(kind, matcher.fingerprint, _may_matter, partial(_in_record, matcher))
    for talk in talks:
        for line, when, number, who, quote in transcripts.extract(talk, memory.cache, extractor):
            # A resumed conversation repeats earlier lines with their times; and an agent retries a command.
            occasion = f"{when} {quote}" if who == "user" else talk.conversation
            yield _Violation(rules[number], dates.of_timestamp(when), f"{talk.path}:{line}, {who}", quote, occasion)
    if project := memory.root.project:
        for path, hit in _in_tracks(memory, project / "tracks", matcher, kind):
            place = f"{relative(path, project)}:{hit.line}"
            yield _Violation(rules[hit.rule], hit.day, place, hit.quote, place)


def _may_matter(line: bytes) -> bool:
    return b'"Bash"' in line or (b'"user"' in line and b'"tool_result"' not in line)


def _in_record(matcher: Matcher, record: transcripts.Record) -> Iterator[list[Any]]:
    """Only what the person typed and what the agent ran. The rest may merely quote the rule."""
    for command in transcripts.tool_inputs(record, "Bash", "command"):
        if next(matcher.in_command(command), None):
            yield from ([number, "agent", clip(quote)] for number, quote in matcher.in_command(secrets.mask(command)))
    if record.get("type") == "user" and not any(map(record.get, ("isMeta", "isSidechain", "isCompactSummary"))):
        for block in transcripts.blocks(record, "text"):
            text = re.sub(_PASTED, "", str(block.get("text")))
            if len(text) <= _MESSAGE_CHARS and next(matcher.in_prose(text), None):
                yield from ([number, "user", clip(quote)] for number, quote in matcher.in_prose(secrets.mask(text)))


def _in_tracks(memory: Memory, top: Path, matcher: Matcher, kind: str) -> Iterator[tuple[Path, _Hit]]:
    undated: list[tuple[Page, _Hit]] = []
    for path in _track_files(memory, top):
        read = cache(partial(read_page, path, memory.cache))
        version = f"{matcher.fingerprint} {version_of(path)}"
        for hit in memory.cache.memo(kind, str(path), version, partial(_in_track, matcher, read, top)):
            if hit.day:
                yield path, hit
            else:
                undated.append((read(), hit))
    committed = commit_times(top, [page for page, _ in undated], memory.cache) if undated else {}
    for page, hit in undated:
        yield (
            page.path,
            hit._replace(
                day=dates.of_timestamp(committed[page.path].time if page.path in committed else page.mtime or 0)
            ),
        )


def _track_files(memory: Memory, top: Path) -> Iterator[Path]:
    """`_meta` holds this program's own logs, which quote the rules."""
    for track in () if top.is_symlink() else subfolders(top):
        if track.name != "_meta" and not track.is_symlink() and os.access(track, os.R_OK | os.X_OK):
            for path in map(Path, sorted(walk(track, []))):
                is_text = path.suffix.lower() in (*SUFFIXES, ".txt", ".log")
                if is_text and not path.is_symlink() and not memory.root.holds(path):
                    yield path


def _in_track(matcher: Matcher, read: Callable[[], Page], top: Path) -> list[_Hit]:
    """A line is dated by its own start, else by its heading, else by the file's frontmatter or name."""
    page = read()
    hits: list[_Hit] = []
    outline = page.outline
    of_file = dates.parse_or_none(page.get("date") or page.get("modified")) or dates.last_in(relative(page.path, top))
    for block in (block for block in outline.blocks if block.kind != "front"):
        above = [block, *outline.headings(block)] if block.kind == "heading" else outline.headings(block)
        of_section = next(filter(None, (dates.last_in(outline.text_of(each)) for each in above)), of_file)
        first, last = page.line_of(block.start), page.line_of(block.end)
        for line, text in enumerate(page.lines[first - 1 : last], first):
            found = matcher.in_command(text.lstrip("$> ")) if block.kind == "code" else matcher.in_prose(text)
            hits += (_Hit(rule, line, dates.last_in(text[:40]) or of_section, clip(quote)) for rule, quote in found)
    return hits
