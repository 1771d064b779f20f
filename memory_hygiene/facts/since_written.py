"""Whether a file is as it was when a line cited it.

A page's date cannot show that: any edit or stamp moves it, and a merge brings in commits from before it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from memory_hygiene.core.model import Proof
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.git import GitError, checkout_of, git
from memory_hygiene.text import dates


def first_changed(page: Page, proofs: Sequence[Proof], project: Path) -> str:
    """The first file that is not, or may not be; else an empty string."""
    checkout = checkout_of(project)
    if checkout is None:
        return proofs[0].file
    top, commits = checkout.top, _commits_of_lines(checkout.top, page.path)
    before_page = cache(lambda: _last_commit_before(top, page))
    for proof in proofs:
        line = page.lines[page.line_of(proof.start) - 1].strip()
        then = commits.get(line) or before_page()
        asked = os.fsencode(f"{then or 'none'}:{proof.file}\nHEAD:{proof.file}\n")
        before, now = git(top, "cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()[:2]
        if before != now:
            return proof.file
    return ""


def _commits_of_lines(top: Path, page: Path) -> dict[str, str]:
    """Each committed line, with the commit that wrote it."""
    try:
        name = page.relative_to(top).as_posix()
        output = git(top, "blame", "--no-textconv", "--line-porcelain", "-w", "-M", "-C", "HEAD", "--", name)
    except (ValueError, GitError):
        return {}
    rows = re.findall(r"(?ms)^([0-9a-f]{40,64}) .*?^\t([^\n]*)", output.decode(errors="replace"))
    return {line.strip(): commit for commit, line in rows}


def _last_commit_before(top: Path, page: Page) -> str:
    """By first parents, since a merge counts from when it was made."""
    when, day = page.mtime or 0, dates.parse_or_none(page.get("modified"))
    if day:
        when = min(when, dates.end_of(day))
    return git(top, "rev-list", "-1", "--first-parent", f"--min-age={int(when)}", "HEAD").decode().strip()
