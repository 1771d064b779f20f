"""The second half: from approved proposals to a recorded change."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from memory_hygiene.changes import restore_plans, writer
from memory_hygiene.changes.apply import Applied, about_to_change
from memory_hygiene.changes.restore import undone_on_failure
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Proposal, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows import outcome
from memory_hygiene.flows.ending import ChangeFailed, Settled, title
from memory_hygiene.flows.steps import Steps
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pipeline import pending, recording
from memory_hygiene.reports.summary import Names
from memory_hygiene.state import plans
from memory_hygiene.tasks import gates
from memory_hygiene.tasks.change import archive_and_update, take_snapshot
from memory_hygiene.tasks.record import record_change

_GONE = "it is no longer pending: a newer run replaced it, or it was settled elsewhere"


def change(step: Steps, ids: Collection[str], settings: Settings, shown: Mapping[str, str]) -> tuple[Run, Settled]:
    """An id that is no longer pending is refused. `shown` has each offered id's title, to name it all the same."""
    wanted = set(ids)
    with writer.locked(settings.state_dir, [plan.root.path for plan in _plans_with(wanted, settings)]) as held:
        # Read again: another command may have settled some while we waited for the lock.
        affected = [plan for plan in _plans_with(wanted, settings) if plan.root.path in held.roots]
        # Plans from different runs may overlap, as a folder's and one of its files', and so share a proposal.
        approved = [*{each.id: each for plan in affected for each in plan.proposals if each.id in wanted}.values()]
        gone = sorted(wanted - {each.id for each in approved})
        name = Names(plan.root for plan in affected)
        titles = {each.id: title(each, name) for each in approved} | dict(shown)
        named = {each: titles.get(each, each) for each in ids}
        try:
            run, applied = _apply(step, held, affected, approved, settings)
        except HygieneError as error:
            raise ChangeFailed(str(error), [*named.values()]) from error
        waiting = {each.id for plan in plans.stored(settings.state_dir) for each in plan.proposals}
    why = dict.fromkeys(gone, _GONE) | {key: _in_short(cause, approved, name) for key, cause in applied.refused.items()}
    outcome.save(step.flow_run, approved, applied, why, name)
    refused = (*run.refused, *(f"{each}: it is no longer pending" for each in gone))
    return replace(run, refused=refused), Settled(
        tuple(named[each.id] for each in applied.accepted if each.action != "investigate"),
        tuple(named[each.id] for each in applied.accepted if each.action == "investigate"),
        tuple(f"{named[each]}: {cause}" for each, cause in why.items()),
        tuple(text for each, text in shown.items() if each in waiting and each not in wanted),
    )


def _apply(
    step: Steps, held: writer.Writer, affected: list[plans.Plan], approved: list[Proposal], settings: Settings
) -> tuple[Run, Applied]:
    if not approved:
        return Run("completed"), Applied()
    roots = [root for plan in affected for root in relist([plan.root], settings)]
    step(gates.gate_change_counts, recording.accounts(affected, Applied()), Applied(), settings)
    taken = step(take_snapshot, held, roots, about_to_change(approved, roots).changes_files)
    step(gates.gate_snapshot, taken, roots, approved)
    applied = step(archive_and_update, held, approved, roots, settings, taken)
    try:
        with undone_on_failure(held, applied.record):
            accounts = recording.accounts(affected, applied)
            step(gates.gate_change_counts, accounts, applied, settings)
            return step(record_change, affected, applied, accounts, settings), applied
    except Exception:
        with suppress(HygieneError):  # the first failure is the one to tell
            restore_plans.unmark(settings.state_dir, applied.accepted, applied.record)
        raise


def _in_short(cause: str, approved: list[Proposal], name: Names) -> str:
    for path in {each.path for each in approved}:
        cause = cause.replace(str(path), name(path))
    return cause


def _plans_with(ids: set[str], settings: Settings) -> list[plans.Plan]:
    return [plan for plan in pending.load(settings) if any(each.id in ids for each in plan.proposals)]
