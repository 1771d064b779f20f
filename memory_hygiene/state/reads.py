"""Which pages the agent opened. The hook writes here on every read, so this imports next to nothing."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.state import folder

VERSION = 1
LOG_BYTES = 512 * 1024  # a full log replaces the one before it, so a root keeps two at most


def record(state_dir: Path, root: Path, page: Path | None, conversation: str = "") -> None:
    """Notes that a page was read just now; with no page, that a conversation began. Never raises OSError.

    `root` and `page` are real paths, as in `Root`. One appending write needs no lock.
    """
    older, log = files(state_dir, root)
    name = os.path.relpath(page, root) if page else ""
    # The line break comes first, so that a write that was cut off costs only itself.
    line = ("\n" + json.dumps([int(time.time()), str(conversation or "")[:100], name])).encode()
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)
    with suppress(OSError, HygieneError):
        folder.prepare(state_dir)
        os.makedirs(log.parent, exist_ok=True)
        descriptor = os.open(log, flags, 0o600)
        try:
            os.write(descriptor, line)
            end = os.lseek(descriptor, 0, os.SEEK_CUR)
        finally:
            os.close(descriptor)
        if end // LOG_BYTES > (end - len(line)) // LOG_BYTES:  # true for exactly one of many writers
            os.replace(log, older)


def load(state_dir: Path, root: Path) -> Iterator[tuple[int, str, str]]:
    """(time, conversation, page relative to the root), oldest first. Damaged lines are passed over."""
    for file in files(state_dir, root):
        with suppress(OSError), open(file, "rb") as lines:
            for line in lines:
                with suppress(ValueError, TypeError, OverflowError, RecursionError):
                    when, conversation, name = json.loads(line)
                    yield int(when), str(conversation), str(name)


def files(state_dir: Path, root: Path) -> tuple[Path, Path]:
    """The older log and the current one."""
    stem = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    logs = state_dir / f"reads-{VERSION}"
    return logs / f"{stem}.old.jsonl", logs / f"{stem}.jsonl"
