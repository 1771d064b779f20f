"""Puts the roots' verdicts, findings and proposals together."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from memory_hygiene.changes.propose import mass_archive_warnings, propose, rank
from memory_hygiene.core.model import SEVERITIES, Entry, Finding, Proposal, Report, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import passed_over
from memory_hygiene.pipeline import baseline
from memory_hygiene.reports.summary import plural
from memory_hygiene.state import ledger as ledgers

Concluded = tuple[Memory, Sequence[Entry], Results]


def assemble(roots: Sequence[Root], concluded: Iterable[Concluded], shared: Results, settings: Settings) -> Report:
    """`shared` gives the skipped checks and remarks that belong to no single root."""
    entries: list[Entry] = []
    findings: list[tuple[Finding, bool]] = []
    proposals: list[Proposal] = []
    parts = [Results(skipped=(*shared.skipped, *passed_over(roots, settings)), remarks=shared.remarks)]
    for memory, rows, results in concluded:
        ledger = ledgers.load(settings.state_dir, memory.root.path)
        seen = None if ledger.seen is None else set(ledger.seen)
        entries += rows
        made, ids = propose(memory, rows, results, ledger)
        linked = (replace(each, proposal=ids.get(each, "")) if each.repair else each for each in results.findings)
        known = baseline.quieted(linked, memory.root, settings)
        findings += [(each, seen is not None and ledgers.finding_key(each) not in seen) for each in known]
        proposals += made
        parts.append(Results(skipped=results.skipped))
    findings.sort(key=lambda pair: SEVERITIES.index(pair[0].severity))
    ranked, notes = rank(proposals, settings.max_confirms), Results.join(parts)
    return Report(
        settings.as_of,
        tuple(roots),
        tuple(entries),
        tuple(finding for finding, _ in findings),
        ranked,
        notes.skipped,
        (*notes.remarks, *mass_archive_warnings(ranked, roots), *_open_statements(entries, settings)),
        tuple(position for position, (_, new) in enumerate(findings) if new),
    )


def _open_statements(entries: Sequence[Entry], settings: Settings) -> list[str]:
    if settings.judge or not any(each.statements.unasked for each in entries):
        return []
    count = plural(sum(each.statements.open for each in entries), "statement is", "statements are")
    return [f"{count} open: have your agent answer `memory-hygiene questions`, or add --judge."]
