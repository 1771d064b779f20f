"""A cached summary of a root, from which the few pages that bear on a text are found without reading the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from memory_hygiene.crosspage import conflicts, duplicates, likeness
from memory_hygiene.crosspage.statements import Statements
from memory_hygiene.crosspage.whole_root import mtime
from memory_hygiene.layouts.memory import Memory

_STALE_AT = 20  # changed pages; up to here they are simply read
_LIKELIEST = 5
_HOLDERS = 10
_LARGEST = 20_000  # pages; a summary of more is too slow to load for it to be of use


def save(memory: Memory, finder: duplicates.Finder, readings: Sequence[Statements]) -> dict[str, Any]:
    keys = {
        page.path: " ".join(sorted({*" ".join(own).split()}))
        for page, own in zip(finder.pages, finder.keys, strict=True)
    }
    numbers = {path: number for number, path in enumerate(memory.by_path)}
    stating: dict[str, list[int]] = {}
    for each in readings:
        for key in {statement.key for statement in each.made}:
            stating.setdefault(key, []).append(numbers[each.page.path])
    data = {
        "pages": [[str(path), page.mtime, keys.get(path, "")] for path, page in memory.by_path.items()],
        "compared": finder.weights.pages,
        "spread": finder.weights.spread,
        "stating": {key: own[:_HOLDERS] for key, own in stating.items()},
    }
    if len(numbers) <= _LARGEST:
        memory.cache.put("review-catalog", str(memory.root.path), "", data)
    return data


class Catalog:
    def __init__(self, memory: Memory) -> None:
        root = memory.root
        self._present = {str(path): path for path in (*root.pages, root.index) if path}
        self._data = memory.cache.get("review-catalog", str(root.path))
        changed = self._changed() if self._data else None
        if changed is None or len(changed) > min(_STALE_AT, len(self._present) // 4):
            whole = replace(memory, only=None)
            self._data, changed = save(whole, duplicates.Finder.of(whole), conflicts.readings(whole)), set()
        self.changed = changed  # pages that the summary does not know as they are
        self.weights = likeness.Weights(self._data["compared"], self._data["spread"])

    def alike(self, vector: likeness.Vector) -> set[Path]:
        """The pages whose key terms weigh most in the vector."""
        scores = {name: sum(map(vector.get, keys.split(), repeat(0.0))) for name, _, keys in self._data["pages"]}
        likeliest = Counter({name: score for name, score in scores.items() if score and name in self._present})
        return {self._present[name] for name, _ in likeliest.most_common(_LIKELIEST)}

    def stating(self, keys: Collection[str]) -> set[Path]:
        names = (self._data["pages"][number][0] for key in keys for number in self._data["stating"].get(key, ()))
        return {self._present[name] for name in names if name in self._present}

    def _changed(self) -> set[Path]:
        known = {name: written for name, written, _ in self._data["pages"]}
        return {
            path for name, path in self._present.items() if name not in known or known[name] not in (None, mtime(name))
        }
