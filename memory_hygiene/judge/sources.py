"""The files that a page cites, masked, as far as they may be sent to the judge."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from memory_hygiene.errors import Unreadable
from memory_hygiene.git.run import GitError, git
from memory_hygiene.judge.excerpts import excerpt, words
from memory_hygiene.judge.opinions import Document
from memory_hygiene.memory import Memory
from memory_hygiene.pages.encoding import decode, read_bytes
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.secrets import mask

_FILES = 3
_BYTES = 512 * 1024
_PATH = re.compile(r"([\w@.+/\[\]-]+)(?:(?::|#L)(\d{1,7}))?|`([^`\n:]* [^`\n:]*\.\w+)`")
_CREDENTIALS = re.compile(r"(?i)^\.?env\b|\.(?:env|pem|key|tfvars|tfstate)$|^\.(?:npm|net|pypi)rc$|^id_[a-z\d]+$")


class CitedSources:
    """Only files that git tracks inside the project: a page must not be able to have `.env` sent away."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._tracked, self._text = lru_cache(4)(_tracked), lru_cache(64)(_text)

    def __call__(self, memory: Memory, page: Page) -> list[Document]:
        project = memory.root.project
        if project is None:
            return []
        cited: dict[str, list[int]] = {}
        for found in _PATH.finditer(page.text):
            name = self._resolve(project, (found[1] or found[3]).rstrip(".").removeprefix("./"))
            wanted = name and (name in cited or len(cited) < _FILES) and not memory.root.holds(project / name)
            if wanted and self._text(project / name):
                cited.setdefault(name, []).extend([int(found[2])] if found[2] else [])
        about, size = words(page.text), self._size // max(1, len(cited))
        texts = {name: self._text(project / name) for name in cited}
        return [Document(name, text, excerpt(text, about, size, cited[name])) for name, text in texts.items()]

    def _resolve(self, project: Path, token: str) -> str:
        """The one tracked file that the token names, in full or by its tail."""
        files = self._tracked(project).get(token.rpartition("/")[2], [])
        if token in files:
            return token
        tails = [file for file in files if f"{project.as_posix()}/{file}".endswith(f"/{token.lstrip('/')}")]
        return tails[0] if len(tails) == 1 and ("." in token or "/" in token) else ""


def _tracked(project: Path) -> dict[str, list[str]]:
    """By file name."""
    try:
        listed = os.fsdecode(git(project, "ls-files", "-z", "--deduplicate")).split("\0")[:-1]
    except GitError:
        return {}
    files = defaultdict(list)
    for file in listed:
        files[file.rpartition("/")[2]].append(file)
    return files


def _text(file: Path) -> str:
    """Empty for a file that must not or cannot be read. No symlink is followed."""
    if _CREDENTIALS.search(file.name) or os.path.realpath(file) != str(file):
        return ""
    try:
        return mask(decode(read_bytes(file, _BYTES)[0]).text)
    except Unreadable:
        return ""
