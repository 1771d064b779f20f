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
from memory_hygiene.layouts import claude_excludes, imports, loaded, projects
from memory_hygiene.layouts.base import INDEX, Layout, is_instructions
from memory_hygiene.layouts.instructions import Instructions
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.repo.git import refusal_of
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.state import redacted
from memory_hygiene.text import secrets

_ALL = tuple(layouts.LAYOUTS.values())


class _Gathered:
    """The roots of one job, by their real paths."""

    def __init__(self, settings: Settings, named: list[Path]) -> None:
        self.named, self._settings = named, settings
        self.roots: dict[Path, Root] = {}
        self.passed_over: list[tuple[Path, str]] = []
        self._links: list[Path] = []  # the name of a link says which program reads the file
        self._loaded_in = cache(loaded.with_imports)

    def add(self, path: Path, seen_from: Settings, *, is_loaded: bool = False, is_shared: bool = False) -> None:
        """What `is_shared` lies above the project, and serves others too."""
        real = Path(os.path.realpath(path))
        if real != path and (problem := _escape(path, real, asked=path in self.named)):
            self.roots[path] = Root(path, "UNREADABLE", layouts.detect(path).name, problem=problem)
            return
        self._links += [path] * (real != path and is_instructions(path))
        if real in self.roots:
            return
        layout = _layout_for(path, real)
        if layout.catch_all and not is_loaded and (top := loaded.top_for(real)):
            is_loaded = real in self._loaded_in(top)
        # A document that is loaded as instructions is no note: it must not be aged, stamped or archived.
        layout = layouts.LAYOUTS[Instructions.name] if is_loaded and not layout.kept_by_hand else layout
        root = _root(path, real, layout, seen_from)
        self.roots[real] = replace(root, project=seen_from.project, elsewhere=True) if is_shared else root

    def add_instructions(self, top: Path, folder: Path) -> None:
        found, checkout = loaded.around(top, folder), places.checkout_or_folder(top)
        self.passed_over += found.passed_over
        for path in (path for place in found.places for path in _expand(place)):
            self.add(path, self._settings, is_loaded=os.path.isfile(path), is_shared=not path.is_relative_to(checkout))

    def leave_excluded(self, folders: Sequence[Path]) -> None:
        """What conversations in none of these folders load. A file or folder that was named is checked all the same."""
        named = {Path(os.path.realpath(path)) for path in self.named}
        found = [root for root in self.roots.values() if root.layout == Instructions.name and root.path not in named]
        files = [page for root in found for page in root.pages]
        left = set.intersection(*(claude_excludes.among(files, each) for each in folders)) if folders else set()
        self.roots |= {root.path: _without(root, left) for root in found if left}

    def add_imports(self) -> None:
        by_hand = [root for root in self.roots.values() if layouts.LAYOUTS[root.layout].kept_by_hand]
        for is_shared, links in ((False, self._links), (True, [])):
            found = imports.follow(
                [*(page for root in by_hand if root.elsewhere == is_shared for page in root.pages), *links]
            )
            self.passed_over += found.passed_over
            for path in found.files:
                self.add(path, self._settings, is_loaded=True, is_shared=is_shared)


def enumerate_roots(paths: Iterable[Path | str], settings: Settings, *, asked: bool = True) -> tuple[Root, ...]:
    """With no paths, looks in every layout's usual places. `asked` is False for paths that no person named."""
    return completed(list_roots(paths, settings, asked=asked), settings)


def list_roots(paths: Iterable[Path | str], settings: Settings, *, asked: bool = True) -> tuple[Root, ...]:
    """Reads no page, and so does not know their secrets: see `completed`."""
    named = [Path(os.path.abspath(settings.cwd / os.path.expanduser(path))) for path in paths]
    given = named or [place for layout in layouts.LAYOUTS.values() for place in layout.discover(settings)]
    found = _Gathered(settings, named if asked else [])
    for top, path in ((each, child) for each in given for child in _expand(Path(os.path.abspath(each)))):
        # A store that lies outside a named checkout is about that checkout, wherever the command is run.
        outside = named and not path.is_relative_to(top)
        found.add(path, replace(settings, cwd=Path(os.path.realpath(top))) if outside else settings)
    named_projects = [*filter(_is_project, found.named)]
    for folder in named_projects:
        found.add_instructions(folder, folder)
    if not found.named:
        found.add_instructions(projects.working(settings), projects.started_in(settings))
    found.leave_excluded(named_projects if found.named else [projects.started_in(settings)])
    found.add_imports()
    in_a_project = places.project_repository_of(settings.cwd) is not None
    refusal = cache(refusal_of)

    def placed(root: Root) -> Root:
        if root.state != "EXISTS" or not root.project:
            return root
        elsewhere = in_a_project and not named and not is_at_hand(root.project, settings)
        problem = refusal(places.checkout_or_folder(root.project))
        return replace(root, problem=problem, elsewhere=root.elsewhere or elsewhere)

    listed = [*map(placed, _without_overlaps(list(found.roots.values())))]
    checked = {path for root in listed for path in (root.path, *root.pages)}
    if left := tuple(each for each in dict.fromkeys(found.passed_over) if each[0] not in checked):
        listed[0] = replace(listed[0], passed_over=listed[0].passed_over + left)
    return tuple(listed)


def passed_over(roots: Iterable[Root], settings: Settings) -> list[str]:
    """For the report: one line for each kind of file that was found and not checked."""
    kinds: dict[str, list[str]] = {}
    for path, what in (each for root in roots for each in root.passed_over):
        shown = path.relative_to(settings.cwd) if path.is_relative_to(settings.cwd) else path
        kinds.setdefault(what, []).append(secrets.mask(str(shown)))
    return [f"Passed over ({what}): {', '.join(names)}" for what, names in kinds.items()]


def _is_project(path: Path) -> bool:
    """A memory folder may be a repository of its own."""
    is_memory = any(layout.certain(path) or (layout.children(path) and not layout.catch_all) for layout in _ALL)
    return not is_memory and layouts.FALLBACK.is_project(path)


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
    """Where the project at hand keeps memory and instructions."""
    top = projects.working(settings)
    # Where it keeps none, the top would be read as a folder of notes, which would make memory of every document.
    kept = (path for path in _expand(top) if path != top or layouts.detect(top).certain(top) or (top / INDEX).exists())
    # An import is a cloned file's choice, so it widens nothing where state can come with a clone.
    instructions = loaded.around(top, top).places if places.repository_of(top) else loaded.with_imports(top)
    inside = (path for path in instructions if path.is_relative_to(top))
    found = ((path, Path(os.path.realpath(path))) for path in dict.fromkeys((*kept, *inside)))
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


def _root(path: Path, real: Path, layout: Layout, settings: Settings) -> Root:
    root = _listed(Root(real, "ABSENT", layout.name), settings)
    if root.state == "ABSENT" and os.path.islink(path):
        return Root(path, "UNREADABLE", layout.name, problem=f"a symlink to {real}, which does not exist")
    project = root.state == "EXISTS" and (settings.project or layout.project(path, settings))
    return replace(root, project=Path(os.path.realpath(project))) if project else root


def _without(root: Root, excluded: set[Path]) -> Root:
    pages = tuple(page for page in root.pages if page not in excluded)
    left = tuple((page, claude_excludes.WHY) for page in root.pages if page in excluded)
    return replace(root, pages=pages, entries=len(pages), passed_over=root.passed_over + left) if left else root


def _listed(root: Root, settings: Settings) -> Root:
    excluded = {path for path, why in root.passed_over if why == claude_excludes.WHY}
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
    found = _without(replace(found, passed_over=listing.passed_over), excluded)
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
