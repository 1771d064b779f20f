"""One page against its project: what the checks are given, and how their answers become results."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from memory_hygiene import claims, dates
from memory_hygiene.git.history import Commit
from memory_hygiene.memory import Memory
from memory_hygiene.model import Claim, Finding, Outcome, Repair, Results, Severity, Splice
from memory_hygiene.pages import secrets
from memory_hygiene.pages.page import Page

if TYPE_CHECKING:
    from memory_hygiene.checks.project import Project
    from memory_hygiene.claims.reader import Reader

REWRITE = "Read the commit, then rewrite the line."
_NAMED = 5  # subjects listed in an outcome


class Answer(NamedTuple):
    """What a check found out about one subject."""

    status: Literal["holds", "unchecked", "gone", "moved"]
    detail: str = ""  # for `holds`, what is so of the subject: "exists"; for `unchecked`, the whole reason
    finding: Finding | None = None


class Case:
    def __init__(self, memory: Memory, page: Page, project: Project) -> None:
        self.memory, self.page, self.project = memory, page, project
        self.entry = memory.entries.get(page.path)
        self.due = memory.is_due(page)
        self.probes: dict[str, bool] = {}
        self.skipped: list[str] = []

    @property
    def dated(self) -> date | None:
        return self.entry.dated if self.entry else None

    @cached_property
    def written_at(self) -> float:
        """When the page was last written, at the latest. A stamp or a confirmation does not rewrite it."""
        modified = self.page.get("modified")
        day = (
            self.dated if self.entry and self.entry.age_source in ("commit", "stamp") else dates.parse_or_none(modified)
        )
        with suppress(ValueError, OverflowError, OSError):
            if ":" in modified:
                # Git counts whole seconds, and a commit in the same one may well be the later.
                return int(datetime.fromisoformat(modified).timestamp()) - 0.5
        return _end_of(day) if day else self.page.mtime or time.time()

    @cached_property
    def true_until(self) -> float:
        """The moment up to which the page's date vouches for it: the end of that day, unless it gives a time."""
        exact = self.entry and self.entry.age_source == "modified"
        return self.written_at if exact or not self.dated else _end_of(self.dated)

    @cached_property
    def reader(self) -> Reader:
        from memory_hygiene.claims.reader import Reader

        return Reader(self.page, journal=self.memory.store.is_journal(self.page))

    def on_disk(self, path: str) -> bool:
        """Looks past git, at a path from the repository's top or an absolute one inside the memory."""
        file = os.path.join(self.project.top, path)
        self.probes[file] = os.path.lexists(file)
        return self.probes[file]

    def proof(self, what: str, commit: Commit, path: str) -> str:
        """As in "deleted in abc1234 (DATE, SUBJECT); check: git show ...", to be run anywhere in the project."""
        where = self.pathspec(path)
        return secrets.mask(f"{what} in {commit}; check: git show {commit.sha[:10]} -- {where}")

    def pathspec(self, path: str) -> str:
        return shlex.quote(f":/{path}" if self.project.prefix else path)

    def uncommitted(self, rule: str, claim: Claim, message: str) -> Answer:
        """HEAD has what the page says and the work tree does not. It may yet come back, so this is no error."""
        evidence, fix = "the change is uncommitted; check: git diff HEAD", "If the change stays, rewrite the line."
        return Answer("unchecked", message, self.finding(rule, "warning", claim, message, evidence, fix))

    def finding(
        self,
        rule: str,
        severity: Severity,
        claim: Claim,
        message: str,
        evidence: str,
        fix: str = REWRITE,
        commit: Commit | None = None,
        edits: Iterable[Splice] = (),
    ) -> Finding:
        if severity == "error" and self.project.limit:
            severity = "warning"
        repair = Repair("update", splices) if (splices := tuple(edits)) else None
        sha = commit.sha if commit else ""
        return Finding(rule, severity, self.page.path, claim.line, claim.subject, message, evidence, fix, sha, repair)


def examine(
    memory: Memory, page: Page, project: Project | None, checks: Mapping[str, str]
) -> tuple[Results, dict[str, bool]]:
    """Also returns which files outside git's sight were looked for, and whether they were there."""
    mentions: dict[tuple[str, str], list[Claim]] = {}
    found = claims.of_page(memory, page)
    for claim in found:
        if claim.kind in checks:
            stated = claim.stated if claim.kind in ("version", "script") else ""
            mentions.setdefault((claim.kind, f"{claim.target.rstrip('/')} {stated}"), []).append(claim)
    current = [each for each in mentions.values() if not all(claim.past for claim in each)]
    outcomes = [Outcome(page.path, "unchecked", detail) for detail in _open_status(memory, found)]
    if project is None:
        return _without_project(memory, page, current, outcomes), {}
    case, answers = Case(memory, page, project), []
    for each in current:
        check = import_module(f"{__package__}.{checks[each[0].kind]}").check
        if answer := check(case, each):
            answers.append((next(claim for claim in each if not claim.past), answer))
    if answers and project.limit:
        case.skipped.append(f"{project.tree.project} {project.limit}: what is missing from it is a warning at most")
    findings = {(each.rule, each.subject): each for _, answer in answers if (each := answer.finding)}
    outcomes = [*_outcomes(page, answers), *outcomes] if case.due else []
    return Results(tuple(findings.values()), tuple(outcomes), tuple(dict.fromkeys(case.skipped))), case.probes


def _outcomes(page: Page, answers: list[tuple[Claim, Answer]]) -> list[Outcome]:
    outcomes = []
    code = [(claim, answer) for claim, answer in answers if claim.kind in ("path", "symbol", "script")]
    if code and all(answer.status == "gone" for _, answer in code):
        gone = _listed([f"`{claim.subject}`" for claim, _ in code])
        outcomes.append(Outcome(page.path, "all-gone", f"all the code that it cites is gone: {gone}"))
    if unchecked := [answer.detail for _, answer in answers if answer.status == "unchecked"]:
        outcomes += [Outcome(page.path, "unchecked", detail) for detail in unchecked[:_NAMED]]
    if held := [f"`{claim.subject}` {answer.detail}" for claim, answer in answers if answer.status == "holds"]:
        outcomes.append(Outcome(page.path, "holds", _listed(held)))
    return outcomes


def _open_status(memory: Memory, found: list[Claim]) -> list[str]:
    """The status of a numbered or linked item is for the web checks, when they run."""
    for claim in found:
        linked = "://" in claim.sentence or any(part[:1].isdigit() for part in claim.sentence.split("#")[1:])
        if claim.kind == "status" and (memory.settings.offline or not linked):
            return [f'line {claim.line} states an open status ("{claim.subject}") that nothing could check']
    return []


def _without_project(memory: Memory, page: Page, current: list[list[Claim]], outcomes: list[Outcome]) -> Results:
    if not any(each[0].kind != "version" for each in current):
        return Results(outcomes=tuple(outcomes))
    folder = memory.root.project
    why = f"its project {folder} no longer exists" if folder else "its project is not known (pass --project)"
    outcome = Outcome(page.path, "unchecked", f"it cites code, and {why}")
    return Results(outcomes=(outcome, *outcomes), skipped=(f"{memory.root.path}: code was not checked, as {why}",))


def _end_of(day: date) -> float:
    return datetime.combine(max(day, date(1971, 1, 1)), datetime.max.time()).timestamp()


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_NAMED]) + (f" and {len(items) - _NAMED} more" if len(items) > _NAMED else "")
