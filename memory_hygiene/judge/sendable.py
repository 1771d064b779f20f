"""Which of a project's files a model may be shown, and so may quote."""

import re
from pathlib import PurePosixPath

from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.state.answers import SHARED_FILE
from memory_hygiene.text import filenames

_RULES = re.compile(
    r"(?:^|/)(?:\.(?:cursor|windsurf|cline)rules(?:/|$)|\.\w+/(?:rules|instructions|steering|memor(?:y|ies))/|copilot-instructions\.md$)"
)


def is_notes(path: str) -> bool:
    """Whether it is some agent's memory or instructions, scanned or not. One note cannot vouch for another."""
    name = PurePosixPath(path)
    is_page = path.lower().endswith(SUFFIXES)
    in_memory = is_page and (filenames.folders_in_memory(name) is not None or name.stem == "MEMORY")
    return in_memory or is_instructions(name) or bool(_RULES.search(path)) or name.name == SHARED_FILE
