"""On a first scan, a second process reads the history, then does the checks that need no code, beside this one.

It only fills the cache, as another scan would. Whatever it fails to do is done again by the check that needs it.
"""

from __future__ import annotations

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_hygiene import facts, statements, web
from memory_hygiene.core.cache import Cache
from memory_hygiene.crosspage import whole_root
from memory_hygiene.facts import calendar, code
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.git import LARGE_PAGES

_WORTH_A_PROCESS = 100  # pages


@contextmanager
def reading(memory: Memory) -> Iterator[None]:
    """The block must classify the root. After it, what the checks need of pages and project is in the cache."""
    process = _start(memory) if _is_worthwhile(memory) else None
    if process is None:
        yield
        return
    with process:
        try:
            assert process.stdout
            yield
            memory.cache.flush()  # so that the other process parses no page again
            with suppress(Exception):  # the check will meet it again, and name the page
                for page in memory.texts:
                    statements.of_page(memory, page)
                code.read_names(memory)
                process.stdout.readline()  # the history has been read
                facts.code_check(memory)
            process.wait()
        finally:
            process.kill()
    memory.cache.put("project-read", str(memory.root.project), "", True)


def _is_worthwhile(memory: Memory) -> bool:
    if len(memory.root.pages) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2 or not memory.cache.works:
        return False
    return not memory.cache.get("project-read", str(memory.root.project))


def _start(memory: Memory) -> subprocess.Popen[bytes] | None:
    import pickle
    from tempfile import TemporaryFile

    # Without -P, a module in the scanned project could be imported in place of ours.
    argv = [sys.executable, "-P", "-c", f"import {__name__} as it; it.main()"]
    # A pipe would keep this process waiting until the other has started.
    with suppress(OSError), TemporaryFile() as job:
        pickle.dump((memory.root, memory.settings, memory.cache.folder), job)
        job.seek(0)
        environment = {**LARGE_PAGES, **os.environ}
        return subprocess.Popen(argv, stdin=job, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment)
    return None


def main() -> None:
    import pickle

    gc.set_threshold(500_000, 50, 100)  # this process builds much and frees little
    root, settings, folder = pickle.load(sys.stdin.buffer)
    with Cache(Path(folder)) as cache:
        memory = Memory(root, settings, cache)
        # Only when each page was written matters here, so none is read yet.
        pages = [Page(path, mtime=whole_root.mtime(path)) for path in (*root.pages, root.index) if path]
        code.read_history(memory, pages)
        cache.flush()
        print(flush=True)
        classify(memory)
        whole_root.check(memory)
        calendar.with_claims(memory)
        web.questions([memory])
    os._exit(0)  # freeing each object would only keep the scan waiting
