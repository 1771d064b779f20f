"""Which live records have been replaced by another: as a duplicate, or because one of the two says so."""

from __future__ import annotations

import json
from collections.abc import Container, Iterator
from datetime import date
from typing import Literal, NamedTuple

from memory_hygiene.layouts.sage.records import Contents, Record
from memory_hygiene.pages import lifecycle
from memory_hygiene.text import dates, sameness


class Relation(NamedTuple):
    # copy: the same text; alike: the same but for punctuation and articles; lost: the successor is not in the store
    kind: Literal["copy", "alike", "superseded", "cycle", "lost"]
    record: Record
    other: Record | None


def expiry(record: Record, as_of: date) -> date | None:
    """The day on which it expired, if it has."""
    day = dates.parse_or_none(record.text("expiresAt"))
    return day if day and day < as_of else None


def find(contents: Contents, as_of: date, unsound: Container[str]) -> list[Relation]:
    """A record whose id is `unsound` is not chosen to outlive its duplicates."""
    found = list(_successions(contents))
    taken = {each.record.id for each in found}
    active = [each for each in contents.live if each.status == "active" and each.id not in taken and each.text("text")]
    # SAGE's own order of preference.
    active.sort(
        key=lambda each: (-each.number("importance"), -each.number("confidence"), each.text("createdAt"), each.id)
    )
    active.sort(key=lambda each: each.id in unsound or expiry(each, as_of) is not None)
    copies: dict[tuple[str, str, sameness.Gist], Record] = {}
    alike: dict[tuple[str, str], Record] = {}
    for record in active:
        reach, gist = _reach(record), sameness.gist(record.text("text"))
        text = " ".join(record.text("text").lower().split())
        words = " ".join(word.lower() for word in gist if word != sameness.PAUSE)
        if (kept := copies.setdefault((reach, text, gist), record)) is not record:
            found.append(Relation("copy", record, kept))
        elif words and (kept := alike.setdefault((reach, words), record)) is not record:
            found.append(Relation("alike", record, kept))
    return found


def _reach(record: Record) -> str:
    """Who is shown the record, when, and as what. The same words as an anti-pattern say the opposite."""
    scope = record.text("scope")
    about = [(each.get("path"), each.get("symbol")) for each in record.anchors] if scope in ("file", "symbol") else []
    audience, validity = (record.data.get(key) or None for key in ("audience", "validity"))
    against = record.text("kind") in ("anti_pattern", "error_pattern")
    return json.dumps([scope, audience, record.text("ownerSessionId"), about, validity, against], sort_keys=True)


def _successions(contents: Contents) -> Iterator[Relation]:
    records = contents.records
    successor = {old: new.id for new in records.values() if new.status != "deleted" for old in new.texts("supersedes")}
    named = {each.id: each.text("supersededBy") for each in records.values()}
    successor |= {old: new for old, new in named.items() if new in records or not lifecycle.is_placeholder(new)}
    looped, ends = _follow(successor)
    live = {record.id for record in contents.live}
    for record in (each for each in records.values() if each.id in successor):
        other = records.get(successor[record.id])
        if record.id in looped:
            yield Relation("cycle", record, other)
        elif record.id in live:
            # Retiring a record for a successor that is itself gone would leave nothing of either.
            yield Relation("superseded" if other and ends[record.id] in live else "lost", record, other)


def _follow(successor: dict[str, str]) -> tuple[set[str], dict[str, str]]:
    """The ids that lie on a cycle, and where each chain ends."""
    looped: set[str] = set()
    ends: dict[str, str] = {}
    for start in successor:
        trail: dict[str, int] = {}
        at = start
        while at in successor and at not in ends and at not in trail:
            trail[at], at = len(trail), successor[at]
        if at in trail:
            looped.update(list(trail)[trail[at] :])
        ends.update(dict.fromkeys(trail, "" if at in trail else ends.get(at, at)))
    return looped, ends
