"""Hands each subject of a page to its check, and turns the answers into results."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import islice

from memory_hygiene import statements
from memory_hygiene.core.model import Outcome, Results
from memory_hygiene.facts.context import Answer, Case, Watch
from memory_hygiene.facts.project import Project
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.mentions import Mention, Mentions, current

_NAMED = 5  # subjects listed in an outcome

Answers = list[tuple[list[Mention], Answer]]
Probes = dict[str, bool]  # the files outside git's sight that were looked for, and whether they were there


def pages(
    memory: Memory, pending: Sequence[Page], project: Project | None, checks: Mapping[str, str]
) -> Iterator[tuple[Page, Results, Probes, Watch]]:
    for page in pending:
        yield page, *_examine(memory, page, project, checks)


def _examine(
    memory: Memory, page: Page, project: Project | None, checks: Mapping[str, str]
) -> tuple[Results, Probes, Watch]:
    found = statements.of_page(memory, page)
    subjects: dict[tuple[str, str, str], list[Mention]] = {}
    for each in found:
        stated = each.stated if each.kind in ("version", "script") else ""
        subjects.setdefault((each.kind, each.target.rstrip("/"), stated), []).append(each)
    try:
        if project is None:
            return _without_project(memory, found), {}, Watch(everything=True)
        case = Case(memory, found, project)
        answers = [(each, _check(checks[kind])(case, each)) for (kind, _, _), each in subjects.items()]
        results = _results(case, [(each, answer) for each, answer in answers if answer])
        return results, case.probes, case.watch
    finally:
        found.keep()


@cache
def _check(module: str) -> Callable[[Case, list[Mention]], Answer | None]:
    check: Callable[[Case, list[Mention]], Answer | None] = import_module(f"{__package__}.{module}").check
    return check


def _results(case: Case, answers: Answers) -> Results:
    project = case.project
    if project.limit and any(_offered(answers)):
        case.skipped.append(f"{project.tree.project} {project.limit}: what is missing from it is a warning at most")
    case.watch.everything |= bool(case.skipped or project.limit)
    findings = {(each.rule, each.subject): each for _, answer in answers if (each := answer.finding)}
    outcomes = _all_gone(case.page, answers) if case.due else []
    # A finding settles the verdict, which spares reading the page's other sentences.
    if case.due and all(each.severity == "note" for each in findings.values()):
        outcomes += _unchecked(case, answers) or _held(case.page, answers)
    return Results(tuple(findings.values()), tuple(outcomes), tuple(dict.fromkeys(case.skipped)))


def _offered(answers: Answers, status: str = "") -> Iterator[tuple[Mention, Answer]]:
    """The answers about current claims, read one at a time."""
    for mentions, answer in answers:
        if status in ("", answer.status) and (claim := current(mentions)):
            yield claim, answer


def _all_gone(page: Page, answers: Answers) -> list[Outcome]:
    code = [each for each in answers if each[0][0].kind in ("path", "symbol", "script")]
    gone = [f"`{claim.subject}`" for claim, _ in _offered(code, "gone")]
    if not gone or any(answer.status != "gone" for _, answer in _offered(code)):
        return []
    return [Outcome(page.path, "all-gone", f"all the code that it cites is gone: {_listed(gone)}")]


def _unchecked(case: Case, answers: Answers) -> list[Outcome]:
    named = islice(_offered(answers, "unknown"), _NAMED)
    outcomes = [Outcome(case.page.path, "unknown", answer.detail) for _, answer in named]
    return outcomes + _open_status(case.memory, case.mentions)


def _held(page: Page, answers: Answers) -> list[Outcome]:
    held = list(_offered(answers, "holds"))
    details = [f"`{claim.subject}` {answer.detail}" for claim, answer in held]
    proofs = tuple(proof for _, answer in held for proof in answer.proofs)
    return [Outcome(page.path, "holds", _listed(details), proofs)] if held else []


def _open_status(memory: Memory, found: Mentions) -> list[Outcome]:
    words = found.open_status(linked_too=memory.settings.offline)
    return [Outcome(found.page.path, "unknown", f"{words} that nothing could check")] if words else []


def _without_project(memory: Memory, found: Mentions) -> Results:
    outcomes = _open_status(memory, found)
    if not current(each for each in found if each.kind != "version"):
        return Results(outcomes=tuple(outcomes))
    folder = memory.root.project
    why = f"its project {folder} no longer exists" if folder else "its project is not known (pass --project)"
    outcome = Outcome(found.page.path, "unknown", f"it cites code, and {why}")
    return Results(outcomes=(outcome, *outcomes), skipped=(f"{memory.root.path}: code was not checked, as {why}",))


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_NAMED]) + (f" and {len(items) - _NAMED} more" if len(items) > _NAMED else "")
