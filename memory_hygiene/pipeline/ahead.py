"""On a first scan, a second process reads the project while this one reads the pages.

It only fills the cache, as another scan would. Whatever it fails to do is done again by the check that needs it.
"""

from __future__ import annotations

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_hygiene import claims
from memory_hygiene.cache import Cache
from memory_hygiene.checks import calendar, code, web
from memory_hygiene.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.review import whole_root

_WORTH_A_PROCESS = 100  # pages


@contextmanager
def reading(memory: Memory) -> Iterator[None]:
    """The block must classify the root. After it, what the checks need of pages and project is in the cache."""
    process = _start(memory) if _is_worthwhile(memory) else None
    if process is None:
        yield
        return
    try:
        yield
        with suppress(Exception):  # the check will meet it again, and name the page
            _read_pages(memory)
        process.wait()
    finally:
        process.kill()
        process.wait()
    memory.cache.put("project-read", str(memory.root.project), "", True)


def _is_worthwhile(memory: Memory) -> bool:
    if len(memory.root.pages) < _WORTH_A_PROCESS or (os.cpu_count() or 1) < 2 or not memory.cache.works:
        return False
    return not memory.cache.get("project-read", str(memory.root.project))


def _start(memory: Memory) -> subprocess.Popen[bytes] | None:
    if (apart := code.apart_from_code(memory)) is None:
        return None
    times = {str(path): whole_root.mtime(path) for path in (*memory.root.pages, memory.root.index) if path}
    job = [str(memory.root.project), apart, str(memory.cache.folder), times]
    # Without -P, a module in the scanned project could be imported in place of ours.
    argv, silent = [sys.executable, "-P", "-c", f"import {__name__} as it; it.main()"], subprocess.DEVNULL
    with suppress(OSError):
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=silent, stderr=silent)
        assert process.stdin
        with suppress(OSError), process.stdin:
            process.stdin.write(json.dumps(job).encode())
        return process
    return None


def _read_pages(memory: Memory) -> None:
    for page in memory.texts:
        claims.rows_of(memory, page)
    calendar.with_claims(memory)
    web.questions([memory])
    whole_root.check(memory)


def main() -> None:
    gc.disable()  # this process only builds, and soon ends
    from memory_hygiene.checks.examine import read_project
    from memory_hygiene.checks.project import Project
    from memory_hygiene.git.worktree import Worktree

    folder, apart, kept_in, times = json.load(sys.stdin.buffer)
    with Cache(Path(kept_in)) as cache, Project(Worktree(Path(folder))).opened(cache, tuple(apart)) as project:
        if project.history:
            cache.flush()  # the review needs it before the rest is done
        read_project(project, [Page(Path(path), mtime=mtime) for path, mtime in times.items()])
