"""Puts the hook into Claude Code's settings, and takes it out."""

import difflib
import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memory_hygiene.agent import json_text
from memory_hygiene.agent.hook import COMMANDS, TOOLS
from memory_hygiene.changes import swap
from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.text.encoding import decode
from memory_hygiene.text.secrets import mask

_OURS = r"""(?i)(?:'[^']*|"[^"]*|\S*|.* -m )memory[-_]hygiene(?:\.exe)?["']? hook"""


def groups(command: str) -> dict[str, dict[str, Any]]:
    """What each event gets. The plugin's hooks.json has the same."""
    hooks = [{"type": "command", "command": command, "timeout": 10}]
    commands = "|".join(COMMANDS) + ".*"
    return {
        "SessionStart": {"hooks": hooks},
        "UserPromptSubmit": {"hooks": hooks},
        "PostToolUse": {"matcher": "|".join([*TOOLS, commands]), "hooks": hooks},
        "PostToolUseFailure": {"matcher": commands, "hooks": hooks},
        "Stop": {"hooks": hooks},
    }


def installed(text: str) -> str:
    wanted = groups(_command())
    present = {route[1]: hook["command"] for route, hook in _ours(text)}
    if present == dict.fromkeys(wanted, _command()):
        return text
    text = uninstalled(text)
    for event, group in wanted.items():
        if "hooks" not in json.loads(text):
            text = json_text.inserted(text, (), "hooks", {})
        if event not in json.loads(text)["hooks"]:
            text = json_text.inserted(text, ("hooks",), event, [])
        text = json_text.inserted(text, ("hooks", event), None, group)
    return text


def uninstalled(text: str) -> str:
    """A group, an event or `hooks` itself goes too, where ours was all that it held."""
    for route, _ in reversed(list(_ours(text))):
        hooks = json.loads(text)["hooks"]
        holders = ((hooks[route[1]][route[2]]["hooks"], 5), (hooks[route[1]], 3), (hooks, 2))
        text = json_text.removed(text, route[: next((depth for held, depth in holders if len(held) > 1), 1)])
    return text


def change(file: Path, edit: Callable[[str], str], *, dry_run: bool) -> str:
    """Returns the diff, which is empty when there is nothing to change."""
    real = Path(os.path.realpath(file))  # settings are often a link into a repository of dotfiles
    data = swap.current(real)
    try:
        decoded = decode(data or b"")
        old = decoded.text if decoded.text.strip() else "{}\n"
        new = edit(old)
    except (Unreadable, ValueError, RecursionError) as error:
        raise HygieneError(f"{file} is not valid settings, and was left as it is: {error}") from error
    if new == old:
        return ""
    if not dry_run:
        mode = None if data is None else os.stat(real).st_mode & 0o7777
        disk.write(real, decoded.spliced([(0, len(decoded.text), new)]), mode)
    before, after = (mask(text).splitlines() for text in (decoded.text, new))
    return "\n".join(difflib.unified_diff(before, after, str(file), str(file), n=1, lineterm=""))


def _ours(text: str) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    settings = json.loads(text)
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(events, dict) or not all(isinstance(events.get(event, []), list) for event in groups("")):
        raise ValueError("it must be an object, whose `hooks` holds a list for each event")
    for event in groups(""):
        for number, group in enumerate(events.get(event, [])):
            hooks = group.get("hooks") if isinstance(group, dict) else None
            for position, hook in enumerate(hooks if isinstance(hooks, list) else ()):
                if isinstance(hook, dict) and re.fullmatch(_OURS, str(hook.get("command"))):
                    yield ("hooks", event, number, "hooks", position), hook


def _command() -> str:
    """By its whole path, because Claude Code's PATH need not be this shell's."""
    script = shutil.which("memory-hygiene", path=sysconfig.get_path("scripts"))
    return shlex.join([script, "hook"] if script else [sys.executable, "-P", "-m", "memory_hygiene", "hook"])
