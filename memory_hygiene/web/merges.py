"""Merges that the project's own log proves, at no cost in quota and without a network."""

from __future__ import annotations

from collections.abc import Set
from pathlib import Path

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Results
from memory_hygiene.repo import log
from memory_hygiene.repo.git import checkout_of
from memory_hygiene.text import dates
from memory_hygiene.web.question import Question


def in_log(project: Path, numbers: Set[str], cache: Cache, slot: str) -> dict[str, list[str]]:
    """Pull request number -> the hash of the commit that merged it, and its date and subject."""
    checkout = checkout_of(project) if numbers else None
    if not checkout or not checkout.head:
        return {}

    def find() -> dict[str, list[str]]:
        merges = (each for each in sorted(log.load(checkout, cache).commits) if each.pull in numbers)
        return {each.pull: [each.sha, f"{dates.of_timestamp(each.time)}, {each.subject}"] for each in merges}

    return cache.memo("web-merges", slot, f"{checkout} {sorted(numbers)}", find)


def settle(question: Question) -> Results:
    assert question.merged_by
    commit, description = question.merged_by
    evidence = f"GitHub merged it as {commit[:9]} ({description}); see git show {commit[:9]}"
    if question.claim.stated == "merged":
        return question.holds(f"{question.claim.subject}: {evidence}")
    return question.outdated("merged", evidence)
