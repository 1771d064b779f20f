"""Files that an agent loads at every start: how much of them it takes, and the `@path` imports that it follows."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core.model import Finding
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import repository

_IMPORT = r"(?i)(?<!\S)@([\w./-]{1,200}\.md)(?![\w/-])"


def find(memory: Memory) -> Iterator[Finding]:
    for page in memory.texts:
        if limit := memory.layout.load_limit(page):
            size = len(page.data) if limit.unit == "bytes" else len(page.text)
            if size > limit.most:
                message = f"{page.path.name} has {size:,} {limit.unit}; past {limit.most:,}, {limit.beyond}"
                fix = "Move what is seldom needed to pages that are read on demand."
                yield Finding(
                    "over-size", "warning", page.path, None, page.path.name, message, f"{size} > {limit.most}", fix
                )
        if memory.layout.imports(page):
            yield from _dead_imports(page, memory)


def _dead_imports(page: Page, memory: Memory) -> Iterator[Finding]:
    for found in re.finditer(_IMPORT, page.text):
        at = found.start()
        if _is_missing(found[1], page, memory) and page.outline.is_prose(at) and page.outline.plain[at] == "@":
            message, evidence = f"`{found[0]}` imports a file that is not there", f"no {found[1]} in {page.path.parent}"
            yield Finding("link-dangling", "warning", page.path, page.line_of(at), found[0], message, evidence)


def _is_missing(name: str, page: Page, memory: Memory) -> bool:
    root, real = memory.root, Path(os.path.realpath(page.path.parent / name))
    # A local file is kept out of git, and so is missing from every fresh clone.
    if not real.is_relative_to(root.project or root.folder) or ".local." in real.name or os.path.exists(real):
        return False
    repo = repository.of(root, memory.settings, memory.cache)
    return not (repo and repo.is_elsewhere(real, page.path in repo.shared_pages(root)))
