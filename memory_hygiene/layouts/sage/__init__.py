"""WrongStack SAGE. It owns its store, so records are only read, and results go back as calls to its own tools."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import Layout, Listing
from memory_hygiene.layouts.sage.records import DATABASE, LOG, SageStore
from memory_hygiene.pages.page import Page
from memory_hygiene.text.secrets import Known


class Sage(Layout):
    name = "sage"
    writable = stamps = archives = False
    virtual = True
    refuses_notes = "is written only by its own program (sage)"
    usual = (".wrongstack/memories",)

    def __init__(self) -> None:
        # SAGE keeps writing while we run, so every stage works from what the last listing saw.
        self._listed: dict[Path, SageStore] = {}

    def matches(self, path: Path) -> bool:
        in_place = path.parts[-2:] == (".wrongstack", "memories")
        return in_place or path.name in (DATABASE, LOG) or os.path.isfile(path / DATABASE)

    def children(self, path: Path) -> list[Path]:
        is_store_file = path.name in (DATABASE, LOG) and os.path.isfile(path)
        return [path.parent] if is_store_file and self.matches(path.parent) else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        return projects.owner(path) if ".wrongstack" in path.parts[-3:] else super().project(path, settings)

    def listing(self, path: Path) -> Listing:
        os.stat(path)  # an absent store should not cost the several milliseconds of this import
        from memory_hygiene.layouts.sage import storage

        contents = self._listed[path] = storage.load(path)
        return Listing(tuple(sorted(record.path for record in contents.live)))

    def read(self, root: Root, paths: Iterable[Path], cache: Cache, known: Mapping[str, str]) -> list[Page]:
        try:
            records = self.contents(root).by_path
        except (OSError, Unreadable) as error:
            return [Page(path, problem=str(error)) for path in paths]
        gone = "the record left the store during the run"
        own = (pair for each in records.values() for pair in each.secret_values(cache).items())
        known = Known({**known, **dict(own)})
        return [records[path].page(cache, known) if path in records else Page(path, problem=gone) for path in paths]

    def files(self, root: Root) -> list[Path]:
        # SQLite's side files come and go with SAGE's connections.
        return [file for file in super().files(root) if not file.name.endswith(("-shm", "-journal", ".lock", ".sock"))]

    def is_journal(self, page: Page) -> bool:
        # SAGE no longer offers a stale record as true.
        return page.get("status") == "stale" or page.get("kind") == "session_digest"

    def contents(self, root: Root) -> SageStore:
        if root.path not in self._listed:
            self.listing(root.path)
        return self._listed[root.path]
