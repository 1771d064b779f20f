"""Checks of the pages themselves and of how they hang together. To add one, list it here."""

from __future__ import annotations

from collections.abc import Callable

from memory_hygiene.memory import Memory
from memory_hygiene.model import Results
from memory_hygiene.review import stored_secrets

CHECKS: tuple[Callable[[Memory], Results], ...] = (stored_secrets.check,)


def run(memory: Memory) -> Results:
    return Results.join(check(memory) for check in CHECKS)
