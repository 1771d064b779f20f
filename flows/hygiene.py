"""The hygiene flow, and the flow that applies a saved plan."""

from dataclasses import replace
from datetime import date

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.logging import get_run_logger

from memory_hygiene.changes import writer
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows import approval, ending, links, notify, telling
from memory_hygiene.flows.change import change
from memory_hygiene.flows.check import check
from memory_hygiene.flows.ending import ChangeFailed, Settled
from memory_hygiene.flows.steps import Steps, settings_from
from memory_hygiene.reports.summary import Names, plural, unusable
from memory_hygiene.state import runlog
from memory_hygiene.tasks import artifacts, gates
from memory_hygiene.tasks.enumerate import enumerate_memory

_NOT_APPROVED = "Nothing was approved."


@flow(name="memory-hygiene", flow_run_name=telling.run_name("hygiene"), persist_result=False)
def hygiene(
    roots: list[str] = [],  # noqa: B006 (an optional list would be two tabs in the UI's form)
    offline: bool = False,
    dry_run: bool = False,
    if_due: bool = False,
    check_all: bool = False,
    judge: bool = False,
    as_of: date | None = None,
    project: str = "",
    state_dir: str = "",
    allow_host: list[str] = [],  # noqa: B006
) -> State[Report]:
    """Checks agents' memory, stamps what it can prove, and asks before it changes anything else.

    Args:
        roots: Memory folders or files. Leave empty to look in every usual place.
        offline: Make no web request. Links stay unverified.
        dry_run: Report only: write no stamp, plan or log.
        if_due: Skip the run if these roots were checked in the last seven days.
        check_all: Check the links of fresh pages too.
        judge: Have the model or agent in the settings answer what no check settles.
        as_of: Today's date for ages, stamps and the log. None is today.
        project: The project that the memory is about. Leave empty to detect it.
        state_dir: Where plans, logs and snapshots are kept. Leave empty for the usual place.
        allow_host: Private hosts whose links may be checked.
    """
    settings = settings_from(
        offline=offline,
        all=check_all,
        judge=judge,
        as_of=as_of,
        project=project,
        state_dir=state_dir,
        allow_host=allow_host,
    )
    step = Steps()

    def tell_of_failure() -> None:
        if settings.notify and (said := notify.failure(settings, step.flow_run)):
            step.terminal.tell(said)

    try:
        if answers := approval.answers(step.flow_run, settings):
            run, settled = change(step, answers.ticked, settings, answers.shown)
            run = run if answers.ticked else replace(run, message=_NOT_APPROVED)
            state = ending.state(Report(settings.as_of, run=run), settled, answers.problems)
        else:
            if step.flow_run.run_count > 1:
                get_run_logger().info("Retry: checking the pages as they are now.")
                artifacts.withdraw(step.flow_run.id)
            report = _check_if_due(step, roots, settings, dry_run=dry_run, if_due=if_due)
            state = ending.state(*_ask_and_apply(step, report, settings), unusable(report.roots))
    except ChangeFailed as error:
        state = ending.aborted(error)
    except Exception:
        tell_of_failure()
        raise
    if state.is_failed():
        tell_of_failure()
    return state


@flow(name="memory-hygiene-apply", flow_run_name=telling.run_name("apply"), persist_result=False)
def apply_plan(ids: list[str], state_dir: str = "", as_of: date | None = None) -> State[Report]:
    """Applies pending proposals that the owner has seen.

    Args:
        ids: The proposals to apply.
        state_dir: Where the plans are kept. Leave empty for the usual place.
        as_of: Today's date for confirmations and the log. Leave empty for today.
    """
    settings = settings_from(state_dir=state_dir, as_of=as_of)
    try:
        run, settled = change(Steps(), ids, settings, {})
    except ChangeFailed as error:
        return ending.aborted(error)
    return ending.state(Report(settings.as_of, run=run), settled)


def _check_if_due(step: Steps, paths: list[str], settings: Settings, *, dry_run: bool, if_due: bool) -> Report:
    if not dry_run:
        writer.recover(settings.state_dir)
    roots = step(enumerate_memory, paths, settings)
    step.terminal.report = Report(settings.as_of, roots)
    step(gates.gate_roots, roots, settings)
    existing = [root.path for root in roots if root.state == "EXISTS"]
    if not existing:
        raise HygieneError("; ".join(unusable(roots)))
    if if_due and (log := runlog.holding_back(settings, existing)):
        message = f"Skipped: checked on {log.date}, which is under {settings.cadence_days} days ago."
        return Report(settings.as_of, roots, run=Run("skipped", log.path, counts=log.counts, message=message))
    trigger = "cron" if step.flow_run.auto_scheduled or if_due else "on_demand"
    return check(step, roots, settings, trigger, dry_run=dry_run)


def _ask_and_apply(step: Steps, report: Report, settings: Settings) -> tuple[Report, Settled | None]:
    """The run is already recorded, so no answer, a timeout and a retry all mean no, and cost nothing."""
    assert report.run
    if report.run.state == "skipped":
        return report, None
    step.terminal.report = report
    artifact = telling.found(report, step.flow_run)
    if report.run.state != "pending":
        return report, None
    if step.terminal.ask is None:
        waiting = f"{plural(len(report.proposals), 'proposal is', 'proposals are')} waiting for approval."
        said = notify.send(settings, step.flow_run, waiting, review=True)
        page = links.review_page(step.flow_run)
        if step.flow_run.deployment_id:
            approval.suspend(report, artifact, page, settings)
        advice = "Settle with `memory-hygiene review`, or " + (f"at {page}" if page else "`memory-hygiene apply ID…`.")
        return replace(report, run=replace(report.run, message=f"{waiting} {advice} {said}".strip())), None
    name = Names(report.roots)
    shown = {each.id: ending.title(each, name) for each in report.proposals}
    step.terminal.progress("")
    if not (ids := step.terminal.ask(report)):
        declined = replace(report.run, state="completed", message=_NOT_APPROVED)
        return replace(report, run=declined), Settled(left=(*shown.values(),))
    done, settled = change(step, ids, settings, shown)
    done = replace(done, snapshot=done.snapshot or report.run.snapshot, counts=done.counts or report.run.counts)
    return replace(report, run=replace(done, log=report.run.log, stamped=report.run.stamped)), settled
