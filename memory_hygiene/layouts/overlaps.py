"""Files that two layouts claim. Each is checked once, by the first layout's rules, and the owner is told."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memory_hygiene.core.model import Finding
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.pages import links

if TYPE_CHECKING:
    from memory_hygiene.layouts.memory import Memory

_UNINDEXED = ("four-tier", "cline", "serena")


def find(memory: Memory) -> Iterator[Finding]:
    root, ours = memory.root, memory.layout.name
    if ours == "folder" or not memory.by_path:
        return
    for store in LAYOUTS.values():
        if store.name != ours and not root.single_file and store.certain(root.path):
            yield _finding(root.path, ours, store.name)
    if ours in _UNINDEXED and memory.index and any(links.find(memory.index)):
        yield _finding(memory.index.path, ours, "claude-auto")
    if ours not in ("instructions", "gemini"):
        yield from (_finding(path, ours, "instructions") for path in memory.by_path if is_instructions(path))


def _finding(path: Path, ours: str, other: str) -> Finding:
    return Finding(
        "malformed",
        "warning",
        path,
        None,
        path.name,
        f"{path.name} is in two layouts at once, {ours} and {other}; it was checked as {ours}",
        f"{path} fits both",
        "Give each layout a folder of its own.",
    )
