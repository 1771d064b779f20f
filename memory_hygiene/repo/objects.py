"""Questions that only arise one at a time, answered by a git process that stays open."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

from memory_hygiene.repo.git import start


class Objects:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._open: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def read(self, name: str) -> bytes | None:
        """An object's content, by its id. None if this clone lacks it."""
        command = ("cat-file", "--batch")
        header = self._ask(command, f"{name}\n".encode(), b"\n", 1).split()
        if len(header) != 3 or not (output := self._open[command].stdout):
            return None
        return output.read(int(header[2]) + 1)[:-1]

    def has_commit(self, sha: str) -> bool:
        return b" commit " in self._ask(("cat-file", "--batch-check"), f"{sha}\n".encode(), b"\n", 1)

    def is_ignored(self, path: str) -> bool:
        command = ("check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
        answer = self._ask(command, os.fsencode(f"./{path}\0"), b"\0", 4).split(b"\0")
        return len(answer) > 2 and answer[2][:1] not in (b"", b"!")

    def close(self) -> None:
        while self._open:
            with suppress(OSError):
                self._open.popitem()[1].communicate()

    def _ask(self, command: tuple[str, ...], question: bytes, separator: bytes, fields: int) -> bytes:
        """Empty if git gives up, as it does on a path beyond a symlink. The next question starts it again."""
        process = self._open.get(command) or self._open.setdefault(command, start(self._top, *command))
        assert process.stdin and process.stdout
        answer = b""
        with suppress(OSError):
            process.stdin.write(question)
            process.stdin.flush()
            read = process.stdout.readline if separator == b"\n" else partial(process.stdout.read, 1)
            while answer.count(separator) < fields and (piece := read()):
                answer += piece
        if answer.count(separator) < fields:
            with suppress(OSError):
                self._open.pop(command).communicate()
            return b""
        return answer
