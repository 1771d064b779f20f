"""Which root a note goes to, and whether the agent will find it there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS, claude_imports, claude_settings, projects
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.pages.page import SUFFIXES


def destination(roots: Sequence[Root], settings: Settings, *, named: bool) -> Root:
    """The one root that a note is meant for. A subagent's memory is chosen only where there is no other.

    Unless the roots were `named` by the caller, a folder that Claude Code does not load is never chosen.
    """
    working = projects.started_in(settings)
    fit = [root for root in roots if not unwritable(root)]
    fit = [root for root in fit if root.layout != "claude-subagent"] or fit
    if not named:
        loaded = claude_settings.loaded(working)
        fit = [root for root in fit if not _is_claudes(root, working) or _is_loaded(root, working)]
        if not fit or all(root.layout == "claude-subagent" for root in fit):
            own = next((root for root in roots if loaded.folder and root.path == _real(loaded.folder)), None)
            why = f"{own.path} {unwritable(own)}" if own else loaded.why_not or f"{loaded.folder} cannot be used"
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
    if not LAYOUTS[root.layout].writable and root.layout != "claim-pages":
        return f"is written only by its own program ({root.layout})"
    if root.single_file or (root.state == "ABSENT" and root.path.suffix.lower() in SUFFIXES):
        return "is a single file, and a page needs a folder"
    if root.layout == "instructions":
        return "holds instructions, which a person keeps"
    if root.state == "ABSENT" and root.layout == "folder" and not os.path.isdir(root.path.parent):
        return "does not exist, and nor does the folder above it"
    return ""


def not_loaded(root: Root, settings: Settings) -> str:
    """A warning for a folder of Claude Code's that is loaded neither here nor in its own project."""
    working = projects.started_in(settings)
    if not _is_claudes(root, working) or any(_is_loaded(root, each) for each in (working, root.project) if each):
        return ""
    folder, why_not = claude_settings.loaded(working)
    return (
        f"Warning: this folder is not loaded by Claude Code: {why_not or f'here it loads {folder}'}. "
        f"To have it loaded, import its {INDEX} in CLAUDE.md with @."
    )


def _is_claudes(root: Root, working: Path) -> bool:
    """Any folder with an index is read by Claude Code's rules, but it may well be another agent's."""
    if root.layout not in ("claude-auto", "folder"):
        return False
    own = (claude_settings.own_folder(working), working / ".claude/memory", *claude_settings.moved(working))
    return LAYOUTS["claude-auto"].certain(root.path) or root.path in map(_real, own)


def _is_loaded(root: Root, working: Path) -> bool:
    folder = claude_settings.loaded(working).folder
    if folder and root.path == _real(folder):
        return True
    return _real(root.index or root.path / INDEX) in claude_imports.imported(working)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
