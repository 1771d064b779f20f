"""Short quotations and names for findings."""

from __future__ import annotations

import os
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.pages.page import Page


def clip(text: str, width: int = 160) -> str:
    """One line of at most `width` characters, cut between words where it has any."""
    text = " ".join(text[: width * 4].split())
    if len(text) <= width:
        return text
    head = text[: width - 1]
    return (head.rpartition(" ")[0] if " " in head[width // 2 :] else head).rstrip(" ,;:—-") + "…"


def excerpt(page: Page, offset: int, width: int = 160) -> str:
    """The line at this offset, or the part of a long line around it."""
    start, end = page.line_span(page.line_of(offset))
    if end - start <= width or offset - start < width // 2:
        return clip(page.text[start:end], width)
    return "…" + clip(page.text[offset - width // 2 : end], width - 1)


def opening(page: Page) -> str:
    """The first line of prose."""
    prose = (line.strip(" \t-*>") for line in page.body[:4000].split("\n"))
    return next((line for line in prose if line and not line.startswith(("#", "<", "```", "~~~", "|"))), "")


def name_of(path: Path, root: Root) -> str:
    return relative(path, root.folder)


def relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")
