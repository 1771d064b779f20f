"""Narrows a report to the drift that one change causes: the commits since a reference, and uncommitted work."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Finding, Report, Results, Root
from memory_hygiene.core.rules import RULES
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import imports, projects
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pages import links
from memory_hygiene.pages import page as pages
from memory_hygiene.pipeline.report import Concluded, assemble
from memory_hygiene.pipeline.scan import scan
from memory_hygiene.pipeline.verdicts import conclude
from memory_hygiene.repo.git import Checkout, checkout_of, git, index_of_commit, refusal_of
from memory_hygiene.reports.summary import plural

_OF_A_WHOLE_FILE = {"unreadable", "index-overflow", "over-size"}
_OF_A_LINK = {"index-dead-link", "link-dangling"}
_PAGES = (*imports.ENDINGS, "rules")  # as in `.cursorrules`
_DEEPEN = "; this clone is shallow, so run `git fetch --unshallow` (in CI, check out with fetch-depth: 0)"


def scan_since(
    paths: Sequence[str], ref: str, settings: Settings, progress: Callable[[str], None], *, until: str = ""
) -> Report:
    """With no paths, scans the memory of this repository alone. Where it has none, the report has no roots.

    `until` is a commit in HEAD's history. What came after it is left out.
    """
    if not ref or ref.startswith(("-", "^")) or ".." in ref or re.search(r"[\x00-\x1f]", ref):
        raise HygieneError(f"--since takes one branch, tag or commit, not {ref!r}")
    here, roots = _here(settings), _roots(paths, settings)
    changes: dict[Path | None, Change] = {}
    if not paths:
        changes[here] = Change(here or settings.cwd, ref, staged=settings.staged, until=until)
        if not roots:
            return Report(settings.as_of, since=ref)
    for root in roots:
        if root.state == "EXISTS" and (top := _repository(root)) not in changes:
            changes[top] = Change(top or root.path, ref, staged=settings.staged and top == here, until=until)
    report = scan(paths or [root.path for root in roots], settings, progress)
    with Cache() as cache:
        memories = (Memory(root, settings, cache) for root in report.roots if root.state == "EXISTS")
        concluded = [_caused(memory, report, changes[_repository(memory.root)]) for memory in memories]
        narrowed = assemble(report.roots, concluded, Results(skipped=report.skipped), settings)
    left_out = len([each for each in report.findings if each.severity != "note"])
    left_out -= len([each for each in narrowed.findings if each.severity != "note"])
    remark = (
        f"Only what the changes since {ref} cause is shown. {plural(len(report.entries), 'page was', 'pages were')} "
        f"checked; {plural(left_out, 'other finding is', 'other findings are')} left out."
    )
    # Confirming or archiving a page for its age has no finding behind it, and so no cause in the change.
    proposals = tuple(each for each in narrowed.proposals if each.rule)
    return replace(narrowed, proposals=proposals, remarks=(remark,), since=ref)


def scan_repository(paths: Sequence[str], settings: Settings, progress: Callable[[str], None]) -> Report:
    """All the drift in the memory that `scan_since` covers, whatever caused it."""
    roots = _roots(paths, settings)
    if not roots:
        return Report(settings.as_of)
    report = scan(paths or [root.path for root in roots], settings, progress)
    return replace(report, findings=tuple(map(_raised, report.findings)))


def is_checked_out(folder: Path, ref: str) -> bool:
    """Whether HEAD has that commit in its history."""
    return not git(folder, "rev-list", "-1", "--end-of-options", ref, "^HEAD", "--")


def _here(settings: Settings) -> Path | None:
    return places.repository_of(projects.started_in(settings))


def _roots(paths: Sequence[str], settings: Settings) -> list[Root]:
    here, roots = _here(settings), enumerate_roots(paths, settings)
    return [root for root in roots if paths or (root.state != "ABSENT" and _repository(root) == here)]


def _raised(finding: Finding) -> Finding:
    """A plain scan only warns of uncommitted or unmerged work, which may yet be undone. Here it is what is checked."""
    return replace(finding, severity=RULES[finding.rule].severity, pending=False) if finding.pending else finding


def _repository(root: Root) -> Path | None:
    return (root.project and places.repository_of(root.project)) or places.repository_of(root.path)


def _caused(memory: Memory, report: Report, change: Change) -> Concluded:
    memory.entries = {entry.path: entry for entry in report.entries if entry.root == memory.root.path}
    own = (each for each in report.findings if each.path in memory.by_path and change.causes(each, memory))
    entries, results = conclude(memory, Results((*map(_raised, own), *change.left_behind(memory))))
    touched = {each.path for each in results.findings}
    affected = {each.path for each in results.findings if each.severity != "note" and RULES[each.rule].effect != "none"}

    def shown(entry: Entry) -> Entry:
        if entry.path in affected:
            return entry
        whole = memory.entries[entry.path]
        return (
            replace(whole, verdict="UNVERIFIABLE", reason="it had drifted before")
            if whole.verdict == "DRIFTED"
            else whole
        )

    return memory, [shown(entry) for entry in entries if entry.path in touched], results


class Change:
    """From where a reference and HEAD parted to the work tree. It runs no `git diff`, which would start filters."""

    def __init__(self, folder: Path, ref: str, *, staged: bool = False, until: str = "") -> None:
        """With `staged`, a page that git's index lacks is no part of it. With `until`, nor is what came later."""
        checkout = checkout_of(folder)
        if checkout is None:
            raise HygieneError(refusal_of(folder) or f"{folder}: --since needs a git repository")
        self._top = checkout.top
        self._base = "" if ref == "HEAD" and not checkout.head else _base(checkout, ref)
        self._staged = staged
        self._later = Change(folder, until) if until and _base(checkout, until) != checkout.head else None
        self._before: dict[Path, pages.Page] = {}
        self._kept: dict[Path, bool] = {}

    def causes(self, finding: Finding, memory: Memory) -> bool:
        if self._later and self._later.causes(finding, memory):
            return False
        if finding.commit in self._commits or (finding.pending and not finding.commit):
            return True
        page = memory.by_path[finding.path]
        if not self._in_git(page.path, memory.root):
            return False
        if finding.rule in _OF_A_LINK and _stem(finding.subject) in {_stem(path.name) for path in self._gone(memory)}:
            return True
        if finding.rule == "link-dangling" and finding.subject.startswith("@"):
            imported = Path(os.path.normpath(page.path.parent / finding.subject[1:]))
            if imported in self._removed:
                return True
        old = self._old(page.path, memory)
        if finding.rule == "orphan" and memory.index and page.path.name in self._old(memory.index.path, memory).text:
            return page.path.name not in memory.index.text
        if finding.rule in _OF_A_WHOLE_FILE:
            return (old.text, old.problem) != (page.text, page.problem) and not (page.linked and old.digest)
        if finding.rule == "orphan" or not finding.line:
            return not old.digest
        # A line that was only moved is not new.
        return not page.linked and not set(page.lines[finding.line - 1 : finding.line]) <= old.line_numbers.keys()

    def left_behind(self, memory: Memory) -> Iterator[Finding]:
        """The index's links to pages that are on disk, and that the commit removes or forgets."""
        index = memory.index
        if not self._staged or self._later or not index or index.path not in self._tracked:
            return
        resolver = links.Resolver(memory.by_path.values())
        for link in links.find(index):
            page, line = resolver.resolve(index.path, link), index.line_of(link.start)
            if page in self._untracked and (
                page in self._blobs or index.lines[line - 1] not in self._old(index.path, memory).line_numbers
            ):
                message = f"the index links to {link.target}, which the commit lacks"
                fix = "Stage the page, or drop the index's link to it."
                yield Finding("index-dead-link", "error", index.path, line, link.target, message, fix=fix)

    @cached_property
    def _commits(self) -> set[str]:
        return set(git(self._top, "rev-list", f"{self._base}..HEAD").decode().split()) if self._base else set()

    @cached_property
    def _blobs(self) -> dict[Path, str]:
        listed = os.fsdecode(git(self._top, "ls-tree", "-rz", self._base)) if self._base else ""
        rows = (row.partition("\t") for row in listed.split("\0") if row.lower().endswith(_PAGES))
        return {self._top / name: about.split()[2] for about, _, name in rows if " blob " in about}

    @cached_property
    def _tracked(self) -> set[Path]:
        return self._listed()

    @cached_property
    def _untracked(self) -> set[Path]:
        return self._listed("--others", "--exclude-standard")

    def _listed(self, *kinds: str) -> set[Path]:
        index = index_of_commit() if self._staged else {}
        names = os.fsdecode(git(self._top, "ls-files", "-z", *kinds, variables=index)).split("\0")
        return {self._top / name for name in names if name.lower().endswith(_PAGES)}

    @cached_property
    def _removed(self) -> list[Path]:
        return [path for path in self._blobs if not os.path.lexists(path)]

    def _gone(self, memory: Memory) -> list[Path]:
        return [path for path in self._removed if memory.root.holds(path)]

    def _in_git(self, path: Path, root: Root) -> bool:
        """An untracked page is new work only beside tracked ones: otherwise it would be blamed on every change."""
        if path in self._tracked or self._staged:
            return path in self._tracked
        if root.path not in self._kept:
            self._kept[root.path] = any(each in self._tracked for each in (root.index, *root.pages))
        return self._kept[root.path] and path in self._untracked

    def _old(self, path: Path, memory: Memory) -> pages.Page:
        """The page before the change, under whatever name. For a new page, an empty one."""
        if path not in self._before:
            self._before[path] = (
                self._read(path) if path in self._blobs else self._renamed(memory.by_path[path], memory)
            )
        return self._before[path]

    def _renamed(self, page: pages.Page, memory: Memory) -> pages.Page:
        lines = set(page.lines)
        olds = (self._old(path, memory) for path in self._gone(memory))
        return next(
            (old for old in olds if len(lines & old.line_numbers.keys()) * 3 > len(lines) * 2), pages.Page(page.path)
        )

    def _read(self, path: Path) -> pages.Page:
        return pages.parse(path, git(self._top, "cat-file", "blob", self._blobs[path]))


def _base(checkout: Checkout, ref: str) -> str:
    top, advice = checkout.top, _DEEPEN if checkout.shallow else ""
    asked = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    commit = git(top, "rev-parse", *asked, ok=(0, 1, 128)).decode().strip()
    if not commit or not checkout.head:
        raise HygieneError(f"--since: {ref!r} is no branch, tag or commit of {top}{advice}")
    base = git(top, "merge-base", commit, checkout.head, ok=(0, 1)).decode().strip()
    if not base:
        raise HygieneError(f"--since: {ref!r} and HEAD share no commit in {top}{advice}")
    return base


def _stem(link: str) -> str:
    from urllib.parse import unquote

    return unquote(link).partition("#")[0].rpartition("/")[2].lower().removesuffix(".md")
