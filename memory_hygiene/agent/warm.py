"""Runs the local checks to the end, with nobody waiting, so that the hook's next answer comes from the cache."""

from __future__ import annotations

import sys
from contextlib import suppress

from filelock import FileLock, Timeout

from memory_hygiene.agent import conversation_start, notices, preparing
from memory_hygiene.agent.view import View
from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.state.records import key_of


def warm(cwd: str, file: str) -> None:
    settings = notices.settings_in(cwd)
    with Cache() as cache:
        for root in filter(None, [notices.root_of(file, settings)] if file else conversation_start.roots(settings)):
            # One process a root is enough, however many hooks were late.
            with suppress(Timeout), FileLock(places.cache_dir() / f"warming-{key_of(root.path)}.lock", timeout=0):
                preparing.prepare(View.of(root, settings, cache), cwd)
                cache.flush()


if __name__ == "__main__":
    warm(*sys.argv[1:])
