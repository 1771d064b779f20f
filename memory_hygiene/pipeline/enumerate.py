"""Finds the roots. Absent, empty and unreadable are three different facts."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from memory_hygiene import stores
from memory_hygiene.errors import Unreadable, cause
from memory_hygiene.model import Root
from memory_hygiene.settings import Settings
from memory_hygiene.stores.base import Store


def enumerate_roots(paths: Iterable[Path | str], settings: Settings) -> tuple[Root, ...]:
    """With no paths, looks in every layout's usual places."""
    given = [settings.cwd / os.path.expanduser(path) for path in paths]
    given = given or [place for store in stores.STORES.values() for place in store.discover(settings)]
    roots: dict[str, Root] = {}
    for path in (child for each in given for child in _expand(Path(os.path.abspath(each)))):
        if (real := os.path.realpath(path)) not in roots:
            roots[real] = _root(path, Path(real), settings)
    return _without_overlaps(list(roots.values()))


def _expand(path: Path) -> Iterator[Path]:
    grouped = (store.children(path) for store in stores.STORES.values())
    yield from next(filter(None, grouped), [path])


def _store_for(path: Path, real: Path) -> Store:
    """A symlinked root may show its layout under either name."""
    both = {stores.detect(path).name, stores.detect(real).name}
    return next(store for store in stores.STORES.values() if store.name in both)


def _root(path: Path, real: Path, settings: Settings) -> Root:
    store, started = _store_for(path, real), time.time()
    try:
        os.stat(real)
        listing = store.listing(real)
    except (FileNotFoundError, NotADirectoryError):
        if os.path.islink(path):
            return Root(path, "UNREADABLE", store.name, problem=f"a symlink to {real}, which does not exist")
        return Root(real, "ABSENT", store.name, listed_at=started)
    except (OSError, Unreadable) as error:
        return Root(real, "UNREADABLE", store.name, problem=cause(error) if isinstance(error, OSError) else str(error))
    project = settings.project or store.project(path, settings)
    return Root(
        real,
        "EXISTS",
        store.name,
        Path(os.path.realpath(project)) if project else None,
        len(listing.pages),
        listing.pages,
        listing.index,
        unlisted=listing.unlisted,
        single_file=not real.is_dir(),
        listed_at=started,
    )


def _without_overlaps(roots: list[Root]) -> tuple[Root, ...]:
    """A file belongs to one root: a folder keeps it against a single file, and an inner folder against an outer."""
    if sum(root.state == "EXISTS" for root in roots) < 2:
        return tuple(roots)
    taken: set[Path | None] = set()
    kept = {}
    for root in sorted(roots, key=lambda root: (root.single_file, -len(root.path.parts))):
        if root.single_file and root.path in taken:
            continue
        pages = tuple(page for page in root.pages if page not in taken)
        kept[root.path] = root if pages == root.pages else replace(root, pages=pages, entries=len(pages))
        taken.update(pages, [root.index])
    return tuple(kept[root.path] for root in roots if root.path in kept)
