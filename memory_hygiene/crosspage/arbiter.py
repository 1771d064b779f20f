"""Asks the repository which side of a conflict is right. Which page is newer never counts."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.crosspage.statements import Statement, is_path, plain_number
from memory_hygiene.repo.git import GitError, git

_UNSETTLED = ("", "")
_NOT_CODE = tuple(f":(exclude,icase)*.{suffix}" for suffix in ("md", "mdc", "markdown", "txt", "log", "jsonl"))


class Arbiter:
    def __init__(self, root: Root, probes: Probes, disputed: Sequence[Statement]) -> None:
        self._project, self._probes = root.project, probes
        named = (each for each in disputed if each.kind in ("presence", "constant") and not is_path(each.subject))
        self._names = {each.subject for each in named}

    def settle(self, one: Statement, other: Statement) -> tuple[str, str]:
        """The true value and the proof, or two empty strings."""
        if self._project is None or not os.path.isdir(self._project):
            return _UNSETTLED
        try:
            if one.kind == "presence":
                return (self._path if is_path(one.subject) else self._symbol)(self._project, one.subject)
            return self._constant(self._project, one.subject) if one.kind == "constant" else _UNSETTLED
        except GitError:
            return _UNSETTLED

    def _path(self, project: Path, path: str) -> tuple[str, str]:
        exists = self._probes.exists(project / path, project)
        if exists is None:
            return _UNSETTLED
        if exists:
            return "in use", f"{path} exists"
        name = path.rstrip("/").rpartition("/")[2]
        longer = [each for each in self._tracked.get(name, ()) if f"/{each}".endswith(f"/{path.rstrip('/')}")]
        if any(self._probes.exists(project / each, project) for each in longer):
            # A bare name may well be another file's.
            return ("in use", f"{longer[0]} exists") if "/" in path and len(longer) == 1 else _UNSETTLED
        return "gone", "the repository has no such path"

    def _symbol(self, project: Path, name: str) -> tuple[str, str]:
        defines = (
            rf"\b(?:def|function|func|fn|fun|class|struct|interface|type|const|let|var|val|enum) {re.escape(name)}\b"
        )
        for file, number, line in self._lines.get(name, ()):
            if re.search(defines, line):
                self._probes.watch(project / file)
                return "in use", f"{file}:{number} defines it"
        return _UNSETTLED if name in self._lines else ("gone", "the repository's code does not name it")

    def _constant(self, project: Path, name: str) -> tuple[str, str]:
        assigns = rf"\b{name}\b[\"']?(?: ?: ?[A-Za-z]\w*)? ?[=:] ?[\"']?(\d[\d_]*(?:\.\d+)?)[\"']?\s*(?:[,;#]|//|$)"
        values = {}
        for file, number, line in self._lines.get(name, ()):
            if found := re.search(assigns, line):
                self._probes.watch(project / file)
                values[plain_number(found[1])] = f"{file}:{number}"
        return (
            next((value, f"{place} sets it to {value}") for value, place in values.items())
            if len(values) == 1
            else _UNSETTLED
        )

    @cached_property
    def _tracked(self) -> dict[str, set[str]]:
        """Files and folders, by their last name."""
        assert self._project
        found: dict[str, set[str]] = defaultdict(set)
        for path in os.fsdecode(git(self._project, "ls-files", "-z")).split("\0"):
            while path and path not in found[name := path.rpartition("/")[2]]:
                found[name].add(path)
                path = path.rpartition("/")[0]
        return found

    @cached_property
    def _lines(self) -> dict[str, list[tuple[str, str, str]]]:
        """Where the code names each disputed symbol. Only the places and a number ever leave this class."""
        assert self._project
        asked = ("-I", "-n", "-z", "-w", "-F", "--no-column", "-f", "-", "--", ".", *_NOT_CODE)
        output = git(self._project, "grep", *asked, stdin="\n".join(sorted(self._names)).encode(), ok=(0, 1))
        found = defaultdict(list)
        for row in os.fsdecode(output).split("\n"):
            if len(parts := row.split("\0", 2)) == 3:
                for name in self._names.intersection(re.findall(r"\w+", parts[2])):
                    found[name].append((parts[0], parts[1], parts[2][:500]))
        return found
