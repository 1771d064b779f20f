from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.changes import snapshot
from memory_hygiene.changes.writer import Writer
from memory_hygiene.core.model import Root
from memory_hygiene.reports.markdown import code
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


@stage("snapshot")
def take_snapshot(held: Writer | None, roots: Sequence[Root], needed: bool) -> snapshot.Snapshot | None:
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
