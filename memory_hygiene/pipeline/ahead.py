"""Shares the first scan of a large root with a second process, which makes it a third shorter.

Both only fill the cache, as any other scan would. Whatever is left undone here is done by the scan that follows.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from memory_hygiene import web
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.crosspage import run as crosspage
from memory_hygiene.facts import run as facts
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import completed
from memory_hygiene.pipeline.verdicts import conclude
from memory_hygiene.repo import log, repository

_WORTH_A_PROCESS = 100  # pages


def fill_cache(listed: Sequence[Root], settings: Settings) -> None:
    for number, root in enumerate(listed):
        if len(root.pages) >= _WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
            # The scan will meet the same failure, and say which page it is about.
            with Cache() as cache, suppress(Exception):
                if cache.works and not cache.get("read ahead", str(root.path)):
                    cache.put("read ahead", str(root.path), "", True)
                    _lead(listed, number, settings, cache)


def _lead(listed: Sequence[Root], number: int, settings: Settings, cache: Cache) -> None:
    # Without -P, a module in the scanned project could be imported in place of ours.
    argv, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as other:
        assert other.stdin and other.stdout
        try:
            pickle.dump((listed[number], settings), other.stdin)
            other.stdin.flush()
            memory = Memory(completed(listed, settings)[number], settings, cache)
            classify(memory)
            crosspage.compared(memory)
            web.questions([memory])
            cache.flush()
            pickle.dump(memory.root, other.stdin)
            other.stdin.flush()
            other.stdout.readline()  # the project has been read
            _check(memory, memory.root.pages[::2])
            cache.flush()
            other.stdout.readline()  # and its half of the pages checked
        finally:
            other.kill()


def _follow() -> None:
    from memory_hygiene.facts import symbols  # a warm scan loads no check

    collect_rarely()
    root, settings = pickle.load(sys.stdin.buffer)
    with Cache() as cache:
        if repo := repository.of(root, settings, cache):
            log.load(repo.clone.checkout, cache)
            cache.flush()  # the other process needs it for the pages' ages
            symbols.read_ahead(repo.at())
        cache.flush()
        print(flush=True)
        memory = Memory(pickle.load(sys.stdin.buffer), settings, cache)
        _check(memory, [*filter(None, (*root.pages[1::2], root.index))])
    print(flush=True)


def _check(memory: Memory, pages: Sequence[Path]) -> None:
    part = replace(memory, only=frozenset(pages))
    classify(part)
    conclude(part, facts.check(part))


if __name__ == "__main__":
    _follow()
