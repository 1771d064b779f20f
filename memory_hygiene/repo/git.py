"""The one way to run git. A scanned repository's configuration can name programs, so those are switched off."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.errors import HygieneError

_CONFIG = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "log.follow=false",
    "log.showRoot=true",
    "diff.relative=false",
    "diff.noprefix=false",
    "diff.mnemonicPrefix=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
    "protocol.allow=never",
    "gc.auto=0",
    "core.deltaBaseCacheLimit=16m",  # a larger one costs more in fresh memory than it saves
)
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", "sequencer")
_BUFFER = 1 << 16  # bytes
_SHOWS_DIFFS = {"log", "show", "diff", "diff-tree", "diff-index"}
# A git hook exports these for the repository that it runs in, which need not be the one we ask.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_EXTERNAL_DIFF")
_ENVIRONMENT = {
    "GIT_FLUSH": "1",  # or a process that stays open would never answer
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitError(HygieneError):
    pass


class Checkout(NamedTuple):
    top: Path
    head: str  # empty before the first commit
    shallow: bool


def start(folder: Path, command: str, *arguments: str, variables: Mapping[str, str] = {}) -> subprocess.Popen[bytes]:
    """Starts git with all three streams piped. Text from memory belongs on standard input, never in `arguments`."""
    config = [part for setting in _CONFIG for part in ("-c", setting)]
    safety = ["--no-ext-diff", "--no-textconv"] if command in _SHOWS_DIFFS else []
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED} | _ENVIRONMENT
    argv = ["git", "--no-pager", *config, "-C", str(folder), command, *safety, *arguments]
    try:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            argv, bufsize=_BUFFER, stdin=pipe, stdout=pipe, stderr=pipe, env={**environment, **variables}
        )
    except OSError as error:
        raise GitError(f"git could not be started: {error.strerror}") from error
    if sys.platform == "linux" and process.stdout:
        import fcntl

        # Git then waits less for its reader. Popen's own `pipesize` would fail where the system refuses.
        with suppress(OSError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 8 * _BUFFER)
    return process


def git(
    folder: Path,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    variables: Mapping[str, str] = {},
) -> bytes:
    # Nothing is read until git is done, so it need not flush after each commit.
    process = start(folder, command, *arguments, variables={"GIT_FLUSH": "0", **variables})
    output, errors = process.communicate(stdin)
    if process.returncode not in ok:
        reason = errors.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"{folder}: git {command} failed: {reason}")
    return output


def index_of_commit() -> dict[str, str]:
    """As `variables`. For `git commit -a` or `git commit PATH`, a hook is given an index of that commit's own."""
    return {"GIT_INDEX_FILE": os.path.abspath(file)} if (file := os.environ.get("GIT_INDEX_FILE")) else {}


def checkout_of(folder: Path) -> Checkout | None:
    """None outside a work tree, or where git is not installed."""
    asked = ("--show-toplevel", "--is-shallow-repository", "--verify", "--quiet", "HEAD^{commit}")
    try:
        top, shallow, head, *_ = os.fsdecode(git(folder, "rev-parse", *asked, ok=(0, 1))).split("\n")
    except (GitError, ValueError):
        return None
    return Checkout(Path(top), head, shallow == "true")


def branch_tips(folder: Path) -> bytes:
    """Changes whenever HEAD or a branch moves. Empty outside a repository."""
    try:
        return git(folder, "rev-parse", "--is-shallow-repository", "--branches", "--remotes", "HEAD", ok=(0, 128))
    except GitError:
        return b""


def refusal_of(folder: Path) -> str:
    """Why git will not read the repository around the folder. Empty where it will, or where there is none."""
    if not (top := places.repository_of(folder)):
        return ""
    try:
        git(top, "rev-parse", "--git-dir")
    except GitError as error:
        reason = str(error).rpartition("fatal: ")[2]
        if "dubious ownership" in reason or "unsafe repository" in reason:
            trust = f"git config --global --add safe.directory {shlex.quote(str(top))}"
            return f"git refuses {top} because of its ownership; if you trust it, run `{trust}`"
        # A stray folder named `.git` makes no repository.
        return "" if reason.startswith("not a git repository (or any") else f"git cannot read {top}: {reason}"
    return ""


def is_mid_merge(folder: Path) -> bool:
    """Whether the work tree is halfway through a merge, rebase, cherry-pick or revert, or has unmerged files."""
    try:
        own = Path(os.fsdecode(git(folder, "rev-parse", "--absolute-git-dir")).removesuffix("\n"))
        return any(os.path.lexists(own / name) for name in _UNFINISHED) or bool(git(folder, "ls-files", "-u", ":/"))
    except GitError:
        return False
