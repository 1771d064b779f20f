"""What only a SAGE store can get wrong: anchors, expiry, duplicates, successions and the shape of a record."""

import json
from collections import Counter
from collections.abc import Container, Iterator
from datetime import date
from typing import Literal, NamedTuple

from memory_hygiene.core.model import Finding, Outcome, Results, Severity
from memory_hygiene.layouts import chains
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.sage import anchors
from memory_hygiene.layouts.sage.records import LOG, Record, SageStore
from memory_hygiene.pages import lifecycle
from memory_hygiene.text import sameness

RULE_OF = {
    "copy": "duplicate",
    "alike": "duplicate",
    "superseded": "upkeep-due",
    "cycle": "malformed",
    "lost": "malformed",
}
_WORDS = {
    "copy": "it has the same text as {}",
    "alike": "it has the same words as {}",
    "superseded": "it is still in use, though {} supersedes it",
    "cycle": "it is superseded by {}, which leads back to it",
    "lost": "its successor is missing from the store, or retired",
}
_HAND_BACK = "`memory-hygiene run` writes the call for SAGE to the state folder."


class Relation(NamedTuple):
    # copy: the same text; alike: the same but for punctuation and articles; lost: the successor is not in the store
    kind: Literal["copy", "alike", "superseded", "cycle", "lost"]
    record: Record
    other: Record | None


def run(memory: Memory, contents: SageStore) -> Results:
    records = [record for record in contents.live if record.path in memory.by_path]
    findings, outcomes = check_anchors(memory, contents)
    unsound = {contents.by_path[finding.path].id for finding in findings if anchors.is_broken(finding)}
    findings += (finding for record in records for finding in _of_record(record, memory))
    for kind, record, other in relations(contents, memory.settings.as_of, unsound):
        # A retired record is no entry, so its finding goes to the store.
        path = record.path if record.path in memory.by_path else memory.root.path
        message = _WORDS[kind].format(other.name if other else "")
        pair = f"records {record.name} and {other.name}" if other else f"record {record.name}"
        findings.append(Finding(RULE_OF[kind], "warning", path, None, record.name, message, pair, _HAND_BACK))
    if lines := contents.broken_lines:
        listed = ", ".join(map(str, lines[:10])) + (", …" if len(lines) > 10 else "")
        message = f"{LOG} has lines that are not records, and that SAGE passes over too"
        findings.append(Finding("malformed", "warning", memory.root.path, None, LOG, message, f"line {listed}"))
    unchecked = Counter(each.detail for each in outcomes if each.detail.startswith(anchors.UNCHECKED))
    skipped = (f"{memory.root.path}: {detail} ({count} in all)" for detail, count in unchecked.items())
    return Results(tuple(findings), tuple(outcomes), tuple(skipped))


def check_anchors(memory: Memory, contents: SageStore) -> tuple[list[Finding], list[Outcome]]:
    checker = anchors.Anchors(memory)
    learned = [each for record in contents.live if record.path in memory.by_path for each in checker.check(record)]
    findings = [each for each in learned if isinstance(each, Finding)]
    return findings, [each for each in learned if isinstance(each, Outcome)]


def _of_record(record: Record, memory: Memory) -> Iterator[Finding]:
    if problems := record.problems():
        message = f"the record is not as SAGE writes it: {'; '.join(problems)}"
        yield Finding("malformed", "warning", record.path, None, record.name, message, f"record {record.name}")
    if day := record.expiry(memory.settings.as_of):
        severity: Severity = "note" if record.status == "stale" else "error"
        message = f"it expired on {day}"
        yield Finding("expired", severity, record.path, None, str(day), message, f"expiresAt: {day}", _HAND_BACK)


def relations(contents: SageStore, as_of: date, unsound: Container[str]) -> list[Relation]:
    """The records that another replaces or repeats. One whose id is `unsound` does not outlive its duplicates."""
    found = list(_successions(contents))
    taken = {each.record.id for each in found}
    active = [each for each in contents.live if each.status == "active" and each.id not in taken and each.text("text")]
    # SAGE's own order of preference.
    active.sort(
        key=lambda each: (-each.number("importance"), -each.number("confidence"), each.text("createdAt"), each.id)
    )
    active.sort(key=lambda each: each.id in unsound or each.expiry(as_of) is not None)
    copies: dict[tuple[str, str, sameness.Gist], Record] = {}
    alike: dict[tuple[str, str], Record] = {}
    for record in active:
        audience, gist = _audience(record), sameness.gist(record.text("text"))
        text = " ".join(record.text("text").lower().split())
        words = " ".join(word.lower() for word in gist if word != sameness.PAUSE)
        if (kept := copies.setdefault((audience, text, gist), record)) is not record:
            found.append(Relation("copy", record, kept))
        elif words and (kept := alike.setdefault((audience, words), record)) is not record:
            found.append(Relation("alike", record, kept))
    return found


def _audience(record: Record) -> str:
    """Who is shown the record, when, and as what. The same words as an anti-pattern say the opposite."""
    scope = record.text("scope")
    about = [(each.get("path"), each.get("symbol")) for each in record.anchors] if scope in ("file", "symbol") else []
    shown_to, validity = (record.data.get(key) or None for key in ("audience", "validity"))
    against = record.text("kind") in ("anti_pattern", "error_pattern")
    return json.dumps([scope, shown_to, record.text("ownerSessionId"), about, validity, against], sort_keys=True)


def _successions(contents: SageStore) -> Iterator[Relation]:
    records = contents.records
    successor = {old: new.id for new in records.values() if new.status != "deleted" for old in new.texts("supersedes")}
    named = {each.id: each.text("supersededBy") for each in records.values()}
    successor |= {old: new for old, new in named.items() if new in records or not lifecycle.is_placeholder(new)}
    cycles, ends = chains.follow(successor)
    looped = {id for cycle in cycles for id in cycle}
    live = {record.id for record in contents.live}
    for record in (each for each in records.values() if each.id in successor):
        other = records.get(successor[record.id])
        if record.id in looped:
            yield Relation("cycle", record, other)
        elif record.id in live:
            # Retiring a record for a successor that is itself gone would leave nothing of either.
            yield Relation("superseded" if other and ends[record.id] in live else "lost", record, other)
