"""Finds the one page that a broken link clearly means. Only look-ups, so it does not slow with the root's size."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from memory_hygiene.layouts.base import TYPES
from memory_hygiene.pages import links
from memory_hygiene.pages.page import Page

_TYPOS_UP_TO = 5000  # pages; each has a key for every letter of its name


class Guesser:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages

    def meant(self, source: Page, link: links.Link, *, surely: bool) -> Path | None:
        """The same name in another folder or spelling; unless `surely`, also a name that differs slightly."""
        stem = re.sub(r"(?i)\.(?:md|markdown|mdc)$", "", unquote(link.target).rpartition("/")[2])
        found = set(self._by_name.get(links.name_key(stem), ())[:3])
        if not found and not surely:
            found = {path for key in _variants(stem, typos=True) for path in self._by_variant.get(key, ())[:3]}
        return found.pop() if len(found) == 1 and source.path not in found else None

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for page in self._pages:
            found[links.name_key(page.path.stem)].append(page.path)
        return found

    @cached_property
    def _by_variant(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for page in self._pages:
            for key in _variants(page.path.stem, typos=len(self._pages) <= _TYPOS_UP_TO):
                found[key].append(page.path)
        return found


def bare_name(name: str) -> str:
    """What a page is called in any spelling: without its folder, suffix, type prefix and separators."""
    stem = re.sub(r"(?i)(?:\.\d+)?\.(?:md|markdown|mdc)$", "", name.strip("[] ").rpartition("/")[2])
    return "".join(_words(stem))


def _words(stem: str) -> list[str]:
    words = links.name_key(stem).split("-")
    return words[1:] if words[0] in TYPES and words[1:] else words


def _variants(stem: str, *, typos: bool) -> set[str]:
    """A name without its type prefix and separators, with its words sorted, and with each letter left out in turn."""
    words = _words(stem)
    packed = "".join(words)
    variants, start = {packed, " ".join(sorted(words))}, 0
    for word in words if typos else ():
        # In a number or a short word, one character makes another name: `plan-a`, `plan-b`.
        if len(word) > 4 and word.isalpha():
            variants.update(packed[:at] + packed[at + 1 :] for at in range(start, start + len(word)))
        start += len(word)
    return variants
