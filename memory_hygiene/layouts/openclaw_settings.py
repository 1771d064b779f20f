"""Where OpenClaw's workspaces are, and how much of a file it takes: by its variables and each `openclaw.json`."""

import os
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.layouts import json5
from memory_hygiene.layouts.base import LoadLimit, subfolders

_CHARACTERS = 20_000


def is_state(path: Path) -> bool:
    """A profile has a state folder of its own."""
    return path.name == ".openclaw" or path.name.startswith(".openclaw-")


def default_workspace() -> Path:
    return _place(os.environ.get("OPENCLAW_WORKSPACE_DIR")) or _active_state() / "workspace"


def workspaces() -> dict[Path, object]:
    """Those of every profile and agent, each with the `bootstrapMaxChars` that it is given."""
    found: dict[Path, object] = {}
    for state in dict.fromkeys((_active_state(), *sorted(filter(is_state, _home().glob(".openclaw*"))))):
        found = dict(of_state(state)) | found
    return found


def of_state(state: Path) -> Iterator[tuple[Path, object]]:
    """Where a workspace comes twice, the later one holds."""
    is_active = state == _active_state()
    file = (is_active and _place(os.environ.get("OPENCLAW_CONFIG_PATH"))) or state / "openclaw.json"
    agents = json5.read(file).get("agents")
    most, shared = (json5.get(agents, "defaults", key) for key in ("bootstrapMaxChars", "workspace"))
    usual = [folder for folder in subfolders(state) if folder.name.startswith("workspace")]
    yield from ((each, most) for each in (*usual, _place(shared) or (is_active and default_workspace())) if each)
    entries, listed = json5.get(agents, "entries"), json5.get(agents, "list")
    named = {str(json5.get(each, "id")): each for each in listed} if isinstance(listed, list) else {}
    named |= entries if isinstance(entries, dict) else {}
    for name, agent in named.items():
        base = _place(shared) or (default_workspace() if is_active else state / "workspace")
        unless_given = [base / name, state / f"workspace-{name}", *[base] * (len(named) == 1 or name == "main")]
        folder = _place(json5.get(agent, "workspace")) or next(filter(os.path.isdir, unless_given), None)
        if folder:
            yield folder, json5.get(agent, "bootstrapMaxChars") or most


def limit(workspace: Path) -> LoadLimit:
    known = workspaces() | (dict(of_state(workspace.parent)) if is_state(workspace.parent) else {})
    given = next((most for each, most in known.items() if os.path.realpath(each) == str(workspace)), None)
    most = int(given) if isinstance(given, int | float) and 1 <= given < 2**53 else _CHARACTERS
    return LoadLimit(most, "characters", "OpenClaw leaves out part of it")


def _home() -> Path:
    return _place(os.environ.get("OPENCLAW_HOME")) or Path.home()


def _active_state() -> Path:
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    name = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    return _place(os.environ.get("OPENCLAW_STATE_DIR")) or _home() / name


def _place(value: object) -> Path | None:
    is_usable = isinstance(value, str) and value.strip() and value.isprintable()
    return Path(os.path.abspath(os.path.expanduser(str(value).strip()))) if is_usable else None
