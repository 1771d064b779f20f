from __future__ import annotations

from collections.abc import Sequence

from prefect.logging import get_run_logger

from memory_hygiene.changes.restore import Restoration, restore
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import restoration
from memory_hygiene.reports.markdown import fence
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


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
