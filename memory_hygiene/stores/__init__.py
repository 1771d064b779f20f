"""Memory layouts. To add one, write a `Store` and list it here; the first that matches a path has it."""

from __future__ import annotations

from pathlib import Path

from memory_hygiene.stores.base import Store
from memory_hygiene.stores.claude import ClaudeAuto, ClaudeSubagent

STORES: dict[str, Store] = {store.name: store for store in (ClaudeSubagent(), ClaudeAuto(), Store())}


def detect(path: Path) -> Store:
    return next(store for store in STORES.values() if store.matches(path))
