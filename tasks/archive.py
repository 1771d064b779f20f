from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.changes.apply import Applied, apply
from memory_hygiene.changes.snapshot import Snapshot
from memory_hygiene.changes.writer import Writer
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.tasks.stage import stage


@stage("archive and update")
def archive_and_update(
    held: Writer, approved: Sequence[Proposal], roots: Sequence[Root], settings: Settings, taken: Snapshot | None
) -> Applied:
    """Makes the approved changes, as one."""
    return apply(held, approved, roots, settings, taken.path if taken else None)
