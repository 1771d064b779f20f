"""Merges that the project's own log proves, at no cost in quota and without a network."""

from __future__ import annotations

import re
from collections.abc import Set
from pathlib import Path

from memory_hygiene.cache import Cache
from memory_hygiene.checks.web.question import Question
from memory_hygiene.git.run import GitError, checkout_of, git
from memory_hygiene.model import Results
from memory_hygiene.pages import secrets


def in_log(project: Path, numbers: Set[str], cache: Cache, slot: str) -> dict[str, list[str]]:
    """Pull request number -> the hash of the commit that merged it, and its date and subject."""
    checkout = checkout_of(project) if numbers else None
    if not checkout or not checkout.head:
        return {}
    mark = f"{checkout.head} {checkout.shallow} {sorted(numbers)}"
    try:
        merged: dict[str, list[str]] = cache.memo("web-merges", slot, mark, lambda: _read(checkout.top, numbers))
    except GitError:
        return {}
    return merged


def settle(question: Question) -> Results:
    assert question.merged_by
    commit, description = question.merged_by
    evidence = f"GitHub merged it as {commit[:9]} ({description}); see git show {commit[:9]}"
    if question.claim.stated == "merged":
        return question.holds(f"{question.claim.subject}: {evidence}")
    return question.outdated("merged", evidence)


def _read(top: Path, numbers: Set[str]) -> dict[str, list[str]]:
    """Anyone can end a subject with "(#12)" and mean an issue, so only commits that GitHub made itself count."""
    log = git(top, "log", "--fixed-strings", "--committer=<noreply@github.com>", "--format=%H %cs %s", "HEAD", "--")
    merged: dict[str, list[str]] = {}
    for line in log.decode(errors="replace").split("\n"):
        commit, _, rest = line.partition(" ")
        day, _, subject = rest.partition(" ")
        found = re.match(r"Merge pull request #(\d+) from ", subject) or re.search(r" \(#(\d+)\)$", subject)
        if found and found[1] in numbers:
            merged.setdefault(found[1], [commit, f"{day}, {secrets.mask(subject)[:200]}"])
    return merged
