"""Gives the hook's answer in time. What the checks have not found by then is left to a process that warms the cache."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from memory_hygiene.agent import background, prepared
from memory_hygiene.core.collector import collect_rarely

SECONDS = 0.75
PATIENCE = 8  # seconds, where what is not said now is never said; Claude Code waits 10
CHARS = 10_000  # Claude Code takes no more


class Event(NamedTuple):
    name: str
    conversation: str
    cwd: str  # in the checkout that the agent works in
    file: str  # that a tool has read or written
    wrote: bool
    goes_on: bool  # the agent's turn does, after a compaction or a hook's objection


def respond(event: Event) -> None:
    said = [""]
    collect_rarely()

    def work() -> None:
        try:
            for text in _answers(event):
                said[0] = text
        except Exception as error:
            from memory_hygiene.text.secrets import mask

            print(f"memory-hygiene hook: {mask(str(error))}", file=sys.stderr)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    is_hurried = event.name == "SessionStart" or (event.file and not event.wrote)
    worker.join(SECONDS if is_hurried else max(SECONDS, PATIENCE))
    late = worker.is_alive()
    with suppress(OSError):
        if text := "\n".join(_fitting(said[0])):
            context = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
            print(json.dumps({"decision": "block", "reason": text} if event.name == "Stop" else context), flush=True)
    if late:
        background.start_warming(event.cwd, event.file)
        os._exit(0)  # a normal exit would run clean-ups under the worker's feet


def _answers(event: Event) -> Iterator[str]:
    """Each is better than the one before."""
    name, conversation, cwd, file, wrote, goes_on = event
    if file:
        yield from _of_file(cwd, file, wrote, conversation)
    elif name == "Stop":
        from memory_hygiene.agent import own_edits

        yield from own_edits.at_stop(cwd, conversation, goes_on)
    else:
        from memory_hygiene.agent import conversation_start

        is_start = name == "SessionStart"
        yield from (
            conversation_start.at_start(cwd, conversation, goes_on)
            if is_start
            else conversation_start.at_prompt(cwd, conversation)
        )


def _of_file(cwd: str, file: str, wrote: bool, conversation: str) -> Iterator[str]:
    known = None if wrote else prepared.on_read(cwd, file, conversation)
    if known:
        yield known.text
        if known.certain:
            return
    from memory_hygiene.agent import notices

    settings = notices.settings_in(cwd)
    if root := notices.root_of(file, settings):
        found = (notices.on_write if wrote else notices.on_read)(root, file, settings, conversation)
        yield from [*found][-1:] if known and known.text else found
        if (known is None or known.text) and len(root.pages) > notices.FEW:
            background.start_warming(cwd, file)


def _fitting(text: str) -> Iterator[str]:
    """Whole lines, counted as they will be printed."""
    room = CHARS - 200
    for line in text.split("\n"):
        room -= len(json.dumps(line))
        if room > 0:
            yield line
