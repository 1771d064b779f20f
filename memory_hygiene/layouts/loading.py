"""Files that an agent loads at every start: how much of them it takes, and the `@path` imports that it follows."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memory_hygiene.core.model import Finding
from memory_hygiene.pages.page import Page

if TYPE_CHECKING:
    from memory_hygiene.layouts.memory import Memory

_IMPORT = r"(?i)(?<!\S)@([\w./-]{1,200}\.md)(?![\w/-])"


def find(memory: Memory) -> Iterator[Finding]:
    for page in memory.texts:
        if limit := memory.layout.load_limit(page):
            size = len(page.text.encode(errors="replace")) if limit.unit == "bytes" else len(page.text)
            if size > limit.most:
                message = f"{page.path.name} has {size:,} {limit.unit}; past {limit.most:,}, {limit.beyond}"
                fix = "Move what is seldom needed to pages that are read on demand."
                yield Finding(
                    "over-size", "warning", page.path, None, page.path.name, message, f"{size} > {limit.most}", fix
                )
        if memory.layout.imports(page):
            yield from _dead_imports(page, memory.root.project or memory.root.folder)


def _dead_imports(page: Page, project: Path) -> Iterator[Finding]:
    dead = [found for found in re.finditer(_IMPORT, page.text) if _is_missing(page.path.parent / found[1], project)]
    if not dead:
        return

    outline = page.outline
    for found in dead:
        if outline.is_prose(at := found.start()) and outline.plain[at] == "@":
            message, evidence = f"`{found[0]}` imports a file that is not there", f"no {found[1]} in {page.path.parent}"
            yield Finding("link-dangling", "warning", page.path, page.line_of(at), found[0], message, evidence)


def _is_missing(path: Path, project: Path) -> bool:
    real = Path(os.path.realpath(path))
    # A local file is kept out of git, and so is missing from every fresh clone.
    return real.is_relative_to(project) and ".local." not in real.name and not os.path.exists(real)
