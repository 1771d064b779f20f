from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from memory_hygiene.changes import stamp
from memory_hygiene.core.model import Entry, Report, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline.verdicts import conclude, shares_of
from memory_hygiene.reports import markdown
from memory_hygiene.tasks.artifacts import ROWS, publish
from memory_hygiene.tasks.stage import stage


@dataclass(frozen=True)
class Concluded:
    report: Report  # without proposals
    results: Results
    due: tuple[stamp.Due, ...]


@stage("verdicts")
def draw_verdicts(roots: Sequence[Root], entries: Sequence[Entry], results: Results, settings: Settings) -> Concluded:
    """Publishes what is known so far, so that it is there to read even if the next gate fails."""
    with opened(roots, settings, entries) as memories:
        concluded = [conclude(*pair) for pair in zip(memories, shares_of(memories, results), strict=True)]
        due = tuple(stamp.due(memory, rows) for memory, (rows, _) in zip(memories, concluded, strict=True))
    kept = Results.join(own for _, own in concluded)
    roster = tuple(entry for rows, _ in concluded for entry in rows)
    report = Report(settings.as_of, tuple(roots), roster, kept.findings, skipped=kept.skipped, remarks=kept.remarks)
    publish("roster", "Stale pages and their verdicts", markdown.roster(report, ROWS))
    publish("findings", "Findings, with their evidence", markdown.findings(report, ROWS))
    return Concluded(report, kept, due)
