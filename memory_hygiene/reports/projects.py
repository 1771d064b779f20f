"""A report divided by project, and what to do first."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.model import Finding, Report, Root
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.layouts.startup import Start
from memory_hygiene.reports.summary import new_ids

NO_PROJECT = "(no project)"


class Project(NamedTuple):
    name: str
    folder: Path | None
    report: Report  # its own roots, entries, findings and proposals


class Task(NamedTuple):
    """A page to see to."""

    project: Project
    findings: list[Finding]  # the worst first
    is_loaded: bool


def folder_of(root: Root) -> Path | None:
    """The parts of a monorepo are one project."""
    return root.project and (places.project_repository_of(root.project) or root.project)


def of(report: Report, here: Path | None = None) -> list[Project]:
    """The project that holds `here` comes first, then those with the most errors."""
    roots: dict[Path | None, list[Root]] = defaultdict(list)
    for root in (each for each in report.roots if each.state == "EXISTS"):
        roots[folder_of(root)].append(root)
    # The innermost root owns a page.
    homes = {path: folder for folder, own in roots.items() for root in own for path in (root.path, root.index)}
    findings: dict[Path | None, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        paths = () if len(roots) == 1 else (finding.path, *finding.path.parents)
        findings[next((homes[each] for each in paths if each in homes), next(iter(roots), None))].append(finding)
    new, found = new_ids(report), []
    for folder, own in roots.items():
        mine = {root.path for root in own}
        part = replace(
            report,
            roots=tuple(own),
            entries=tuple(each for each in report.entries if each.root in mine),
            findings=tuple(findings[folder]),
            proposals=tuple(each for each in report.proposals if each.root in mine),
            new=tuple(position for position, each in enumerate(findings[folder]) if id(each) in new),
        )
        found.append(Project(_name(folder, roots), folder, part))

    def order(each: Project) -> tuple[bool, int]:
        is_here = bool(here and each.folder and here.is_relative_to(each.folder))
        return not is_here, -sum(finding.severity == "error" for finding in each.report.findings)

    return sorted(found, key=order)


def tasks(projects: Iterable[Project]) -> list[Task]:
    """Secrets, then what every conversation is told, then the pages with the most errors."""
    found = []
    for project in projects:
        by_page: dict[Path, list[Finding]] = defaultdict(list)
        for finding in project.report.findings:
            if finding.severity == "error" or finding.rule == "index-overflow":
                by_page[finding.path].append(finding)
        loaded = Loaded(project.report.roots)
        for path, own in by_page.items():
            own.sort(key=lambda each: (each.rule != "secret", each.severity != "error"))
            found.append(Task(project, own, path in loaded))
    return sorted(found, key=lambda each: (each.findings[0].rule != "secret", not each.is_loaded, -len(each.findings)))


class Loaded:
    """The pages that the agent reads unasked. A nested file or a scoped rule waits until the agent goes there."""

    def __init__(self, roots: Iterable[Root]) -> None:
        self._roots, self._start = list(roots), cache(Start)

    def __contains__(self, path: Path) -> bool:
        for root in (each for each in self._roots if each.holds(path)):
            layout = LAYOUTS[root.layout]
            if root.project and (layout.kept_by_hand or is_instructions(path)):
                top = places.checkout_or_folder(root.project)
                return path in self._start(Path.cwd() if Path.cwd().is_relative_to(top) else top).instructions
            if path == root.index or layout.loaded_whole:
                return True
        return is_instructions(path)


def short(path: Path) -> str:
    bases = (("./", Path.cwd()), ("~/", Path.home()))
    if path == bases[0][1]:
        return "."
    inside = ((mark, base) for mark, base in bases if path != base and path.is_relative_to(base) and base.name)
    return next((f"{mark}{path.relative_to(base)}" for mark, base in inside), str(path))


def _name(folder: Path | None, others: Iterable[Path | None]) -> str:
    if folder is None:
        return NO_PROJECT
    has_namesake = any(each and each != folder and each.name == folder.name for each in others)
    return os.path.join(folder.parent.name, folder.name) if has_namesake else folder.name
