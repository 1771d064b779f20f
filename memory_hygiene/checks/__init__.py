"""Checks of a page's claims against the project and the calendar. To add one, list it here."""

from __future__ import annotations

from collections.abc import Callable

from memory_hygiene.memory import Memory
from memory_hygiene.model import Results

CHECKS: tuple[Callable[[Memory], Results], ...] = ()


def run(memory: Memory) -> Results:
    return Results.join(check(memory) for check in CHECKS)
