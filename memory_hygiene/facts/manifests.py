"""The project's build files: what they say now, and the commit at which they stopped saying something."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from memory_hygiene.facts.manifest_formats import FORMATS, Facts, Format, parse
from memory_hygiene.repo.history import Commit
from memory_hygiene.text import filenames

if TYPE_CHECKING:
    from memory_hygiene.facts.project import Project

_MOST_VERSIONS = 1000  # of one file
_ANY = re.compile("|".join(f"({form.names})" for form in FORMATS))


class Manifests:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._blobs: dict[str, bytes] = {}

    @cached_property
    def now(self) -> dict[str, Facts | None]:
        """None for a file that cannot be read or parsed."""
        project = self._project
        found = ((path, form, project.files.read(path)) for path, form in among(project.now.files).items())
        return {path: None if data is None else parse(form, data) for path, form, data in found}

    @cached_property
    def listed(self) -> frozenset[str]:
        """Every name that has a version now."""
        return frozenset(name for facts in self.now.values() if facts for name, *_ in facts.versions)

    @cached_property
    def ever(self) -> dict[str, Format]:
        return among({*self._project.history.paths, *self.now})

    def in_head(self, path: str) -> Facts:
        blob = self._project.in_head.get(path)
        return (blob and parse(self.ever[path], self._read(blob))) or Facts()

    def ended(self, path: str, question: str, hint: bytes, holds: Callable[[Facts], bool]) -> Commit | None:
        """The last commit after which `holds` was no longer so. Only versions in which `hint` is found are parsed."""
        changes = self._project.history.changes(path)
        if not changes:
            return None
        mark = f"{max(changes).commit.sha} {len(changes)}"
        search = partial(self._search, path, re.compile(hint, re.I), holds)
        sha = self._project.cache.memo("manifest", f"{self._project.top} {path} {question}", mark, search)
        return next((each.commit for each in changes if each.commit.sha == sha), None)

    def _search(self, path: str, hint: re.Pattern[bytes], holds: Callable[[Facts], bool]) -> str:
        def true_of(name: str) -> bool:
            facts = parse(self.ever[path], data) if hint.search(data := self._read(name)) else None
            return facts is not None and holds(facts)

        changes = self._project.history.changes(path)[-_MOST_VERSIONS:]
        for at in reversed(range(len(changes))):
            if changes[at].status != "D" and true_of(changes[at].blob):
                # On another line of history, the next change may never have had it.
                later = (each.commit.sha for each in changes[at + 1 :])
                return next((sha for sha in later if "\n" not in path and true_of(f"{sha}^:{path}")), "")
        return ""

    def _read(self, name: str) -> bytes:
        if name not in self._blobs:
            self._blobs[name] = self._project.objects.read(name) or b""
        return self._blobs[name]


def among(paths: Iterable[str]) -> dict[str, Format]:
    found = ((path, _ANY.fullmatch(path, path.rfind("/") + 1)) for path in paths)
    ours = ((path, match.lastindex) for path, match in found if match and not filenames.is_foreign(path))
    return {path: FORMATS[number - 1] for path, number in sorted(ours) if number}
