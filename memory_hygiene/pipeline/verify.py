"""Runs every check that needs no network on one root. A page that makes a check fail costs that page alone."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene import web
from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError, Refused, Unreadable
from memory_hygiene.core.model import Finding, Outcome, Results
from memory_hygiene.crosspage import across_roots
from memory_hygiene.crosspage import run as crosspage
from memory_hygiene.facts import run as facts
from memory_hygiene.judge import kept
from memory_hygiene.layouts import checks
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page

Check = Callable[[Memory], Results]
_SEARCHES = 10  # for one check in one root; each search runs the check again a few times


def verify_local(memory: Memory) -> Results:
    every = (facts.check, crosspage.check, checks.check)
    return Results.join((_unreadable(memory), *(_guarded(check, memory) for check in every)))


def verify_together(memories: Sequence[Memory]) -> Results:
    """The checks between roots. Whatever makes them fail costs them alone: each root's own check names the page."""
    try:
        return across_roots.check(memories)
    except Exception as error:
        why = str(error) if isinstance(error, HygieneError) else failures.describe(error)
        why = f"memory was not compared with the instruction files: {why}"
        unchecked = tuple(Outcome(path, "unknown", why) for memory in memories for path in memory.entries)
        return Results(outcomes=unchecked, skipped=(why,))


def verify_answers(memory: Memory) -> Results:
    """It comes last, since the judge may have added to them."""
    return _guarded(kept.check, memory)


def verify_offline(memory: Memory) -> Results:
    """What `scan --offline` finds. Git alone shows a merged pull request, and an unasked link withholds VERIFIED."""
    offline = replace(memory.settings, offline=True)
    together = verify_together([memory] if memory.only is None else [])  # for one page, see `at_hand`
    asked = web.ask_all(web.questions([memory]), offline)
    return Results.join([verify_local(memory), together, asked, verify_answers(memory)])


def _unreadable(memory: Memory) -> Results:
    problems = [(page.path, page.problem) for page in memory.by_path.values() if page.problem]
    problems += [(each.path, each.reason) for each in memory.entries.values() if each.reason and not each.verdict]
    problems += [(folder, f"the folder cannot be listed: {why}") for folder, why in memory.root.unlisted]
    return Results(tuple(_finding(path, "read", why) for path, why in problems))


def _finding(path: Path, doing: str, why: str) -> Finding:
    return Finding("unreadable", "error", path, None, path.name, f"{path.name} cannot be {doing}: {why}", why)


def _guarded(check: Check, memory: Memory) -> Results:
    """Checks look at many pages at once, so the one at fault is found by halving, and no check needs its own guard."""
    outcome = _attempt(check, memory)
    if isinstance(outcome, Results):
        return outcome
    left = [page.path for page in memory.texts]
    without_any = _attempt(check, _showing(memory, ()))
    if not isinstance(without_any, Results):
        raise outcome  # no page is to blame

    def fails_up_to(position: int) -> bool:
        return not isinstance(_attempt(check, _showing(memory, set(left[: position + 1]))), Results)

    blamed: list[Finding] = []
    while not isinstance(outcome, Results):
        if len(blamed) == _SEARCHES:
            why = f"a check was given up after it failed on {_SEARCHES} pages"
            unchecked = tuple(Outcome(path, "unknown", why) for path in left)
            return Results(tuple(blamed), unchecked, (f"{memory.root.path}: {why}",))
        culprit = left.pop(bisect_left(range(len(left) - 1), True, key=fails_up_to))
        blamed.append(_finding(culprit, "checked", failures.describe(outcome)))
        outcome = _attempt(check, _showing(memory, set(left))) if left else without_any
    return Results.join([Results(tuple(blamed)), outcome])


def _attempt(check: Check, memory: Memory) -> Results | Exception:
    try:
        return check(memory)
    except (Unreadable, Refused) as error:
        return error
    except HygieneError:
        raise  # it names its own cause, such as git or the state folder
    except Exception as error:
        return error


def _showing(memory: Memory, paths: Container[Path]) -> Memory:
    """The same root with every other page unreadable. Those have no digest, so no cached result is taken for theirs."""

    def shown(page: Page) -> Page:
        return page if page.path in paths else Page(page.path, problem="left out of this check")

    view = replace(memory)
    view.pages, view.index = tuple(map(shown, memory.pages)), memory.index and shown(memory.index)
    return view
