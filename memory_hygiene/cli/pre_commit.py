"""What the pre-commit framework was asked to check, as far as a hook can learn it."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.pipeline.since import is_checked_out, scan_repository, scan_since
from memory_hygiene.repo.git import git

_ALL_FILES = r"--al[a-z-]*|-v*av*"  # its parser takes abbreviations


def scan(paths: Sequence[str], since: str | None, settings: Settings, progress: Callable[[str], None]) -> Report:
    """A `since` from the hook's own `args` outranks the rest."""
    first, last = (os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO"))
    is_commit = "GIT_INDEX_FILE" in os.environ  # git sets it for a commit's hooks
    words = [] if is_commit else _callers_words()
    is_all = any(re.fullmatch(_ALL_FILES, word) for word in words)
    # With these two options, pre-commit leaves unstaged work in place.
    settings = replace(settings, staged=not is_all and "--files" not in words)
    if since is not None:
        return scan_since(paths, since, settings, progress)
    if first and last:
        if is_checked_out(settings.cwd, last):
            return scan_since(paths, first, settings, progress, until=last)
        problem = f"--to-ref {last} is not checked out, and memory is checked against the files on disk"
        if "PRE_COMMIT_REMOTE_NAME" not in os.environ:
            raise HygieneError(f"{problem}; switch to it first")
        return Report(settings.as_of, skipped=(problem,), since=first)  # no reason to stop the push of another branch
    # Where the options cannot be read, a run with nothing staged can only be meant for everything.
    if is_all or not (is_commit or "run" in words or "try-repo" in words or _is_any_staged(settings.cwd)):
        return scan_repository(paths, replace(settings, staged=False), progress)
    return scan_since(paths, "HEAD", settings, progress)


def _callers_words() -> list[str]:
    """No variable tells of --all-files. File names would, but they could not be told from the ROOTs in `args`."""
    with suppress(OSError):
        return os.fsdecode(Path(f"/proc/{os.getppid()}/cmdline").read_bytes()).split("\0")
    with suppress(OSError, subprocess.SubprocessError):
        argv = ["ps", "-ww", "-o", "args=", "-p", str(os.getppid())]
        return os.fsdecode(subprocess.run(argv, capture_output=True, timeout=10, check=True).stdout).split()
    return []


def _is_any_staged(folder: Path) -> bool:
    return bool(git(folder, "diff", "--cached", "--name-only", "--no-renames"))
