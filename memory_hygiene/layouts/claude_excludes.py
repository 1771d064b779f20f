"""The instruction files that the setting `claudeMdExcludes` keeps Claude Code from loading."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.layouts import claude_settings, imports
from memory_hygiene.text import globs

WHY = "claudeMdExcludes"
_MOST = 200  # globs


def among(files: Iterable[Path], working: Path) -> set[Path]:
    """For a conversation begun in this folder. A glob must spell the whole absolute path."""
    own = [file for file in files if file.name.startswith("CLAUDE.") or imports.is_claude_rule(file)]
    given = claude_settings.excludes(working)[:_MOST] if own else []
    patterns = [globs.exact(each) for glob in given for each in globs.alternatives(glob)]
    fitting = (file for file in own if any(re.fullmatch(each, file.as_posix()) for each in patterns))
    return {file for file in fitting if not _serves_another_agent(file)}


def _serves_another_agent(file: Path) -> bool:
    return any(os.path.realpath(file.with_name(name)) == os.path.realpath(file) for name in ("AGENTS.md", "GEMINI.md"))
