"""Turns a root's due pages into questions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from memory_hygiene.checks.web import merges
from memory_hygiene.checks.web.question import Question
from memory_hygiene.git.run import GitError, git
from memory_hygiene.memory import Memory
from memory_hygiene.model import Claim
from memory_hygiene.pages.page import Page

GITHUB_KINDS = ("pull", "issue", "repository", "release", "commit", "file")
_LAG = timedelta(days=90)
_REMOTE = (
    r"(?im)^remote\.(\S+)\.url \S*?(?<![\w.-])(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?(?::\d+)?"
    r"[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?$"
)


def of(memory: Memory) -> Iterator[Question]:
    project = _Project(memory)
    for page in memory.texts:
        if not memory.is_due(page) or memory.store.is_journal(page):
            continue
        entry = memory.entries.get(page.path)
        for fields, span, doubt in memory.cache.memo("web-claims", str(page.path), page.digest, partial(_rows, page)):
            stated_at, dated = (span[0], span[1]) if span else None, entry.dated if entry else None
            words = page.text[span[0] : span[1]] if span else ""
            question = Question(page.path, page.digest, Claim(*fields), stated_at, words, doubt, dated)
            if question.claim.kind in GITHUB_KINDS:
                question = project.place(question)
            # A merge is final, so it is not worth a request. The log may still confirm it.
            if question.claim.stated != "merged" or question.merged_by or question.is_link:
                yield question


def _rows(page: Page) -> list[Any]:
    from memory_hygiene.claims import web  # its patterns are slow to compile, and a warm cache never needs them

    return [[list(vars(claim).values()), span, doubt] for claim, span, doubt in web.find(page)]


class _Project:
    """Git is asked only when a claim needs it."""

    def __init__(self, memory: Memory) -> None:
        self._folder: Path | None = memory.root.project
        self._cache = memory.cache

    def place(self, question: Question) -> Question:
        claim, doubt = question.claim, question.doubt
        repository, mark, number = claim.target.partition("#")
        if repository and not (number and claim.stated):
            return question
        # In a fork, numbers are nearly always those of the repository that it was forked from.
        home = self._remotes.get("upstream") or self._remotes.get("origin") or min(self._remotes.values(), default="")
        if not repository and home:
            claim = replace(claim, target=f"{home}{mark}{number}")
            if self._remotes.get("origin", home).lower() != home.lower():
                doubt = doubt or f"the page may mean {self._remotes['origin']}"
        proof = self._merges.get(number) if repository.lower() in ("", home.lower()) and not question.doubt else None
        # A history that was forked or imported holds another repository's numbers, from long before the page.
        if proof and claim.stated != "merged" and question.dated and proof[1] < str(question.dated - _LAG):
            proof = None
        merged_by = (proof[0], proof[1]) if proof else None
        return replace(question, claim=claim, doubt=doubt, merged_by=merged_by)

    @cached_property
    def _remotes(self) -> dict[str, str]:
        try:
            listed = self._folder and git(self._folder, "config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
        except GitError:
            return {}
        return dict(re.findall(_REMOTE, listed.decode(errors="replace"))) if listed else {}

    @cached_property
    def _merges(self) -> dict[str, list[str]]:
        return merges.in_log(self._folder, self._cache) if self._folder else {}
