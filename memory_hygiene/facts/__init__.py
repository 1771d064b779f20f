"""Checks of a page's claims against the project and the calendar. To add one, list it here."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from memory_hygiene.core.model import Results
from memory_hygiene.facts import calendar, code
from memory_hygiene.layouts.memory import Memory

# Kind of claim -> the module whose `check(case, mentions)` answers it. A warm scan imports none of them.
CLAIM_CHECKS = {
    "path": "paths",
    "symbol": "symbols",
    "script": "scripts",
    "version": "versions",
    "commit": "refs",
    "branch": "refs",
    "tag": "refs",
}
code_check = partial(code.check, checks=CLAIM_CHECKS)
CHECKS: tuple[Callable[[Memory], Results], ...] = (code_check, calendar.check)


def run(memory: Memory) -> Results:
    return Results.join(check(memory) for check in CHECKS)
