"""`symbol-gone`: a name that the repository once defined is nowhere in its code now."""

from __future__ import annotations

import time
from bisect import bisect_left
from collections.abc import Iterable

from memory_hygiene.facts import modules
from memory_hygiene.facts.context import Answer, Case
from memory_hygiene.facts.project import Project
from memory_hygiene.facts.severity import Blame, blame
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import names
from memory_hygiene.repo.history import Commit
from memory_hygiene.repo.worktree import size_of
from memory_hygiene.statements.mentions import Mention, arguable, is_distinct

_DAY = 86_400
# How far before a page was begun a removal is looked for. Outside git only its last edit has a date.
_BEFORE_FIRST_COMMIT, _BEFORE_LAST_EDIT = 30 * _DAY, 365 * _DAY
_ALWAYS, _AT_MOST = 300, 5000  # commits


def check(case: Case, mentions: list[Mention]) -> Answer | None:
    project, claim = case.project, mentions[0]
    *owners, name = claim.target.split(".")
    _, in_comments, in_head = project.names()
    # Finding a plain word in the code confirms nothing, and missing it is no loss.
    distinct = is_distinct(claim)
    if any(map(case.in_code, _forms(name))):
        lost = [owner for owner in owners if owner[0].isupper() and len(owner) > 2 and not case.in_code(owner)]
        if lost:
            return Answer("unknown", f"`{lost[0]}` is not in the project's code")
        return Answer("holds", "is in the code") if distinct or not name.isupper() else None
    unproven = Answer("unknown", f"`{claim.subject}` is not in the project's code")
    if name in project.now.stems:
        return unproven
    case.watch.everything |= name in in_head
    if name in in_head and name not in in_comments and (offered := arguable(mentions)):
        return case.left_work_tree("symbol-gone", offered[0])
    removal = _removal(case, name) or modules.removal(case, claim)
    if removal is None:
        return unproven if distinct else None
    if not arguable(mentions):
        return None
    case.watch.everything = True
    commit, path = removal
    # A file that is too large to read, that git now ignores or that became a submodule may still hold it.
    too_large = size_of(project.tree.stats.get(path, "")) > names.LARGEST
    if (
        too_large
        or project.left_for_ignoring(path if path in project.ever.files else f"{path}/")
        or any(f"{path}/".startswith(f"{module}/") for module in project.submodules)
    ):
        return unproven
    if (verdict := blame(case, mentions, commit)) is None:
        return unproven
    # A comment may only recall it, or may describe something that is still made, as by a macro.
    if name in in_comments:
        verdict = Blame(verdict.claim, "warning", verdict.doubt or "; a comment still names it")
    message = f"`{verdict.claim.subject}` is no longer in the code"
    evidence = case.proof(f"removed from {path}", commit, path) + verdict.doubt
    finding = case.finding("symbol-gone", verdict.severity, verdict.claim, message, evidence, commit=commit)
    return Answer("gone", finding=finding) if finding.severity == "error" else unproven._replace(finding=finding)


def _forms(name: str) -> list[str]:
    """Code often declares `--dry-run` as `dry_run` or `dryRun`."""
    if not name.startswith("--"):
        return [name]
    first, *rest = name[2:].split("-")
    return [name, "_".join([first, *rest]), first + "".join(map(str.title, rest))]


def read_ahead(project: Project, pages: Iterable[Page]) -> None:
    """Goes through the commits that these pages may need."""
    wanted = max(_depth(project, page, page.mtime or time.time()) for page in pages)
    project.definitions.cover(project.history.commits[-min(wanted, _AT_MOST) :], project.cache)


def _depth(project: Project, page: Page, written_at: float) -> int:
    """How many of the newest commits are searched for this page."""
    commits, own = project.history.commits, project.history.changes(project.tree.relative(page.path) or "")
    # Pages are renamed and merged, so a line may be as old as the memory.
    since = (
        min(own[0].commit.time, project.memory_begun()) - _BEFORE_FIRST_COMMIT
        if own
        else written_at - _BEFORE_LAST_EDIT
    )
    return max(_ALWAYS, len(commits) - bisect_left(commits, since, key=lambda commit: commit.order))


def _removal(case: Case, name: str) -> tuple[Commit, str] | None:
    project = case.project
    wanted = _depth(project, case.page, case.written_at)
    window = project.history.commits[-min(wanted, _AT_MOST) :]
    if not window:
        return None
    if wanted > _AT_MOST:
        case.skipped.append(f"{project.top}: removed symbols were looked for in the last {_AT_MOST:,} commits only")
    project.definitions.cover(window, project.cache)
    if project.definitions.unread and any(each.sha in project.definitions.unread for each in window):
        case.skipped.append(
            f"{project.top} lacks some old files, as a partial clone does: removed symbols may be missed"
        )
    found = project.definitions.removal(name)
    return found if found and found[0] >= window[0] else None
