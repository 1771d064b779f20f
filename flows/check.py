"""The first half: from an unknown memory to a recorded plan."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from memory_hygiene.changes import writer
from memory_hygiene.changes.restore import undone_on_failure
from memory_hygiene.core.errors import HygieneError, ServiceDown
from memory_hygiene.core.model import Report, Results, Root, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows.steps import Steps
from memory_hygiene.judge.session import Session
from memory_hygiene.pipeline.recording import run_counts
from memory_hygiene.tasks import gates
from memory_hygiene.tasks.change import stamp_pages, take_snapshot
from memory_hygiene.tasks.classify import classify_entries
from memory_hygiene.tasks.conclude import Concluded, draw_verdicts, propose_changes
from memory_hygiene.tasks.judge import ask_judge
from memory_hygiene.tasks.record import record_run
from memory_hygiene.tasks.verify import plan_checks, verify_root, verify_service


def check(step: Steps, roots: Sequence[Root], settings: Settings, trigger: str, *, dry_run: bool) -> Report:
    concluded = _verify(step, roots, settings)
    stamps = [] if dry_run else [stamp for due in concluded.due for stamp in due.stamps]
    existing = [root.path for root in roots if root.state == "EXISTS"]
    with nullcontext() if dry_run else writer.locked(settings.state_dir, existing) as held:
        taken = step(take_snapshot, held, roots, bool(stamps))
        step(gates.gate_snapshot, taken, roots, stamps)
        stamped = step(stamp_pages, held, stamps, roots, settings, taken)
        with undone_on_failure(held, stamped.record) if held else nullcontext():
            report = step(propose_changes, concluded, stamped, settings)
            counts = run_counts(report)
            step(gates.gate_run_counts, counts, report, stamped, settings)
            if dry_run:
                return replace(report, run=Run("completed", counts=counts, message="Dry run: nothing was written."))
            pages = tuple(each.path for each in stamped.accepted)
            run = Run(
                "pending" if report.proposals else "completed", None, taken.path if taken else None, counts, pages
            )
            return step(record_run, report, run, concluded, trigger, settings)


def _verify(step: Steps, roots: Sequence[Root], settings: Settings) -> Concluded:
    entries = step(classify_entries, roots, settings)
    step(gates.gate_roster, roots, entries, settings)

    local, remote = step(plan_checks, roots, entries, settings)
    outcomes = step.mapped([(verify_root, local), (verify_service, remote)], settings)
    ended = list(zip(local + remote, outcomes, strict=True))
    errors = [
        (f"verify {job.name}", "" if isinstance(each, Results) else str(each) or repr(each)) for job, each in ended
    ]
    results = Results.join(each if isinstance(each, Results) else job.unanswered() for job, each in ended)
    if settings.judge and not any(error for _, error in errors):
        results = step(ask_judge, Session(settings), roots, entries, results, settings)

    concluded = step(draw_verdicts, roots, entries, results, settings)
    step.terminal.report = concluded.report
    try:
        set_aside = step(gates.gate_verdicts, concluded.report, errors, settings)
    except HygieneError as error:
        if not (down := [job.name for job, each in ended if isinstance(each, ServiceDown)]):
            raise
        again = "run again"
        if step.flow_run.deployment_id:
            again = "choose Retry in the ⋮ menu, which repeats only the checks that failed"
        raise HygieneError(
            f"No answer from {', '.join(down)}, so nothing was changed. When it is back, {again}.\n{error}"
        ) from error
    return replace(concluded, results=Results.join([concluded.results, Results(skipped=set_aside)]))
