"""Finds the roots. Absent, empty and unreadable are three different facts."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from memory_hygiene import layouts
from memory_hygiene.core import places
from memory_hygiene.core.errors import Unreadable, cause
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import INDEX, Layout
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.repo.git import refusal_of
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.state import redacted


def enumerate_roots(paths: Iterable[Path | str], settings: Settings, *, asked: bool = True) -> tuple[Root, ...]:
    """With no paths, looks in every layout's usual places. `asked` is False for paths that no person named."""
    return completed(list_roots(paths, settings, asked=asked), settings)


def list_roots(paths: Iterable[Path | str], settings: Settings, *, asked: bool = True) -> tuple[Root, ...]:
    """Reads no page, and so does not know their secrets: see `completed`."""
    named = [Path(os.path.abspath(settings.cwd / os.path.expanduser(path))) for path in paths]
    given = named or [place for layout in layouts.LAYOUTS.values() for place in layout.discover(settings)]
    roots: dict[Path, Root] = {}
    for top, path in ((each, child) for each in given for child in _expand(Path(os.path.abspath(each)))):
        real = Path(os.path.realpath(path))
        if real != path and (problem := _escape(path, real, asked=asked and path in named)):
            roots[path] = Root(path, "UNREADABLE", layouts.detect(path).name, problem=problem)
        elif real not in roots:
            # A store that lies outside a named checkout is about that checkout, wherever the command is run.
            outside = named and not path.is_relative_to(top)
            seen_from = replace(settings, cwd=Path(os.path.realpath(top))) if outside else settings
            roots[real] = _root(path, real, seen_from)
    in_a_project = places.repository_of(settings.cwd) not in (None, Path.home())
    refusal = cache(refusal_of)

    def placed(root: Root) -> Root:
        if root.state != "EXISTS" or not root.project:
            return root
        elsewhere = in_a_project and not named and not is_at_hand(root.project, settings)
        return replace(root, problem=refusal(root.project), elsewhere=elsewhere)

    return tuple(map(placed, _without_overlaps(list(roots.values()))))


def completed(listed: Sequence[Root], settings: Settings) -> tuple[Root, ...]:
    """With the pages that hold a secret, which is masked on every other page."""
    holders = secret_pages.among(listed) + redacted.pages(settings.state_dir)
    return tuple(replace(root, secret_pages=holders) if root.state == "EXISTS" else root for root in listed)


def is_at_hand(project: Path, settings: Settings) -> bool:
    """Whether this is the checkout that the command runs in, or that `--project` names."""
    here = projects.started_in(settings)
    top = places.repository_of(project)
    return top == places.repository_of(here) and (top not in (None, Path.home()) or here.is_relative_to(project))


def own_places(settings: Settings) -> list[Path]:
    """Where the project at hand keeps memory. Nothing is listed."""
    top = projects.working(settings)
    # Where it keeps none, the top would be read as a folder of notes, which would make memory of every document.
    kept = (path for path in _expand(top) if path != top or layouts.detect(top).certain(top) or (top / INDEX).exists())
    found = ((path, Path(os.path.realpath(path))) for path in kept)
    return [real for path, real in found if real == path or not _escape(path, real, asked=False)]


def relist(roots: Iterable[Root], settings: Settings) -> tuple[Root, ...]:
    """The same roots as the disk has them now."""
    return _without_overlaps([root if _is_refused_link(root) else _listed(root, settings) for root in roots])


def _is_refused_link(root: Root) -> bool:
    return root.state == "UNREADABLE" and os.path.realpath(root.path) != str(root.path)


def _escape(path: Path, real: Path, *, asked: bool) -> str:
    """Why a symlinked root is not followed. People link their own memory, but a cloned link is a stranger's."""
    is_memory = not os.path.isfile(real) or real.suffix.lower() in SUFFIXES or real.name == path.name
    for link in filter(os.path.islink, (path, *path.parents)) if os.path.exists(real) else ():
        folder = Path(os.path.realpath(link.parent))
        top = places.repository_of(folder)
        if real.is_relative_to(top or folder):
            continue
        if not is_memory:
            return f"a symlink that leads out of the project, to {real}, which is not markdown; it was not followed"
        if top and not asked and is_tracked(folder / link.name):
            return f"a committed symlink that leads out of the project, to {real}; name it as ROOT to follow it"
    return ""


def _expand(path: Path) -> Iterator[Path]:
    grouped = (layout.children(path) for layout in layouts.LAYOUTS.values())
    yield from next(filter(None, grouped), [path])


def _layout_for(path: Path, real: Path) -> Layout:
    """A symlinked root may show its layout under either name."""
    both = {layouts.detect(path).name, layouts.detect(real).name}
    return next(layout for layout in layouts.LAYOUTS.values() if layout.name in both)


def _root(path: Path, real: Path, settings: Settings) -> Root:
    layout = _layout_for(path, real)
    root = _listed(Root(real, "ABSENT", layout.name), settings)
    if root.state == "ABSENT" and os.path.islink(path):
        return Root(path, "UNREADABLE", layout.name, problem=f"a symlink to {real}, which does not exist")
    project = root.state == "EXISTS" and (settings.project or layout.project(path, settings))
    return replace(root, project=Path(os.path.realpath(project))) if project else root


def _listed(root: Root, settings: Settings) -> Root:
    root = Root(root.path, "ABSENT", root.layout, root.project, secret_pages=root.secret_pages, listed_at=time.time())
    try:
        listing = layouts.LAYOUTS[root.layout].listing(root.path)
        if not (listing.index and os.path.lexists(listing.index)):
            os.stat(root.path)
    except (FileNotFoundError, NotADirectoryError):
        return root
    except (OSError, Unreadable) as error:
        return replace(root, state="UNREADABLE", problem=cause(error) if isinstance(error, OSError) else str(error))
    pages = listing.pages
    if root.path in settings.state_dir.parents:  # our own logs are not memory
        pages = tuple(page for page in pages if not page.is_relative_to(settings.state_dir))
    found = replace(root, state="EXISTS", entries=len(pages), pages=pages, index=listing.index)
    return replace(found, unlisted=listing.unlisted, single_file=root.path.exists() and not root.path.is_dir())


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
