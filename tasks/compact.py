from pathlib import Path

from memory_hygiene.changes.snapshot import Snapshot
from memory_hygiene.changes.writer import Writer
from memory_hygiene.compaction import accept, report
from memory_hygiene.compaction.outcome import Accepted, Compaction
from memory_hygiene.compaction.propose import propose
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports.markdown import fence
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


@stage("propose compaction")
def propose_compaction(top: Path, settings: Settings) -> Compaction:
    """Writes the proposal files. Memory is only read."""
    compaction = propose(top, settings)
    publish("compaction", "The proposed compaction", fence(report.as_text(compaction, settings)))
    return compaction


@stage("check proposal")
def check_proposal(top: Path) -> accept.Swap:
    """Fails unless the store is still what the proposal was made from, and nothing would be lost."""
    return accept.prepare(top)


@stage("G4 snapshot")
def gate_snapshot(taken: Snapshot | None, swap: accept.Swap) -> None:
    # Great Expectations takes seconds to import, and a proposal needs no gate.
    from memory_hygiene.expectations import snapshot
    from memory_hygiene.tasks.gates import check

    check(snapshot.gate(taken, swap.roots, swap))


@stage("swap and commit")
def swap_and_commit(held: Writer, swap: accept.Swap, taken: Snapshot | None) -> Accepted:
    return accept.swap_in(held, swap, taken.path if taken else None)
