from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.core.model import Entry, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import opened
from memory_hygiene.tasks.stage import stage


@stage("classify")
def classify_entries(roots: Sequence[Root], settings: Settings) -> tuple[Entry, ...]:
    """Gives every page a type, an age and a freshness."""
    with opened(roots, settings) as memories:
        return tuple(entry for memory in memories for entry in classify(memory))
