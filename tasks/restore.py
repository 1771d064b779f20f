from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.changes.restore import restore
from memory_hygiene.errors import HygieneError
from memory_hygiene.reports import restoration
from memory_hygiene.reports.markdown import fence
from memory_hygiene.settings import Settings
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


@stage("restore")
def restore_memory(settings: Settings, snapshot: str, pages: Sequence[str], preview: bool) -> None:
    """Undoes the last change, or brings back a snapshot."""
    done = restore(settings, snapshot, pages, preview=preview)
    publish("restored", "What the restore changes", fence(restoration.as_text(done, preview=preview), "diff"))
    if done.kept:
        raise HygieneError("; ".join(done.kept))
