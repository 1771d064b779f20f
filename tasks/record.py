from collections.abc import Sequence

from memory_hygiene.changes.apply import Applied, confirm
from memory_hygiene.core.model import Report, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import checks
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline import recording
from memory_hygiene.pipeline.verdicts import shares_of
from memory_hygiene.reports import markdown
from memory_hygiene.reports.summary import Names
from memory_hygiene.state.plans import Plan
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.conclude import Concluded
from memory_hygiene.tasks.stage import stage


@stage("record")
def record_run(report: Report, run: Run, concluded: Concluded, trigger: str, settings: Settings) -> Report:
    """Saves the confirmations, the plans and the log."""
    for due in concluded.due:
        confirm(due.root, due.unstampable, settings)
    exports: dict[str, str] = {}
    with opened(report.roots, settings, report.entries) as memories:
        for memory, share in zip(memories, shares_of(memories, concluded.results), strict=True):
            exports |= checks.export(memory, share, trigger)
    return recording.record_run(report, run, trigger, exports, settings)


@stage("record")
def record_change(
    plans: Sequence[Plan], applied: Applied, accounts: Sequence[recording.Account], settings: Settings
) -> Run:
    """Takes what was settled out of the plans, and adds it to their run's log."""
    run = recording.record_change(plans, applied, accounts, settings)
    name = Names(plan.root for plan in plans)
    title = f"{len(applied.accepted)} applied, {len(applied.refused)} refused"
    publish("applied", title, f"{markdown.outcome(run)}\n\n## Applied\n\n{markdown.changes(applied.accepted, name)}")
    return run
