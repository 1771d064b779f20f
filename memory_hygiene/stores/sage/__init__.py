"""WrongStack SAGE. It owns its store, so records are only read, and results go back as calls to its own tools."""

from __future__ import annotations

from pathlib import Path

from memory_hygiene.errors import Unreadable
from memory_hygiene.stores.base import Listing, Store


class Sage(Store):
    name = "sage"
    writable = stamps = archives = False
    usual = (".wrongstack/memories",)

    def matches(self, path: Path) -> bool:
        return path.parts[-2:] == (".wrongstack", "memories") or path.name == "sage.db"

    def listing(self, path: Path) -> Listing:
        raise Unreadable("SAGE's records cannot be read yet")
