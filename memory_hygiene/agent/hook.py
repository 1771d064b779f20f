"""Claude Code's hook. It runs on every file that the agent opens, so it decides with almost no imports whether
that file can be memory at all."""

import json
import os
import sys

TOOLS = ("Read", "Write", "Edit", "MultiEdit")
_SUFFIXES = (".md", ".markdown", ".mdc", "rules")
_FOLDER_ENDS = ("memory", "memories", "memory-local", "bank", "rules", "instructions", "cline_docs")
_FILE_STARTS = ("claude.", "agents.", "gemini.", "memory.", "copilot-instructions.", ".")
_TIERS = ("core.md", "working.md", "long-term.md")


def answer() -> int:
    """Always 0: whatever goes wrong, the agent is not blocked."""
    try:
        if sys.stdin.isatty():
            print("Claude Code runs this command; `memory-hygiene hook install` sets that up.", file=sys.stderr)
            return 0
        event = json.loads(sys.stdin.buffer.read())
        name = event["hook_event_name"]
        cwd = os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or os.getcwd()
        tool, file = "", ""
        if name == "PostToolUse" and (tool := event.get("tool_name", "Read")) in TOOLS:
            file = os.path.join(event.get("cwd") or cwd, os.path.expanduser(event["tool_input"]["file_path"]))
        if name == "SessionStart" or (file and _may_be_memory(file, cwd)):
            from memory_hygiene.agent import deadline

            cwd = _checkout_at_hand(cwd, event.get("cwd") or cwd)
            deadline.respond(name, cwd, file, tool != "Read", str(event.get("session_id") or ""))
    except Exception as error:
        # Only the kind of error: its text could quote what the agent was writing.
        print(
            f"memory-hygiene hook: the event on standard input is not usable ({type(error).__name__})", file=sys.stderr
        )
    return 0


def _checkout_at_hand(started: str, now: str) -> str:
    """The agent can enter a worktree in mid-session, and its variable then still names the folder that it left."""
    if now == started:
        return started
    from pathlib import Path

    from memory_hygiene.core import places
    from memory_hygiene.repo.checkouts import main_of

    old, new = (places.repository_of(Path(os.path.realpath(each))) for each in (started, now))
    return str(new) if old and new and old != new and main_of(old) == main_of(new) else started


def _may_be_memory(file: str, cwd: str) -> bool:
    """Errs towards yes; the layouts have the last word."""
    if not file.lower().endswith(_SUFFIXES):
        return False
    for path in (file, os.path.realpath(file)):
        *folders, name = os.path.abspath(path).lower().split(os.sep)
        if name.startswith(_FILE_STARTS) or name in _TIERS or folders[-3:-1] == ["data", "agents"]:
            return True
        if any(folder.endswith(_FOLDER_ENDS) for folder in folders[-6:]):
            return True
        for depth in range(3):  # a setting can move memory to a folder of any name
            path = os.path.dirname(path)
            if depth and os.path.lexists(os.path.join(path, ".git")):
                break
            if os.path.exists(os.path.join(path, "MEMORY.md")):
                return True
    return any(os.path.realpath(file).startswith(folder) for folder in _named_in_settings(cwd))


def _named_in_settings(cwd: str) -> list[str]:
    """The agent writes a folder's first page before its index, and until then only a setting shows what it is."""
    user, found = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), []
    for file in (f"{user}/settings.json", f"{cwd}/.claude/settings.json", f"{cwd}/.claude/settings.local.json"):
        if os.path.isfile(file):
            try:
                with open(file, "rb") as opened:
                    found.append(os.path.realpath(os.path.expanduser(json.load(opened)["autoMemoryDirectory"])))
            except (OSError, ValueError, KeyError, TypeError, RecursionError):
                continue
    return found
