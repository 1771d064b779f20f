"""The files that a page cites, masked, as far as they may be sent to the judge."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.facts import cited
from memory_hygiene.judge.excerpts import excerpt, words
from memory_hygiene.judge.opinions import Document
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.text.encoding import decode, read_bytes
from memory_hygiene.text.filenames import is_credentials
from memory_hygiene.text.secrets import mask

_FILES = 3
_BYTES = 512 * 1024


class CitedSources:
    """Only files that git tracks inside the project: a page must not be able to have `.env` sent away."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._text = lru_cache(64)(_text)

    def __call__(self, memory: Memory, page: Page) -> list[Document]:
        project, texts = memory.root.project, dict[str, str]()
        for file in cited.files(memory, page):
            if project and len(texts) < _FILES and file.is_relative_to(project) and not memory.root.holds(file):
                name = file.relative_to(project).as_posix()
                if is_tracked(file) and (text := self._text(file)):
                    texts[name] = text
        about, size = words(page.text), self._size // max(1, len(texts))
        return [Document(name, text, excerpt(text, about, size, _lines(name, page))) for name, text in texts.items()]


def _lines(name: str, page: Page) -> list[int]:
    numbers = re.findall(rf"{re.escape(name.rpartition('/')[2])}(?::|#L)([0-9]{{1,7}})", page.text)
    return [*map(int, numbers)]


def _text(file: Path) -> str:
    """Empty for a file that must not or cannot be read."""
    if is_credentials(file.name):
        return ""
    try:
        return mask(decode(read_bytes(file, _BYTES)[0]).text)
    except Unreadable:
        return ""
