"""The hook's answers, worked out ahead. Looking one up imports none of the checks, which alone would take too long.

Only a commit can prove a claim false, so silence holds until a branch, the memory, the settings or the day changes.
A warning also lapses when any file of the project changes, because an uncommitted edit can make a claim true again.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import digests
from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import branch_tips
from memory_hygiene.state import reads

_VARIABLES = (
    "MEMORY_HYGIENE_", "XDG_", "LOGNAME", "USER", "HOME",
    "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME", "CLAUDE_CODE_REMOTE_MEMORY_DIR", "CLAUDE_COWORK_MEMORY_",
)  # fmt: skip


class Basis(NamedTuple):
    """What one root's answers were drawn from."""

    root: str
    state_dir: str
    project: str
    files: list[str]  # the memory and the settings
    mark: str

    @staticmethod
    def taken(root: str, state_dir: str, project: str, files: list[str]) -> Basis:
        variables = sorted(pair for pair in os.environ.items() if pair[0].startswith(_VARIABLES))
        tips = project and branch_tips(Path(project))
        return Basis(root, state_dir, project, files, mark_of(files, time.strftime("%F"), variables, tips))


class Answer(NamedTuple):
    text: str
    counts: bool = True  # as a read of a page, which the index is not
    certain: bool = True  # False: the checks must run, and the text stands only if they are late


def save(cache: Cache, cwd: str, basis: Basis, code: tuple[list[str], str], answers: Mapping[str, Answer]) -> None:
    """`code` is the project's files and folders, with their mark. A page's answer is keyed by its path."""
    cache.put("hook-root", f"{cwd}\0{basis.root}", "", basis)
    cache.put("hook-code", f"{cwd}\0{basis.root}", basis.mark, code)
    for key, answer in answers.items():
        cache.put("hook-page", f"{cwd}\0{key}", "", [basis.root, basis.mark, answer])


def look_up(cache: Cache, cwd: str, key: str) -> tuple[Answer, Basis] | None:
    """None where nothing is prepared, or where it has lapsed."""
    if not (row := cache.get("hook-page", f"{cwd}\0{key}")):
        return None
    slot, answer = f"{cwd}\0{row[0]}", Answer(*row[2])
    if not (known := cache.get("hook-root", slot)) or (basis := Basis.taken(*known[:4])).mark != row[1]:
        return None
    if answer.text and not ((code := cache.get("hook-code", slot, basis.mark)) and mark_of(code[0]) == code[1]):
        answer = answer._replace(certain=False)
    return answer, basis


def on_read(cwd: str, file: str, conversation: str) -> Answer | None:
    """A certain answer is final, so its read is recorded here."""
    path = os.path.realpath(file)
    with Cache() as cache:
        if not (found := look_up(cache, cwd, path)):
            return None
    answer, basis = found
    if answer.certain and answer.counts:
        reads.record(Path(basis.state_dir), Path(basis.root), Path(path), conversation)
    return answer


def with_folders(top: Path, names: Iterable[str]) -> list[str]:
    """A new file shows in the time of its folder."""
    found = {str(top)}
    for name in names:
        path = os.path.join(top, name)
        while path not in found and len(path) > len(str(top)):
            found.add(path)
            path = os.path.dirname(path)
    return sorted(found)


def mark_of(files: Iterable[str], *more: object) -> str:
    times = []
    for file in files:
        try:
            status = os.stat(file)
            times.append(status.st_ctime_ns + status.st_mtime_ns + status.st_size)
        except OSError:
            times.append(0)
    return digests.of((times, more))
