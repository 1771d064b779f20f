from __future__ import annotations

from collections.abc import Sequence

from memory_hygiene.core.model import Entry, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline.scan import judged
from memory_hygiene.tasks.stage import stage


@stage("judge")
def ask_judge(roots: Sequence[Root], entries: Sequence[Entry], results: Results, settings: Settings) -> Results:
    """Adds a language model's objections to the mechanical results."""
    with opened(roots, settings, entries) as memories:
        return Results.join([results, judged(memories, results)])
