"""Short quotations and names for findings."""

import os
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.pages.page import Page, per_page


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


@per_page
def opening(page: Page) -> str:
    """The first line of prose."""
    outline = page.outline
    prose = (outline.text_of(block) for block in outline.blocks if block.kind in ("text", "item"))
    lines = (line.strip(" \t-*>") for text in prose for line in text.split("\n"))
    return next((line[:4000] for line in lines if line and not line.startswith("<")), "")


def name_of(path: Path, root: Root) -> str:
    return relative(path, root.folder)


def relative(path: Path, folder: Path) -> str:
    return os.path.relpath(path, folder).replace(os.sep, "/")
