"""From the checks' results and the answers on record to the verdicts and the proposals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memory_hygiene.changes import stamp
from memory_hygiene.changes.apply import Applied
from memory_hygiene.core.model import Entry, Report, Results, Root, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline import pending
from memory_hygiene.pipeline.report import assemble
from memory_hygiene.pipeline.verdicts import conclude, shares_of
from memory_hygiene.pipeline.verify import verify_answers, verify_together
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
        results = Results.join([results, verify_together(memories), *map(verify_answers, memories)])
        concluded = [conclude(*pair) for pair in zip(memories, shares_of(memories, results), strict=True)]
        due = tuple(stamp.due(memory, rows) for memory, (rows, _) in zip(memories, concluded, strict=True))
    kept = Results.join(own for _, own in concluded)
    roster = tuple(entry for rows, _ in concluded for entry in rows)
    report = Report(settings.as_of, tuple(roots), roster, kept.findings, skipped=kept.skipped, remarks=kept.remarks)
    publish("roster", "Drifted and stale pages", markdown.roster(report, ROWS))
    publish("findings", "Findings, with their evidence", markdown.findings(report, ROWS))
    return Concluded(report, kept, due)


@stage("propose")
def propose_changes(concluded: Concluded, stamped: Applied, settings: Settings) -> Report:
    """The whole report. What agents have proposed comes first, and stays until it is settled."""
    roots = concluded.report.roots
    entries, results = stamp.after_stamps(concluded.report.entries, concluded.results, stamped)
    late = tuple(f"not stamped: {why}" for why in stamped.refused.values())
    others = {root.path for root in roots if root.elsewhere}
    proven = {each.root for each in entries if stamp.is_due(each)}
    late += tuple(f"not stamped: {root} is another project's; name it as ROOT" for root in sorted(others & proven))
    with opened(roots, settings, entries) as memories:
        shares = [
            (memory, [*memory.entries.values()], share)
            for memory, share in zip(memories, shares_of(memories, results), strict=True)
        ]
        report = assemble(roots, shares, Results(skipped=results.skipped + late, remarks=results.remarks), settings)
    waiting = (each for root in roots for each in pending.lasting(root, settings))
    pages = tuple(each.path for each in stamped.accepted)
    return replace(report, proposals=stamped.remaining(waiting) + report.proposals, run=Run("pending", stamped=pages))
