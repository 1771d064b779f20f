"""Gives the hook's answer in time. What the checks have not found by then is left to a process that warms the cache."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from memory_hygiene.agent import prepared

SECONDS = 0.75
CHARS = 10_000  # Claude Code takes no more


def respond(event: str, cwd: str, file: str, wrote: bool, conversation: str) -> None:
    said = [""]

    def work() -> None:
        try:
            for text in _answers(cwd, file, wrote, conversation):
                said[0] = text
        except Exception as error:
            from memory_hygiene.text.secrets import mask

            print(f"memory-hygiene hook: {mask(str(error))}", file=sys.stderr)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(SECONDS)
    late = worker.is_alive()
    with suppress(OSError):
        if text := said[0]:
            context = {"hookEventName": event, "additionalContext": "\n".join(_fitting(text))}
            print(json.dumps({"hookSpecificOutput": context}), flush=True)
    if late:
        _warm(cwd, file)
        os._exit(0)  # a normal exit would run clean-ups under the worker's feet


def _answers(cwd: str, file: str, wrote: bool, conversation: str) -> Iterator[str]:
    """Each is better than the one before."""
    known = prepared.on_read(cwd, file, conversation) if file and not wrote else None
    if known:
        yield known.text
        if known.certain:
            return
    from memory_hygiene.agent import notices

    settings = notices.settings_in(cwd)
    if not file:
        yield from notices.at_start(cwd, settings, conversation)
    elif root := notices.root_of(file, settings):
        found = notices.on_write(root, file, settings) if wrote else notices.on_read(root, file, settings, conversation)
        yield from [*found][-1:] if known and known.text else found
        if (known is None or known.text) and len(root.pages) > notices.FEW:
            _warm(cwd, file)


def _fitting(text: str) -> Iterator[str]:
    """Whole lines, counted as they will be printed."""
    room = CHARS - 200
    for line in text.split("\n"):
        room -= len(json.dumps(line))
        if room > 0:
            yield line


def _warm(cwd: str, file: str) -> None:
    # -P keeps the project's own files off the import path.
    argv, nowhere = [sys.executable, "-P", "-m", "memory_hygiene.agent.warm", cwd, file], subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
