"""What the agent has done since its turn began, and what it has been told. One small log for each conversation.

The hook writes here after every edit, so this imports nothing that Python has not loaded already.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_KEPT = 7 * 86_400  # seconds, after a conversation's last event


class Turn:
    def __init__(self, conversation: str) -> None:
        self.file = _file(conversation)
        self.pauses: list[range] = []  # the times in which it was interrupted, and waited for its user
        self.began = 0  # in nanoseconds; 0 where no start was seen
        self.tips: list[str] = []  # the commits that the branches stood at then, HEAD's last
        self.edited: list[str] = []  # files
        self.ran: list[str] = []  # the folders of commands, which may have changed any file
        self.told: set[str] = set()  # keys
        self.deferred: set[str] = set()  # the keys of what it was told to leave until its branch merges
        self.is_owed = False  # the answer at the start was cut short
        for kind, values in _entries(self.file):
            with suppress(ValueError, TypeError, LookupError):
                self._take(kind, values)

    @property
    def has_acted(self) -> bool:
        return bool(self.edited or self.ran)

    def left_by_others(self) -> dict[str, int]:
        """The files that other conversations have edited since it began, each with the mtime that it was left with."""
        with suppress(OSError):
            logs = [item.path for item in os.scandir(_folder()) if item.stat().st_mtime_ns > self.began]
            entries = (each for log in logs if log.endswith(".jsonl") and log != self.file for each in _entries(log))
            edits = (values for kind, values in entries if kind == "edited" and len(values) == 2)
            return dict(sorted((file, at) for file, at in edits if at > self.began and file not in self.edited))
        return {}

    def _take(self, kind: str, values: list[Any]) -> None:
        if kind == "began":
            self.began, self.tips, self.edited, self.ran, self.pauses = int(values[0]), values[1:], [], [], []
        elif kind == "paused":
            self.pauses.append(range(*values))
        elif kind == "owed":
            self.is_owed = bool(values[0])
        elif kind in ("edited", "ran"):
            getattr(self, kind).append(str(values[0]))
        elif kind == "deferred":
            self.deferred.update(values)
        elif kind == "told":
            self.told.update(values)
            self.deferred.difference_update(values)
        elif kind == "mended":
            self.told.difference_update(values)


def note(conversation: str, kind: str, *values: object) -> None:
    """One appending write needs no lock. Where it fails, the agent is only told less."""
    try:
        os.makedirs(_folder(), 0o700, exist_ok=True)
        with open(_file(conversation), "ab", buffering=0) as log:
            log.write(b"\n" + json.dumps([kind, values]).encode())
    except OSError:
        pass


def note_edit(conversation: str, file: str) -> None:
    real, changed = os.path.realpath(file), 0
    with suppress(OSError):
        changed = os.lstat(real).st_mtime_ns
    note(conversation, "edited", real, changed)


def note_pause(conversation: str) -> None:
    """It has done nothing since the last entry."""
    with suppress(OSError):
        note(conversation, "paused", os.stat(_file(conversation)).st_mtime_ns + 1, time.time_ns())


def forget_old() -> None:
    try:
        for item in list(os.scandir(_folder())):
            if item.stat().st_mtime < time.time() - _KEPT:
                os.unlink(item)
    except OSError:
        pass


def uncommitted_file(conversation: str) -> str:
    """A file for what is replaced at each turn. It is forgotten with the log."""
    return _file(conversation).removesuffix("l")


def _entries(file: str) -> Iterator[tuple[str, list[Any]]]:
    with suppress(OSError), open(file, "rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError):  # a write that was cut off costs only itself
                kind, values = json.loads(line)
                yield kind, list(values)


def _folder() -> str:
    """Not `places.cache_dir`, whose imports would take a third of the time that an edit may cost."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "memory-hygiene", "turns")


def _file(conversation: str) -> str:
    return os.path.join(_folder(), f"{conversation.encode(errors='replace')[:100].hex()}.jsonl")
