"""Which memory a restore may change: that of the project at hand, or the roots that it is told of."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memory_hygiene import layouts
from memory_hygiene.changes.journal import Record
from memory_hygiene.core import places
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects, roots


class RestoreScope:
    def __init__(self, settings: Settings, named: Sequence[str]) -> None:
        self._settings = settings
        self._named = [root.path for root in roots.enumerate_roots(named, settings)] if named else []
        self._is_told = bool(named or settings.project)
        self._projects: dict[Path, Path | None] = {}

    def __str__(self) -> str:
        return ", ".join(map(str, self._named or [projects.working(self._settings)]))

    def in_change(self, record: Record, changed: Collection[Path], *, foreign: bool) -> set[Path]:
        """Which of the roots that a change wrote to."""
        here = self._here(changed, foreign=foreign)
        if foreign or self._is_told:
            return here
        was_made_here = record.made_in == places.checkout_or_folder(self._settings.cwd)
        if record.made_in and not was_made_here:
            return here - self._shared_with(record.made_in)
        if was_made_here and not here:
            return set(changed)  # the command was told of them
        return here | {root for root in changed if not self._project_of(root)}

    def in_snapshot(self, held: Collection[Path], *, foreign: bool, by_name: bool) -> set[Path]:
        here = self._here(held, foreign=foreign)
        if foreign or self._is_told:
            return here
        return set(held) if by_name and not here else here | {root for root in held if not self._project_of(root)}

    def _project_of(self, root: Path) -> Path | None:
        if root not in self._projects:
            project = layouts.detect(root).project(root, self._settings)
            self._projects[root] = project and Path(os.path.realpath(project))
        return self._projects[root]

    def _shared_with(self, checkout: Path) -> set[Path]:
        """Worktrees share a store, and each undoes its own changes to it."""
        if not os.path.lexists(checkout / ".git"):
            return set()
        theirs = roots.own_places(replace(self._settings, cwd=checkout))
        return {root for root in theirs if not root.is_relative_to(projects.working(self._settings))}

    def _here(self, among: Collection[Path], *, foreign: bool) -> set[Path]:
        if self._named:
            return {root for root in among if _overlaps(root, self._named, foreign=foreign)}
        if foreign:  # what came with the project cannot reach beyond it
            top = projects.working(self._settings)
            # Without git, our own record of a change to the project's store looks no different.
            own = [] if places.repository_of(top) else self._own
            inside = (root for root in among if top in root.parents or root in own)
            # Memory that was deleted is known by its place.
            return {
                root
                for root in inside
                if _overlaps(root, self._own, foreign=True) or layouts.detect(root).certain(root)
            }
        return {root for root in among if self._is_here(root)}

    def _is_here(self, root: Path) -> bool:
        if project := self._project_of(root):
            return roots.is_at_hand(project, self._settings) or root in self._own
        cwd = self._settings.cwd
        return cwd.is_relative_to(root) or (cwd != Path.home() and cwd == root.parent)

    @cached_property
    def _own(self) -> list[Path]:
        return roots.own_places(self._settings)


def _overlaps(root: Path, others: Sequence[Path], *, foreign: bool) -> bool:
    return any(root.is_relative_to(other) or (not foreign and other.is_relative_to(root)) for other in others)
