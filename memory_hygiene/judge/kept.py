"""The answers on record, as one of the checks. A root that has none loads nothing more."""

import os

from memory_hygiene.core.model import Results
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.state import answers


def check(memory: Memory) -> Results:
    project = memory.root.project
    is_shared = project is not None and os.path.isfile(project / answers.SHARED_FILE)
    if not (is_shared or os.path.isdir(memory.settings.state_dir / answers.FOLDER)):
        return Results()
    from memory_hygiene.judge import outcomes

    return outcomes.of(memory)
