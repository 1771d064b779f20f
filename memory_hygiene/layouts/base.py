"""What a layout must answer. The defaults describe a plain folder of markdown."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal, NamedTuple

from memory_hygiene.core import limits, places
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.walk import walk

INDEX = "MEMORY.md"
TYPES = ("project", "reference", "feedback", "user")
INSTRUCTION_STEMS = ("CLAUDE", "CLAUDE.local", "AGENTS", "AGENTS.override", "GEMINI")


@dataclass(frozen=True)
class Listing:
    pages: tuple[Path, ...]
    index: Path | None = None
    unlisted: tuple[tuple[Path, str], ...] = ()
    passed_over: tuple[tuple[Path, str], ...] = ()


class LoadLimit(NamedTuple):
    most: int
    unit: Literal["bytes", "characters"]
    beyond: str  # what happens past it


class Layout:
    name = "folder"
    writable = True  # may the hygiene flow propose edits?
    stamps = True
    archives = True
    index_required = False  # does the agent find pages through the index?
    virtual = False  # are the pages records in a database, with no file of their own?
    cuts_index = False  # does the agent load only the start of its index?
    loaded_whole = False  # is every file loaded unasked? Each then has a set part to play, and no read is recorded
    kept_by_hand = False  # does a person write the files, with whatever frontmatter their editor wants?
    labelled = False  # are a page's fields `Label: value` lines in its body?
    tiered = False  # is a note an entry in one of a few set files, one of which holds working state?
    for_subagent = False  # is it the memory of a subagent, and not of the agent that the user talks to?
    catch_all = False  # does it take any path, so that nothing shows which agent reads the pages?
    refuses_notes = ""  # why `remember` may not write here
    link_styles: tuple[str, ...] = ("wiki",)  # besides links to files
    usual: tuple[str, ...] = ()  # places in a project that are reported even when they are absent
    also: tuple[str, ...] = ()  # places in a project that are reported only when they exist

    def discover(self, settings: Settings) -> Iterable[Path]:
        """Where to look when no ROOT is given. A place that is missing is reported as ABSENT."""
        here = projects.working(settings)
        found = [place for folder in (settings.cwd, *projects.parts(here)) for place in self.within(folder)]
        return found + [here / name for name in self.usual if not any(each.match(name) for each in found)]

    def within(self, project: Path) -> list[Path]:
        """This layout's places that exist for one project."""
        return [found for name in (*self.usual, *self.also) if (found := named(project / name))]

    def matches(self, path: Path) -> bool:
        """Whether the path is a root of this layout. `layouts.detect` sees to the pages inside one."""
        return True

    def certain(self, path: Path) -> bool:
        """Whether the match is more than a guess."""
        return self.matches(path)

    def home(self, path: Path) -> Path:
        """The root of this layout that a page or a subfolder lies in."""
        return next(filter(self.matches, (path, *path.parents)), path)

    def children(self, path: Path) -> list[Path]:
        """The roots inside a folder that only groups them; empty for any other path."""
        return []

    def project(self, path: Path, settings: Settings) -> Path | None:
        """The project that this memory is about."""
        return places.repository_of(Path(os.path.realpath(path)))

    def suffixes(self, path: Path) -> tuple[str, ...]:
        """Of the files in this folder that are pages."""
        return pages.SUFFIXES

    def listing(self, path: Path) -> Listing:
        """Raises OSError or Unreadable when the root itself cannot be listed."""
        if not path.is_dir():
            return Listing((), path) if path.name.lower() == INDEX.lower() else Listing((path,))
        unlisted: list[tuple[Path, str]] = []
        suffixes = self.suffixes(path)
        markdown = (file for file in walk(path, unlisted) if file.lower().endswith(suffixes))
        found = sorted(islice(markdown, limits.PAGES_PER_ROOT + 1))
        if len(found) > limits.PAGES_PER_ROOT:
            raise Unreadable(f"it has more pages than the limit of {limits.PAGES_PER_ROOT:,} for one root")
        exact = str(path / INDEX)
        index = exact if exact in found else next((file for file in found if file.lower() == exact.lower()), None)
        entries = tuple(Path(file) for file in found if file != index)
        return Listing(entries, Path(index) if index else None, tuple(unlisted))

    def read(self, root: Root, paths: Iterable[Path], cache: Cache, known: Mapping[str, str]) -> list[Page]:
        """One page per path, in order. Never raises. `known` are the secrets of other pages."""
        within = root.bounds
        return [pages.read(path, cache, within, known) for path in paths]

    def files(self, root: Root) -> list[Path]:
        """What a snapshot of this root holds."""
        inside = [root.path] if root.single_file else [Path(file) for file in walk(root.path, [])]
        return sorted({*inside, *([root.index] if root.index else [])})

    def by_project(self, page: Page, root: Root) -> dict[Path | None, Page]:
        """What of the page is about which project."""
        return {root.project: page}

    def type_of(self, page: Page) -> str:
        prefix = re.split(r"[_\-. ]", page.path.name.lower())[0]
        return page.get("type").lower() or (prefix if prefix in TYPES else "project")

    def threshold(self, page: Page, kind: str, root: Root, settings: Settings) -> int | None:
        """Days until the page is stale, or None if it does not age."""
        if self.is_journal(page) or is_instructions(page.path):
            return None
        return settings.thresholds.get(kind, settings.thresholds["project"])

    def may_archive(self, page: Page) -> bool:
        """False for a file that the agent looks for by name."""
        return self.archives and not is_instructions(page.path)

    def stamp_of(self, page: Page) -> date | None:
        """The layout's own record of when the page was last written."""
        return None

    def overdue(self, page: Page, dated: date | None, settings: Settings) -> bool:
        """Whether the page's own words make it stale before its threshold."""
        return False

    def is_journal(self, page: Page) -> bool:
        """Whether the layout itself says that this page records the past."""
        return False

    def condition(self, page: Page) -> str:
        """The shell command that the page gives as proof of its own falsehood, or an empty string."""
        return lifecycle.value(page, "false_if")

    def field(self, page: Page, key: str) -> str:
        """A field that `remember` writes, or an empty string."""
        return page.nested(key)

    def with_lifecycle(self, page: Page) -> Page:
        """The page with what its body says of its succession, under the frontmatter keys that `lifecycle` reads."""
        return page

    def is_superseded(self, page: Page) -> bool:
        return lifecycle.is_superseded(self.with_lifecycle(page))

    def load_limit(self, page: Page) -> LoadLimit | None:
        """How much of a file that is loaded at every start its program will take."""
        return None

    def imports(self, page: Page) -> bool:
        """Whether `@path` in this page pulls in another file."""
        return False


def subfolders(path: Path) -> list[Path]:
    try:
        return sorted(item for item in path.iterdir() if item.name[0] != "." and os.path.isdir(item))
    except OSError:
        return []


def memory_folders(path: Path) -> list[Path]:
    """The `memory` in each subfolder that has one."""
    return [folder / "memory" for folder in subfolders(path) if os.path.lexists(folder / "memory")]


def named(path: Path) -> Path | None:
    """The path if it exists, allowing for `.MD`."""
    spellings = (path, path.with_suffix(".MD")) if path.suffix == ".md" else (path,)
    return next(filter(os.path.lexists, spellings), None)


def names_in(folder: Path) -> dict[str, Path]:
    """What a folder holds, by lower-case name. Empty for anything that cannot be listed."""
    try:
        return {name.lower(): folder / name for name in sorted(os.listdir(folder))}
    except OSError:
        return {}


def is_instructions(path: PurePath) -> bool:
    # Capitals matter: `agents.md` is an ordinary page about agents.
    return path.name[-3:].lower() == ".md" and path.name[:-3] in INSTRUCTION_STEMS
