"""Compaction of claim pages. It has no schedule, and with `accept` it does not ask for confirmation."""

from datetime import date

from prefect import flow
from prefect.logging import get_run_logger

from memory_hygiene.changes import writer
from memory_hygiene.compaction.outcome import Accepted, Compaction
from memory_hygiene.compaction.source import locate, lock_paths
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.flows.steps import Steps, settings_from
from memory_hygiene.flows.telling import run_name
from memory_hygiene.tasks.change import take_snapshot
from memory_hygiene.tasks.compact import check_proposal, gate_snapshot, propose_compaction, swap_and_commit


@flow(name="memory-hygiene-compact", flow_run_name=run_name("compact"), persist_result=False)
def compact(
    directory: str = "", accept: bool = False, judge: bool = False, as_of: date | None = None, state_dir: str = ""
) -> Compaction | Accepted:
    """Proposes a smaller set of claim pages, or swaps in and commits the proposal that an earlier run wrote.

    Args:
        directory: The folder that holds MEMORY.md and memory/. Leave empty for the project being worked in.
        accept: Swap the proposal in and commit it. Leave off to write a proposal and change no memory.
        judge: Ask the language model named in the settings about the classes that need judgement.
        as_of: Today's date for ages and confirmations. Leave empty for today.
        state_dir: Where the snapshot and the journal are kept. Leave empty for the usual place.
    """
    settings = settings_from(judge=judge, as_of=as_of, state_dir=state_dir)
    step = Steps()
    if accept and step.flow_run.run_count > 1:
        raise HygieneError("a retry could accept a proposal that nobody has read; start a new run instead")
    writer.recover(settings.state_dir)
    top = locate(directory, settings)
    with writer.locked(settings.state_dir, lock_paths(top)) as held:
        if not accept:
            proposed = step(propose_compaction, top, settings)
            get_run_logger().info("No memory was changed. The `compaction` artifact has the proposal.")
            return proposed
        swap = step(check_proposal, top)
        taken = step(take_snapshot, held, swap.roots, swap.changes_files)
        step(gate_snapshot, taken, swap)
        accepted = step(swap_and_commit, held, swap, taken)
    get_run_logger().info("The proposal was swapped in.")
    return accepted
