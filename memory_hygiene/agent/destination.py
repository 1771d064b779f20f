"""Which root a note goes to, and whether the agent will find it there."""

import os
from collections.abc import Sequence

from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS, claude_settings, projects
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claude_imports import is_claudes, is_loaded
from memory_hygiene.pages.page import SUFFIXES


def destination(roots: Sequence[Root], settings: Settings, *, named: bool) -> Root:
    """The one root that a note is meant for. A subagent's memory is chosen only where there is no other.

    Unless the roots were `named` by the caller, a folder that Claude Code does not load is never chosen.
    """
    working = projects.started_in(settings)
    fit = [root for root in roots if not unwritable(root)]
    fit = [root for root in fit if not LAYOUTS[root.layout].for_subagent] or fit
    if not named:
        fit = [root for root in fit if not is_claudes(root, working) or is_loaded(root, working)]
        if all(LAYOUTS[root.layout].for_subagent for root in fit):
            folder, why_not = claude_settings.loaded(working)
            own = next((root for root in roots if folder and str(root.path) == os.path.realpath(folder)), None)
            why = f"{own.path} {unwritable(own)}" if own else why_not or f"{folder} cannot be used"
            raise Refused(f"{why}; nothing was written. Name the root to write to")
    fit = [root for root in fit if root.state == "EXISTS"] or fit
    fit = [root for root in fit if root.pages or root.index] or fit
    if len(fit) > 1:
        raise HygieneError(f"name the root to write to: {', '.join(str(root.path) for root in fit)}")
    return (fit or roots)[0]


def unwritable(root: Root) -> str:
    """Why no note can go there, or an empty string."""
    if root.state == "UNREADABLE":
        return f"cannot be read: {root.problem}"
    layout = LAYOUTS[root.layout]
    if root.single_file or (root.state == "ABSENT" and root.path.suffix.lower() in SUFFIXES):
        return "is a single file, and a page needs a folder"
    if layout.refuses_notes:
        return layout.refuses_notes
    if root.state == "ABSENT" and layout.catch_all and not os.path.isdir(root.path.parent):
        return "does not exist, and nor does the folder above it"
    return ""


def not_loaded(root: Root, settings: Settings) -> str:
    """A warning for a folder of Claude Code's that is loaded neither here nor in its own project."""
    working = projects.started_in(settings)
    if not is_claudes(root, working) or any(is_loaded(root, each) for each in (working, root.project) if each):
        return ""
    folder, why_not = claude_settings.loaded(working)
    return (
        f"Warning: this folder is not loaded by Claude Code: {why_not or f'here it loads {folder}'}. "
        f"To have it loaded, import its {INDEX} in CLAUDE.md with @."
    )
