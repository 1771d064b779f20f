"""Memory layouts. To add one, write a `Layout` and list it here; the first that matches a path has it."""

import os
from pathlib import Path

from memory_hygiene.layouts.base import Layout
from memory_hygiene.layouts.claim_pages import ClaimPages
from memory_hygiene.layouts.claude import ClaudeAuto, ClaudeSubagent
from memory_hygiene.layouts.cline import Cline
from memory_hygiene.layouts.codex import Codex
from memory_hygiene.layouts.folder import Folder
from memory_hygiene.layouts.four_tier import FourTier
from memory_hygiene.layouts.gemini import Gemini
from memory_hygiene.layouts.instructions import Instructions
from memory_hygiene.layouts.openclaw import OpenClaw
from memory_hygiene.layouts.sage import Sage
from memory_hygiene.layouts.serena import Serena

_LAYOUTS = (
    Sage(),
    Codex(),
    Gemini(),
    Instructions(),
    FourTier(),
    Serena(),
    Cline(),
    ClaimPages(),
    OpenClaw(),
    ClaudeSubagent(),
    ClaudeAuto(),
)
FALLBACK = Folder(_LAYOUTS)
LAYOUTS: dict[str, Layout] = {layout.name: layout for layout in (*_LAYOUTS, FALLBACK)}


def detect(path: Path) -> Layout:
    """A page or a subfolder has the layout of the nearest root around it."""
    may_guess = (path, path.parent) if os.path.isfile(path) else (path,)
    for place in (path, *path.parents):
        for layout in _LAYOUTS:
            if layout.matches(place) if place in may_guess else layout.certain(place):
                return layout
        above = place.parent
        if place.name.startswith(".") or os.path.lexists(place / ".git"):
            break
        # A repository's top may be a root, but that makes no memory of the docs and code below it.
        if above not in may_guess and os.path.lexists(above / ".git"):
            break
    return FALLBACK
