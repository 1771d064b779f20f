"""Files that a page tells as removed, in any wording or language, and that git shows as deleted."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.crosspage.statements import Statement, Statements, is_path
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.repo import history
from memory_hygiene.repo.git import GitError, checkout_of


def hinted(memory: Memory, pages: Sequence[Statements], probes: Probes) -> dict[Path, list[Statement]]:
    """Loose wording is wrong half the time, so it needs the history. Only a path that two pages name can conflict."""
    counts = Counter(token for each in pages for token in each.tokens)
    shared = {token for token, count in counts.items() if count > 1 and token[0] != "." and is_path(token)}
    deleted = _deleted(memory, shared, probes) if shared else set()
    found: dict[Path, list[Statement]] = {}
    for each in pages if deleted else ():
        for token in sorted(each.tokens & deleted):
            if removal := each.removal_of(token):
                found.setdefault(each.page.path, []).append(removal)
    return found


def _deleted(memory: Memory, paths: set[str], probes: Probes) -> set[str]:
    """Those that end a deleted file's path, or name a folder that held one. The arbiter sees whether they are back."""
    checkout = checkout_of(memory.root.project) if memory.root.project else None
    found: set[str] = set()
    if not checkout or not checkout.head:
        return found
    with suppress(GitError):
        past = history.load(*checkout, memory.cache)
        names = {path.rstrip("/").rpartition("/")[2] for path in paths}
        for file in past.paths:
            parts = file.split("/")
            if parts[-1] in names:
                probes.exists(checkout.top / file, checkout.top)  # so that its deletion ends the cached result
            if not names.isdisjoint(parts) and not os.path.lexists(f"{checkout.top}/{file}") and past.removal(file):
                for end in (end for end, part in enumerate(parts, 1) if part in names):
                    slash = "/" if end < len(parts) else ""
                    found |= paths & {"/".join(parts[start:end]) + slash for start in range(end)}
    return found
