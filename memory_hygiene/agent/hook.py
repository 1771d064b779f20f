"""Claude Code's hook. It runs on every file that the agent opens and every command that it runs, so it decides with
almost no imports whether there can be anything to say."""

import json
import os
import re
import sys

from memory_hygiene.agent import turns

TOOLS = ("Read", "Write", "Edit", "MultiEdit")
COMMANDS = ("Bash", "PowerShell", "NotebookEdit", "mcp__")  # how the names begin of tools that may change any file
_SUFFIXES = (".md", ".markdown", ".mdc", "rules")
_FOLDER_ENDS = ("memory", "memories", "memory-local", "bank", "rules", "instructions", "cline_docs")
_FILE_STARTS = ("claude.", "agents.", "gemini.", "memory.", "copilot-instructions.", ".")
_TIERS = ("core.md", "working.md", "long-term.md")
# Whoever else edits the checkout while the agent only looks at it is not to be taken for the agent.
_LOOKS = r"\s*(?:cd|ls|cat|head|tail|wc|grep|rg|pwd|git (?:status|log|diff|show|grep|blame))(?: [^<>`$]*)?"
_OWN_TOOL = r"mcp__.*memory.hygiene__"
_GOES_TO = r"""(?:\bcd|\bpushd| -C) +["']?([^\s"';&|)]+)"""


def answer() -> int:
    """Always 0: a failure of ours never holds the agent up."""
    try:
        if sys.stdin.isatty():
            print("Claude Code runs this command; `memory-hygiene hook install` sets that up.", file=sys.stderr)
            return 0
        given = json.loads(sys.stdin.buffer.read())
        name, conversation = given["hook_event_name"], str(given.get("session_id") or "")
        started = os.environ.get("CLAUDE_PROJECT_DIR") or given.get("cwd") or os.getcwd()
        cwd, tool, file = given.get("cwd") or started, given.get("tool_name", "Read"), ""
        if name == "PostToolUse" and tool in TOOLS:
            file = os.path.join(cwd, os.path.expanduser(given["tool_input"]["file_path"]))
            if tool != "Read":
                turns.note_edit(conversation, file)
        elif name.startswith("PostToolUse") and tool.startswith(COMMANDS):
            for folder in _changed_by(tool, given.get("tool_input"), cwd):
                turns.note(conversation, "ran", folder)
        if (
            name in ("SessionStart", "UserPromptSubmit")
            or (name == "Stop" and turns.Turn(conversation).has_acted)
            or (file and _may_be_memory(file, started))
        ):
            from memory_hygiene.agent import deadline
            from memory_hygiene.repo import checkouts

            goes_on = bool(given.get("stop_hook_active")) or given.get("source") == "compact"
            cwd = checkouts.worked_in(started, cwd)
            deadline.respond(deadline.Event(name, conversation, cwd, file, tool != "Read", goes_on))
    except Exception as error:
        # Only the kind of error: its text could quote what the agent was writing.
        print(
            f"memory-hygiene hook: the event on standard input is not usable ({type(error).__name__})", file=sys.stderr
        )
    return 0


def _changed_by(tool: str, given: object, cwd: str) -> list[str]:
    """The folders in which a command may have changed files. Of its words, only those that name one are kept."""
    command = str(given.get("command", "")) if isinstance(given, dict) else ""
    if re.match(_OWN_TOOL, tool) or all(re.fullmatch(_LOOKS, each) for each in re.split(r"[;|&\n]+", command.strip())):
        return []
    named = (os.path.join(cwd, os.path.expanduser(each)) for each in re.findall(_GOES_TO, command))
    return [cwd, *filter(os.path.isdir, named)]


def _may_be_memory(file: str, cwd: str) -> bool:
    """Errs towards yes; the layouts have the last word."""
    if not file.lower().endswith(_SUFFIXES) and ".clinerules" not in file:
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
