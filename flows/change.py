"""The second half: from approved proposals to a recorded change."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from memory_hygiene.changes import writer
from memory_hygiene.changes.apply import Applied, about_to_change
from memory_hygiene.changes.restore import undone_on_failure
from memory_hygiene.flows.steps import Steps
from memory_hygiene.model import Run
from memory_hygiene.pipeline import pending, recording
from memory_hygiene.roots import relist
from memory_hygiene.settings import Settings
from memory_hygiene.state import plans
from memory_hygiene.tasks import gates
from memory_hygiene.tasks.archive import archive_and_update
from memory_hygiene.tasks.record import record_change
from memory_hygiene.tasks.snapshot import take_snapshot


def change(step: Steps, ids: Collection[str], settings: Settings) -> Run:
    """An id that is no longer pending, because it was settled elsewhere or a newer run replaced it, is refused."""
    wanted = set(ids)
    with writer.locked(settings.state_dir, [plan.root.path for plan in _plans_with(wanted, settings)]) as held:
        # Read again: another command may have settled some while we waited for the lock.
        affected = [plan for plan in _plans_with(wanted, settings) if plan.root.path in held.roots]
        # Plans from different runs may overlap, as a folder's and one of its files', and so share a proposal.
        approved = [*{each.id: each for plan in affected for each in plan.proposals if each.id in wanted}.values()]
        gone = tuple(f"{name}: it is no longer pending" for name in sorted(wanted - {each.id for each in approved}))
        if not approved:
            return Run("completed", refused=gone)
        roots = [root for plan in affected for root in relist([plan.root], settings)]

        step(gates.gate_change_counts, recording.accounts(affected, Applied()), Applied(), settings)
        taken = step(take_snapshot, held, roots, about_to_change(approved, roots).changes_files)
        step(gates.gate_snapshot, taken, roots, approved)
        applied = step(archive_and_update, held, approved, roots, settings, taken)
        with undone_on_failure(held, applied.record):
            books = recording.accounts(affected, applied)
            step(gates.gate_change_counts, books, applied, settings)
            run = step(record_change, affected, applied, books, settings)
    return replace(run, refused=run.refused + gone)


def _plans_with(ids: set[str], settings: Settings) -> list[plans.Plan]:
    return [plan for plan in pending.load(settings) if any(each.id in ids for each in plan.proposals)]
