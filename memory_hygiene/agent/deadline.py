"""Gives the hook's answer in time. What the checks have not found by then is left to a process that warms the cache."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

SECONDS = 0.75
CHARS = 10_000  # Claude Code takes no more


def respond(event: str, cwd: str, file: str, wrote: bool, conversation: str) -> None:
    said: list[str] = []

    def work() -> None:
        try:
            from memory_hygiene.agent import notices

            found = notices.of_file(cwd, file, wrote, conversation) if file else notices.at_start(cwd, conversation)
            for text in found:
                said.append(text)  # each is kept as it comes, in case the next is late
        except Exception as error:
            from memory_hygiene.pages.secrets import mask

            print(f"memory-hygiene hook: {mask(str(error))}", file=sys.stderr)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(SECONDS)
    late = worker.is_alive()
    with suppress(OSError):
        if said and said[-1]:
            context = {"hookEventName": event, "additionalContext": "\n".join(_fitting(said[-1]))}
            print(json.dumps({"hookSpecificOutput": context}), flush=True)
    if late:
        _warm(cwd, file)
        os._exit(0)  # a normal exit would run clean-ups under the worker's feet


def _fitting(text: str) -> Iterator[str]:
    """Whole lines, counted as they will be printed."""
    room = CHARS - 200
    for line in text.split("\n"):
        room -= len(json.dumps(line))
        if room > 0:
            yield line


def _warm(cwd: str, file: str) -> None:
    import subprocess

    # -P keeps the project's own files off the import path.
    argv, nowhere = [sys.executable, "-P", "-m", "memory_hygiene.agent.warm", cwd, file], subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
