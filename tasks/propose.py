from __future__ import annotations

from dataclasses import replace

from memory_hygiene.changes.apply import Applied
from memory_hygiene.changes.stamp import after_stamps
from memory_hygiene.core.model import Report, Results, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline import pending
from memory_hygiene.pipeline.report import assemble
from memory_hygiene.pipeline.verdicts import shares_of
from memory_hygiene.reports import markdown
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.conclude import Concluded
from memory_hygiene.tasks.stage import stage


@stage("propose")
def propose_changes(concluded: Concluded, stamped: Applied, settings: Settings) -> Report:
    """The whole report. What agents have proposed comes first, and stays until it is settled."""
    roots = concluded.report.roots
    entries, results = after_stamps(concluded.report.entries, concluded.results, stamped)
    late = tuple(f"not stamped: {why}" for why in stamped.refused.values())
    others = {root.path for root in roots if root.elsewhere}
    proven = {each.root for each in entries if each.verdict == "VERIFIED" and each.freshness == "STALE"}
    late += tuple(f"not stamped: {root} is another project's; name it as ROOT" for root in sorted(others & proven))
    with opened(roots, settings, entries) as memories:
        shares = [
            (memory, [*memory.entries.values()], share)
            for memory, share in zip(memories, shares_of(memories, results), strict=True)
        ]
        report = assemble(roots, shares, Results(skipped=results.skipped + late, remarks=results.remarks), settings)
    waiting = (each for root in roots for each in pending.lasting(root, settings))
    pages = tuple(each.path for each in stamped.accepted)
    report = replace(report, proposals=stamped.remaining(waiting) + report.proposals, run=Run("pending", stamped=pages))
    publish("summary", "The run at a glance", markdown.overview(report))
    return report
