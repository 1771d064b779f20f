from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.changes.apply import Applied, apply
from memory_hygiene.changes.snapshot import Snapshot
from memory_hygiene.changes.writer import Writer
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.tasks.stage import stage


@stage("stamp")
def stamp_pages(
    held: Writer | None, stamps: Sequence[Proposal], roots: Sequence[Root], settings: Settings, taken: Snapshot | None
) -> Applied:
    """Writes `verified_at` into the stale pages that were verified."""
    return apply(held, stamps, roots, settings, taken.path, "stamp") if held and taken else Applied()
