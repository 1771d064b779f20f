"""Hands each subject of a page to its check, and turns the answers into results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module

from memory_hygiene import claims
from memory_hygiene.checks.case import Answer, Case
from memory_hygiene.checks.project import Project
from memory_hygiene.memory import Memory
from memory_hygiene.model import Claim, Outcome, Results
from memory_hygiene.pages.page import Page

_NAMED = 5  # subjects listed in an outcome
_WORTH_A_THREAD = 20  # pages

Probes = dict[str, bool]  # the files outside git's sight that were looked for, and whether they were there


def pages(
    memory: Memory, pending: Sequence[Page], project: Project | None, checks: Mapping[str, str]
) -> Iterator[tuple[Page, Results, Probes]]:
    if project and len(pending) >= _WORTH_A_THREAD:
        read_project(project, pending)
    for page in pending:
        yield page, *_examine(memory, page, project, checks)


def read_project(project: Project, pending: Sequence[Page]) -> None:
    """Git reads the history that these pages need, while Python reads the code."""
    from concurrent.futures import ThreadPoolExecutor

    from memory_hygiene.checks import symbols

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(symbols.read_ahead, project, pending)
        project.names()
        reading.result()


def _examine(memory: Memory, page: Page, project: Project | None, checks: Mapping[str, str]) -> tuple[Results, Probes]:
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
    modules = {kind: import_module(f"{__package__}.{checks[kind]}") for kind in {each[0].kind for each in current}}
    for each in current:
        if answer := modules[each[0].kind].check(case, each):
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


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_NAMED]) + (f" and {len(items) - _NAMED} more" if len(items) > _NAMED else "")
