"""Compares one page or text with the few pages that the catalog says bear on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Finding
from memory_hygiene.crosspage import conflicts, duplicates, likeness, roles
from memory_hygiene.crosspage.catalog import Catalog
from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.crosspage.statements import Statements
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import read_bytes

_SAME_CLAIM = 0.5
_FEW = 40  # pages; so few are all read


def most_like(memory: Memory, text: str, among: Callable[[Page], bool]) -> Page | None:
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


def findings(memory: Memory, page: Page) -> list[Finding]:
    if memory.layout.virtual or not roles.speaks_now(memory, page):
        return []
    catalog = Catalog(memory)
    return [*_conflicts(memory, page, catalog), *_duplicates(memory, page, catalog)]


def _conflicts(memory: Memory, page: Page, catalog: Catalog) -> Iterator[Finding]:
    own = Statements(page)
    keys = {statement.key for statement in own.made} | {f"presence {token}" for token in own.tokens}
    others = catalog.stating(keys) | catalog.changed
    if gone := [f"`{statement.subject}".encode() for statement in own.made if statement.kind == "presence"]:
        for path in memory.root.pages:
            with suppress(Unreadable):
                others |= {path} if any(map(read_bytes(path)[0].__contains__, gone)) else set()
    view = replace(memory, only=frozenset(others - {page.path}))
    readings = [own, *conflicts.readings(view)]
    return (each for each in conflicts.check(memory, readings, Probes()) if each.path == page.path)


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
