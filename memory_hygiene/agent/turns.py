"""What the agent has done since its turn began, and what it has been told. One small log for each conversation.

The hook writes here after every edit, so this imports nothing that Python has not loaded already.
"""

import json
import os
import time

_KEPT = 7 * 86_400  # seconds, after a conversation's last event


class Turn:
    def __init__(self, conversation: str) -> None:
        self.file = _file(conversation)
        self.began = 0  # in nanoseconds; 0 where no start was seen
        self.tips: list[str] = []  # the commits that the branches stood at then, HEAD's last
        self.edited: list[str] = []  # files
        self.ran: list[str] = []  # the folders of commands, which may have changed any file
        self.told: list[str] = []  # keys
        self.is_owed = False  # the answer at the start was cut short
        try:
            with open(self.file, "rb") as lines:
                for line in lines:
                    self._take(line)
        except OSError:
            pass

    @property
    def has_acted(self) -> bool:
        return bool(self.edited or self.ran)

    def _take(self, line: bytes) -> None:
        try:
            kind, values = json.loads(line)
            if kind == "began":
                self.began, self.tips, self.edited, self.ran = int(values[0]), values[1:], [], []
            elif kind == "owed":
                self.is_owed = bool(values[0])
            elif kind == "mended":
                self.told = [key for key in self.told if key not in values]
            elif kind in ("edited", "ran", "told"):
                getattr(self, kind).extend(map(str, values))
        except (ValueError, TypeError, LookupError):
            pass  # a write that was cut off costs only itself


def note(conversation: str, kind: str, *values: object) -> None:
    """One appending write needs no lock. Where it fails, the agent is only told less."""
    try:
        os.makedirs(_folder(), 0o700, exist_ok=True)
        with open(_file(conversation), "ab", buffering=0) as log:
            log.write(b"\n" + json.dumps([kind, values]).encode())
    except OSError:
        pass


def forget_old() -> None:
    try:
        for item in list(os.scandir(_folder())):
            if item.stat().st_mtime < time.time() - _KEPT:
                os.unlink(item)
    except OSError:
        pass


def _folder() -> str:
    """Not `places.cache_dir`, whose imports would take a third of the time that an edit may cost."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "memory-hygiene", "turns")


def _file(conversation: str) -> str:
    return os.path.join(_folder(), f"{conversation.encode(errors='replace')[:100].hex()}.jsonl")
