"""A cached summary of a root, from which the few pages that bear on a text are found without reading the rest."""

import os
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path

from memory_hygiene.crosspage import duplicates, likeness, roles, stated
from memory_hygiene.layouts.memory import Memory

_STALE_AT = 20  # changed pages; up to here they are simply read
_LIKELIEST = 5
_HOLDERS = 10
_LARGEST = 20_000  # pages; a summary of more is too slow to load for it to be of use


@dataclass
class Summary:
    pages: dict[str, tuple[float | None, str]]  # by path: its mtime, and its key terms
    compared: int  # pages
    spread: Mapping[str, int]
    stating: dict[str, list[str]]  # a fact's target -> pages that state it


def save(memory: Memory, finder: duplicates.Finder) -> Summary:
    keys = {
        page.path: " ".join(sorted({*" ".join(own).split()}))
        for page, own in zip(finder.pages, finder.keys, strict=True)
    }
    stating: dict[str, list[str]] = {}
    for page in (each for each in memory.texts if roles.speaks_now(memory, each)):
        for target in {fact.target for fact in stated.facts(page)}:
            stating.setdefault(target, []).append(str(page.path))
    summary = Summary(
        {str(path): (page.mtime, keys.get(path, "")) for path, page in memory.by_path.items()},
        finder.weights.pages,
        finder.weights.spread,
        {target: own[:_HOLDERS] for target, own in stating.items()},
    )
    if len(summary.pages) <= _LARGEST:
        memory.cache.put("catalog", str(memory.root.path), "", summary)
    return summary


class Catalog:
    def __init__(self, memory: Memory) -> None:
        root = memory.root
        self._present = {str(path): path for path in (*root.pages, root.index) if path}
        summary: Summary | None = memory.cache.get("catalog", str(root.path))
        known = summary.pages if summary else {}
        # The pages that the summary does not know as they are.
        self.changed = {
            path
            for name, path in self._present.items()
            if name not in known or known[name][0] not in (None, _mtime(name))
        }
        if summary is None or len(self.changed) > min(_STALE_AT, len(self._present) // 4):
            whole = replace(memory, only=None)
            summary, self.changed = save(whole, duplicates.Finder.of(whole)), set()
        self._summary, self.weights = summary, likeness.Weights(summary.compared, summary.spread)

    def alike(self, vector: likeness.Vector) -> set[Path]:
        """The pages whose key terms weigh most in the vector."""
        keys = ((name, own.split()) for name, (_, own) in self._summary.pages.items() if name in self._present)
        scores = Counter({name: score for name, own in keys if (score := sum(map(vector.get, own, repeat(0.0))))})
        return {self._present[name] for name, _ in scores.most_common(_LIKELIEST)}

    def stating(self, targets: Collection[str]) -> set[Path]:
        names = (name for target in targets for name in self._summary.stating.get(target, ()))
        return {self._present[name] for name in names if name in self._present}


def _mtime(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None
