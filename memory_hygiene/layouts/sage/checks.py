"""What only a SAGE store can get wrong: anchors, expiry, duplicates, successions and the shape of a record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memory_hygiene.core.model import Finding, Outcome, Results, Severity
from memory_hygiene.layouts.sage import LOG, anchors, relations
from memory_hygiene.layouts.sage.records import Contents, Record

if TYPE_CHECKING:
    from memory_hygiene.layouts.memory import Memory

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


def run(memory: Memory, contents: Contents) -> Results:
    records = [record for record in contents.live if record.path in memory.by_path]
    checker = anchors.Anchors(memory.root.project, memory.cache)
    learned = [each for record in records for each in checker.check(record)]
    findings = [each for each in learned if isinstance(each, Finding)]
    outcomes = [each for each in learned if isinstance(each, Outcome)]
    unsound = {contents.by_path[finding.path].id for finding in findings if anchors.is_broken(finding)}
    findings += (finding for record in records for finding in _of_record(record, memory))
    for kind, record, other in relations.find(contents, memory.settings.as_of, unsound):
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


def _of_record(record: Record, memory: Memory) -> Iterator[Finding]:
    if problems := record.problems():
        message = f"the record is not as SAGE writes it: {'; '.join(problems)}"
        yield Finding("malformed", "warning", record.path, None, record.name, message, f"record {record.name}")
    if day := relations.expiry(record, memory.settings.as_of):
        severity: Severity = "note" if record.status == "stale" else "error"
        yield Finding(
            "expired", severity, record.path, None, str(day), f"it expired on {day}", f"expiresAt: {day}", _HAND_BACK
        )
