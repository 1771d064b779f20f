"""The dependencies that a project has given up, under the names that a page may have for them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memory_hygiene.repo.formats.names import brand, canonical, key_of, short_names

_FEWEST = 2  # versions of each file in a sample


class Dropped(NamedTuple):
    spelling: str  # its name, a short one, or its maker's
    name: str
    path: str  # a file that had it


def sample(blobs: dict[str, list[str]], most: int) -> list[tuple[str, str]]:
    """Evenly spaced versions of each file, and its last. The step is a power of two, so a commit changes few."""
    step = 1
    while sum(len(own) // step for own in blobs.values()) > max(most, _FEWEST * len(blobs)):
        step *= 2
    return [(path, blob) for path, own in blobs.items() for blob in dict.fromkeys((*own[::step], *own[-1:]))]


def by_word(had: Iterable[tuple[str, str]], present: set[str]) -> dict[str, tuple[Dropped, ...]]:
    """`had` holds names with their files. Each is filed under its longest word, and under all its words as one."""
    # Part of a present name is no proof of anything: `react-query` became `@tanstack/react-query`.
    keys = " ".join({form for name in present for form in (key_of(name), canonical(name))})
    found: dict[str, list[Dropped]] = {}
    for name, path in had:
        if name in present or name.startswith("@types/"):
            continue
        for spelling in dict.fromkeys((name, *short_names(name), brand(name))):
            key = key_of(spelling)
            if len(key) > 2 and key not in keys and canonical(spelling) not in keys:
                for word in dict.fromkeys((key, max(words(spelling), key=len))):
                    found.setdefault(word, []).append(Dropped(spelling, name, path))
    return {word: tuple(rows) for word, rows in found.items()}


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())
