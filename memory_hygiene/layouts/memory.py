"""One root, read once, as every check sees it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Entry, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.base import Layout
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.page import Page
from memory_hygiene.text.secrets import Known


@dataclass
class Memory:
    root: Root
    settings: Settings
    cache: Cache
    entries: Mapping[Path, Entry] = field(default_factory=dict)  # empty until classified; see `classify` on the index
    only: frozenset[Path] | None = None  # narrows reading to these files, for callers that must be quick

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.root.layout]

    @cached_property
    def known_secrets(self) -> Known:
        return secret_pages.values(self.root.secret_pages, self.cache)

    @cached_property
    def pages(self) -> tuple[Page, ...]:
        """Every entry, readable or not."""
        wanted = [path for path in self.root.pages if self.only is None or path in self.only]
        self.cache.expect([*map(str, wanted)])
        return tuple(self.layout.read(self.root, wanted, self.cache, self.known_secrets))

    @cached_property
    def index(self) -> Page | None:
        index = self.root.index
        if index is None or (self.only is not None and index not in self.only):
            return None
        return self.layout.read(self.root, [index], self.cache, self.known_secrets)[0]

    @cached_property
    def by_path(self) -> dict[Path, Page]:
        """The entries and the index."""
        return {page.path: page for page in (*self.pages, self.index) if page}

    @cached_property
    def texts(self) -> tuple[Page, ...]:
        """What can be checked: the readable entries and the index."""
        return tuple(page for page in self.by_path.values() if not page.problem)

    def is_due(self, page: Page) -> bool:
        """Whether the page gets web checks and a full verdict. Files that do not age get them with `--all`."""
        entry = self.entries.get(page.path)
        return self.settings.all or (entry is not None and entry.freshness != "FRESH")


@contextmanager
def opened(roots: Iterable[Root], settings: Settings, entries: Iterable[Entry] = ()) -> Iterator[list[Memory]]:
    """The roots that exist, each with its share of the entries, over one cache."""
    shares: dict[Path, dict[Path, Entry]] = {}
    for entry in entries:
        shares.setdefault(entry.root, {})[entry.path] = entry
    with Cache() as cache:
        yield [Memory(root, settings, cache, shares.get(root.path, {})) for root in roots if root.state == "EXISTS"]
