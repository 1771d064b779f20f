"""Quick answers about one page or one text, for the agent's side. `memory.only` may be set, and is not heeded.

The text is compared with the few pages that the catalog says bear on it. The first call on a root that was never
scanned, or has changed much since, reads every page.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Finding
from memory_hygiene.crosspage import (
    across_roots,
    conflicts,
    duplicates,
    likeness,
    overflow,
    repeats,
    roles,
    stated,
    stored_secrets,
)
from memory_hygiene.crosspage.catalog import Catalog
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import repository
from memory_hygiene.text.encoding import read_bytes

_SAME_CLAIM = 0.5
_FEW = 40  # pages; so few are all read


def most_like(memory: Memory, text: str, among: Callable[[Page], bool] = lambda _: True) -> Page | None:
    """The current page that makes the same claim as the text, or a changed form of it; None if there is none."""
    catalog = Catalog(memory)
    vector = catalog.weights.of(text)
    likely = memory.root.pages if len(memory.root.pages) <= _FEW else catalog.alike(vector) | catalog.changed
    scores = [
        (max(likeness.cosine(vector, catalog.weights.of(part(page))) for part in (likeness.whole, likeness.lead)), page)
        for page in replace(memory, only=frozenset(likely)).pages
        if roles.speaks_now(memory, page) and not roles.is_hub(page) and among(page)
    ]
    score, page = max(scores, key=lambda pair: pair[0], default=(0, None))
    return page if score >= _SAME_CLAIM else None


def findings_for(memory: Memory, path: Path) -> list[Finding]:
    """One file's `secret`, `conflict` and `duplicate` findings; for the index, `index-overflow` too."""
    alone = replace(memory, only=frozenset([path]))
    page = alone.by_path.get(path)
    if page is None or page.problem:
        return []
    found = [*stored_secrets.of_page(page), *overflow.check(alone)]
    if memory.layout.virtual or not roles.speaks_now(memory, page):
        return found
    catalog = Catalog(memory)
    return [
        *found,
        *_conflicts(memory, page, catalog),
        *_duplicates(memory, page, catalog),
        *repeats.check(memory, page),
    ]


def against_other_roots(memory: Memory, path: Path, stores: Callable[[], Iterable[Memory]] = tuple) -> list[Finding]:
    """One file's conflicts with the instruction files beside it. An instruction file also meets the `stores`."""
    together = [replace(memory, only=frozenset([path]))]
    page = together[0].by_path.get(path)
    if page is None or page.problem:
        return []
    for store in stores() if across_roots.holds_instructions(memory) else ():
        if not across_roots.holds_instructions(store) and not store.layout.virtual:
            together.append(replace(store, only=frozenset(_bearing_on(page, store, Catalog(store)))))
    return [each for each in across_roots.check(together).findings if each.path == path]


def _bearing_on(page: Page, memory: Memory, catalog: Catalog) -> set[Path]:
    facts = stated.facts(page)
    others = catalog.stating(stated.targets_of(page)) | catalog.changed
    if gone := [f"`{fact.subject}".encode() for fact in facts if fact.kind == "presence"]:
        for path in memory.root.pages:
            with suppress(Unreadable):
                others |= {path} if any(map(read_bytes(path)[0].__contains__, gone)) else set()
    return others - {page.path}


def _conflicts(memory: Memory, page: Page, catalog: Catalog) -> Iterator[Finding]:
    pages = [page, *replace(memory, only=frozenset(_bearing_on(page, memory, catalog))).texts]
    opened = partial(repository.of, memory.root, memory.settings, memory.cache)
    found = conflicts.check(memory, pages, opened, lambda: repo.shared_pages(memory.root) if (repo := opened()) else ())
    return (each for each in found if each.path == page.path)


def _duplicates(memory: Memory, page: Page, catalog: Catalog) -> Iterator[Finding]:
    if page.path == memory.root.index or not duplicates.comparable(memory, page):
        return
    weights = catalog.weights
    vector = weights.of(likeness.whole(page))
    for other in replace(memory, only=frozenset((catalog.alike(vector) | catalog.changed) - {page.path})).pages:
        if roles.audience(memory, page) != roles.audience(memory, other):
            continue
        if duplicates.same(page, other):
            pair: duplicates.Pair | None = duplicates.Pair(page, other, 1)
        else:
            pair = duplicates.near(page, other, vector, weights.of(likeness.whole(other)), weights)
        if pair and duplicates.comparable(memory, other) and not duplicates.by_design(memory, pair):
            yield duplicates.finding(memory, page, other, pair)
