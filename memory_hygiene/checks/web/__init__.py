"""Checks against web services. Importing this module imports no HTTP client."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_hygiene.memory import Memory
from memory_hygiene.model import Claim, Results
from memory_hygiene.settings import Settings


@dataclass(frozen=True)
class Question:
    path: Path
    digest: str
    claim: Claim


def questions(memories: Iterable[Memory]) -> dict[str, tuple[Question, ...]]:
    """The web claims of the pages that are due, by service."""
    return {}


def ask(service: str, batch: tuple[Question, ...], settings: Settings) -> Results:
    """Raises ServiceDown. With `offline`, asks nothing and leaves the claims unchecked."""
    return Results()


def ask_all(batches: Mapping[str, tuple[Question, ...]], settings: Settings) -> Results:
    """All services at once. One that is down leaves its claims unchecked, and is listed as skipped."""
    return Results()
