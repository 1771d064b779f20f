"""Which folder Claude Code keeps its memory in. The rules are those that version 2.1.358 was seen to follow."""

import json
import os
import re
import sys
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.disk import version_of
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts import claude_projects
from memory_hygiene.repo import checkouts
from memory_hygiene.text.encoding import read_bytes

MANAGED = Path(
    {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}.get(
        sys.platform, "/etc/claude-code"
    )
)
_DIRECTORY, _ENABLED = "autoMemoryDirectory", "autoMemoryEnabled"
_LOCAL = ".claude/settings.local.json"
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_FOLDER_NAME = r"(?ai)(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[\w-]{1,64}"


class Loaded(NamedTuple):
    folder: Path | None
    why_not: str = ""  # why there is no folder that we may use


class _SettingsFile(NamedTuple):
    file: Path
    values: dict[str, Any]
    project: Path | None  # None for the user's and the administrator's files


def loaded(working: Path) -> Loaded:
    """The memory folder that Claude Code loads when it is started in this folder. It need not exist yet."""
    sources = _sources(working)
    if switch := _switched_off(sources):
        return Loaded(None, f"Claude Code's auto memory is switched off by {switch}")
    if folder := _absolute(os.environ.get("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", "")):
        return Loaded(folder)
    # The first file that has the setting decides. With a value that is of no use, the next is not asked.
    source = next((each for each in sources if _DIRECTORY in each.values), None)
    if not source or not (folder := _absolute(source.values[_DIRECTORY])):
        return Loaded(own_folder(working))
    if objection := _objection(source, folder, working):
        return Loaded(None, f"{source.file} moves Claude Code's memory to {folder}, {objection}")
    return Loaded(folder)


def moved(working: Path) -> list[Path]:
    """Every folder that a setting names and that we may read, loaded or not. Pages in any of them can go stale."""
    found = [_absolute(os.environ.get("CLAUDE_COWORK_MEMORY_PATH_OVERRIDE", ""))]
    for source in _sources(working):
        if value := source.values.get(_DIRECTORY):
            folder = _absolute(value) or _relative(value, source.project or working)
            found.append(folder if folder and not _objection(source, folder, working) else None)
    return list(dict.fromkeys(filter(None, found)))


def excludes(working: Path) -> list[str]:
    """The globs of `claudeMdExcludes`. Those of all the files count together."""
    given = (source.values.get("claudeMdExcludes") for source in _sources(working))
    return [glob for each in given if isinstance(each, list) for glob in each if isinstance(glob, str)]


def own_folder(working: Path) -> Path:
    """Where the memory is unless a setting moves it. All worktrees and subfolders of a repository share it."""
    base = Path(os.environ.get("CLAUDE_CODE_REMOTE_MEMORY_DIR") or places.claude_dir())
    return base / "projects" / folder_name(checkouts.main_of(working)) / "memory"


def folder_name(project: Path) -> str:
    """The name under `projects/`. The variable counts only together with a configuration folder of one's own."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    fixed = os.environ.get("CLAUDE_CONFIG_DIR") and re.fullmatch(_FOLDER_NAME, name)
    return name if fixed else claude_projects.name_for(project)


def files(working: Path) -> dict[Path, Path | None]:
    """The settings files, strongest first, each with the project folder that it lies in."""
    main = checkouts.main_of(working)
    managed = [*sorted(MANAGED.glob("managed-settings.d/*.json"), reverse=True), MANAGED / "managed-settings.json"]
    found: dict[Path, Path | None] = dict.fromkeys(managed)
    if os.path.lexists(main / ".git"):
        found[main / _LOCAL] = main
    found |= {working / _LOCAL: working, working / ".claude/settings.json": working}
    return found | {places.claude_dir() / "settings.json": None}


def _sources(working: Path) -> list[_SettingsFile]:
    found = []
    for file, project in files(working).items():
        try:
            values = json.loads(read_bytes(file)[0])
        except (Unreadable, ValueError, RecursionError):
            continue
        if not isinstance(values, dict):
            continue
        # One value of the wrong type makes the agent pass over the whole file.
        if isinstance(values.get(_DIRECTORY, ""), str) and isinstance(values.get(_ENABLED, True), bool):
            found.append(_SettingsFile(file, values, project))
    return found


def _switched_off(sources: list[_SettingsFile]) -> str:
    """What switches auto memory off, or an empty string."""
    variables = dict(os.environ)
    for source in reversed(sources):
        variables |= given if isinstance(given := source.values.get("env"), dict) else {}
    for name in ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_SIMPLE"):
        if str(variables.get(name)).strip().lower() in _YES:
            return name
    if str(variables.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY")).strip().lower() in _NO:
        return ""
    source = next((each for each in sources if _ENABLED in each.values), None)
    return f"{_ENABLED} in {source.file}" if source and not source.values[_ENABLED] else ""


def _absolute(value: str) -> Path | None:
    """The agent takes an absolute path, or one below `~/`, and nothing else."""
    value = unicodedata.normalize("NFC", value)
    if value.startswith(("~/", "~" + os.sep)):
        folder = Path(os.path.normpath(f"{Path.home()}/{value[2:]}"))
        usable = Path.home() in folder.parents
    else:
        folder = Path(os.path.normpath(value))
        usable = folder.is_absolute() and len(str(folder)) > 2
    return folder if usable and value.isprintable() else None


def _relative(value: str, project: Path) -> Path | None:
    usable = value.isprintable() and not value.startswith("~") and not os.path.isabs(value)
    return Path(os.path.normpath(project / value)) if usable else None


def _objection(source: _SettingsFile, folder: Path, working: Path) -> str:
    real, top = Path(os.path.realpath(folder)), places.checkout_or_folder(working)
    tops = (top, checkouts.main_of(top))
    if any(each.is_relative_to(real) for each in tops):
        return "which holds the whole project"
    if source.project is None or any(each in real.parents and ".git" not in real.parts for each in tops):
        return ""
    if source.file == source.project / _LOCAL and not _is_tracked(source.file, version_of(source.file)):
        return ""
    return "and a file that can come with a clone is not followed out of the project"


@lru_cache
def _is_tracked(file: Path, version: str) -> bool:
    """`version` only keys the cache: a checkout that brings the file also writes it."""
    from memory_hygiene.repo.git import GitError, git

    if not (top := places.repository_of(file.parent.parent)):
        return False
    # A tracked `.claude` is a link or a submodule, and brings the file with it. Some disks ignore case.
    names = [each.relative_to(top).as_posix() for each in (file.parent, file)]
    try:
        listed = os.fsdecode(git(top, "ls-files", "-z", "--", f":(literal,icase){names[0]}"))
    except GitError:
        return True
    return not {name.lower() for name in names}.isdisjoint(listed.lower().split("\0"))
