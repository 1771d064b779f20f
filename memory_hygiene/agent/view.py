"""A root as one scope sees it. Other scopes' pages are left out before any check runs, so no finding can name one."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Finding, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import FALLBACK, LAYOUTS, claude_settings, projects
from memory_hygiene.layouts import scope as scopes
from memory_hygiene.layouts.claude import ClaudeAuto
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pages import links
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline.verdicts import conclude


def roots_for(paths: Iterable[Path | str], settings: Settings) -> list[Root]:
    """With no paths, the memory of the project being worked in, and no other project's."""
    here = projects.working(settings)
    own = claude_settings.own_folder(here)
    loaded = claude_settings.loaded(projects.started_in(settings)).folder or own
    if not (asked := bool(paths := list(paths))):
        parts = dict.fromkeys((settings.cwd, *projects.parts(here)))
        paths = [place for part in parts for store in LAYOUTS.values() for place in store.within(part)]
        paths += [place for place in FALLBACK.discover(settings) if os.path.isdir(place)] + [loaded]

    def settled(root: Root) -> Root:
        if LAYOUTS[root.layout] is FALLBACK and str(root.path) == os.path.realpath(loaded):
            root = replace(root, layout=ClaudeAuto.name)  # it has no index yet, and the agent needs one
        # Two projects can share one slug, and the store then answers for the one being worked in.
        return replace(root, project=here) if str(root.path) == os.path.realpath(own) else root

    return [settled(root) for root in enumerate_roots(paths, settings, asked=asked)]


def existing(roots: Sequence[Root]) -> list[Root]:
    """Raises unless there is memory to read: a missing store is not an empty one."""
    for root in roots:
        if root.state == "UNREADABLE":
            raise HygieneError(f"{root.path} cannot be read: {root.problem}")
    if not (found := [root for root in roots if root.state == "EXISTS"]):
        raise HygieneError(f"no memory exists at {', '.join(str(root.path) for root in roots)}")
    return found


@dataclass
class View:
    whole: Memory  # every scope's pages: for writing, never for an answer
    opened: Path | None = None  # a file that the agent has just read or written: its words are no secret from it

    @staticmethod
    def of(root: Root, settings: Settings, cache: Cache) -> View:
        return View(Memory(root, settings, cache))

    @cached_property
    def scope(self) -> scopes.Scope:
        return scopes.of_caller(self.whole.root, self.whole.settings)

    @cached_property
    def default_scope(self) -> scopes.Scope:
        return scopes.of_root(self.whole.root, self.whole.settings)

    def field(self, page: Page, key: str) -> str:
        return scopes.field(page, key, self.whole.root)

    def owner(self, page: Page) -> scopes.Scope:
        return scopes.of_page(page, self.default_scope, self.whole.root)

    def sees(self, page: Page) -> bool:
        return page.path == self.opened or self.scope.reads(self.owner(page), self.field(page, "readers"))

    @cached_property
    def pages(self) -> dict[Path, Page]:
        return {page.path: page for page in self.whole.pages if self.sees(page)}

    @cached_property
    def memory(self) -> Memory:
        """The root with this scope's pages alone. The index stays whole: see `hidden_lines`."""
        if len(self.pages) == len(self.whole.pages):
            return self.whole
        root = replace(self.whole.root, pages=tuple(self.pages), entries=len(self.pages))
        return Memory(root, self.whole.settings, self.whole.cache)

    @cached_property
    def hidden_lines(self) -> frozenset[int]:
        """The lines of the index that are other scopes'. A line that links no page is the root's own."""
        index = self.whole.index
        if (
            index is None
            or index.path == self.opened
            or (self.memory is self.whole and self.scope == self.default_scope)
        ):
            return frozenset()
        hidden = {line for line, page in self._indexed if page not in self.pages}
        return frozenset(hidden) | (self._unlinked if self.scope != self.default_scope else frozenset())

    @cached_property
    def index_prose(self) -> Page | None:
        """The index with its pages' lines blanked. Many agents keep notes in the index itself."""
        if not (index := self.whole.index) or self.scope != self.default_scope:
            return None
        lines = [line if number in self._unlinked else "" for number, line in enumerate(index.lines, 1)]
        lines = [re.sub(r"^<!--.*-->\s*$", "", line) for line in lines]  # these are not loaded
        worded = any(line.strip() and line[0] != "#" for line in lines[index.line_of(index.body_start) - 1 :])
        return replace(index, text="\n".join(lines)) if worded else None

    @cached_property
    def _indexed(self) -> list[tuple[int, Path]]:
        if not (index := self.whole.index):
            return []
        resolver = links.Resolver(self.whole.pages)
        found = ((index.line_of(link.start), resolver.resolve(index.path, link)) for link in links.find(index))
        return [(line, page) for line, page in found if page]

    @cached_property
    def _unlinked(self) -> frozenset[int]:
        count = len(self.whole.index.lines) if self.whole.index else 0
        return frozenset(range(1, count + 1)) - {line for line, _ in self._indexed}

    def shows(self, finding: Finding) -> bool:
        if finding.path != self.whole.root.index or not self.hidden_lines:
            return True
        return finding.line is not None and finding.line not in self.hidden_lines

    def find(self, name: str) -> Page | None:
        """By path, file name or frontmatter name. Another scope's page is as absent as one that does not exist."""
        if "\0" in name:
            return None
        root, name = self.whole.root, name.strip()
        for base in filter(None, (root.folder, self.whole.settings.cwd, root.project)):
            given = Path(os.path.normpath(base / os.path.expanduser(name)))
            path = Path(os.path.realpath(given.parent), given.name)
            if path in self.pages or (path == root.index and not self.hidden_lines):
                return self.whole.by_path[path]
        named = [page for page in self.pages.values() if name in (page.path.name, page.path.stem, page.get("name"))]
        return named[0] if len(named) == 1 else None

    def checked(self, only: Collection[Path] | None = None) -> tuple[Memory, tuple[Entry, ...], Results]:
        """Verdicts from the local checks. With `only`, for those files, and with the conflicts they are in."""
        from memory_hygiene.layouts.classify import classify  # the hook has no time for these on a write
        from memory_hygiene.pipeline.verify import verify_offline

        memory = self.memory if only is None else replace(self.memory, only=frozenset(only))
        classify(memory)
        found = verify_offline(memory)
        findings = [*found.findings, *(each for path in only or () for each in self.beside_others(path))]
        kept = tuple(filter(self.shows, {replace(each, repair=None): each for each in findings}.values()))
        return memory, *conclude(memory, replace(found, findings=kept))

    def beside_others(self, path: Path) -> list[Finding]:
        """Finding the other scopes' pages means reading all, so it waits until there is something to tell."""
        from memory_hygiene.crosspage import at_hand  # a prepared answer loads no check

        found = at_hand.findings_for(self.whole, path)
        found = at_hand.findings_for(self.memory, path) if found and self.memory is not self.whole else found
        settings, cache = self.whole.settings, self.whole.cache

        def stores() -> list[Memory]:
            return [Memory(root, settings, cache) for root in roots_for((), settings) if root.state == "EXISTS"]

        # Only pages without a scope of their own meet instruction files, and those are the store's default scope's.
        own = stores if self.scope == self.default_scope else list
        return [*found, *at_hand.against_other_roots(self.whole, path, own)]


def locate(views: Iterable[View], name: str) -> tuple[View, Page]:
    found = [(view, page) for view in views if (page := view.find(name))]
    if len(found) > 1:
        raise HygieneError(f"{name} could be {' or '.join(str(page.path) for _, page in found)}; give the whole path")
    if not found:
        raise HygieneError(f"{name[:200]}: there is no such page in this scope; `recall` finds pages")
    return found[0]
