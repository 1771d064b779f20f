"""The tasks that write to memory, and the snapshot that comes before them."""

from collections.abc import Sequence

from prefect.logging import get_run_logger

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.apply import Applied, apply
from memory_hygiene.changes.restore import Restoration, restore
from memory_hygiene.changes.snapshot import Snapshot
from memory_hygiene.changes.writer import Writer
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import restoration
from memory_hygiene.reports.markdown import code, fence
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


@stage("snapshot")
def take_snapshot(held: Writer | None, roots: Sequence[Root], needed: bool) -> Snapshot | None:
    """Writes a tarball of every root, but only when something is about to change."""
    if held is None or not needed:
        return None
    taken = snapshot.take(roots, held.state_dir)
    lines = [
        f"{code(taken.path)} ({taken.path.stat().st_size:,} bytes) is an exact copy, secrets included, of:\n",
        *(f"- {code(root.path)}" for root in roots if root.state == "EXISTS"),
        f"\nTo bring it back: {code(f'memory-hygiene restore {taken.path.name}')}",
    ]
    publish("snapshot", "The way back", "\n".join(lines))
    return taken


@stage("stamp")
def stamp_pages(
    held: Writer | None, stamps: Sequence[Proposal], roots: Sequence[Root], settings: Settings, taken: Snapshot | None
) -> Applied:
    """Writes `verified_at` into the stale pages that were verified."""
    return apply(held, stamps, roots, settings, taken.path, "stamp") if held and taken else Applied()


@stage("archive and update")
def archive_and_update(
    held: Writer, approved: Sequence[Proposal], roots: Sequence[Root], settings: Settings, taken: Snapshot | None
) -> Applied:
    """Makes the approved changes, as one."""
    return apply(held, approved, roots, settings, taken.path if taken else None)


@stage("restore")
def restore_memory(
    settings: Settings, snapshot: str, pages: Sequence[str], preview: bool, roots: Sequence[str], asked_at: float
) -> Restoration:
    """Undoes the last change, or brings back a snapshot."""

    def announce(planned: Restoration) -> None:
        get_run_logger().info(restoration.headline(planned, "will"))

    done = restore(settings, snapshot, pages, preview=preview, roots=roots, asked_at=asked_at, announce=announce)
    publish("restored", "What the restore changes", fence(restoration.as_text(done, preview=preview), "diff"))
    if done.kept:
        raise HygieneError("; ".join(done.kept))
    return done
