"""Turns a root's due pages into questions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from memory_hygiene.core import failures
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Fact
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, digest_of
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.web import merges
from memory_hygiene.web.question import Question

_LAG = timedelta(days=90)
_REMOTE = (
    r"(?im)^remote\.(\S+)\.url \S*?(?<![\w.-])(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?(?::\d+)?"
    r"[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?$"
)


def of(memory: Memory) -> list[Question]:
    pages = [page for page in memory.texts if memory.is_due(page) and not memory.layout.is_journal(page)]
    if not pages:
        return []
    # Few pages make a web claim, so one look-up for the root saves one for each page.
    mark = digest_of(ascii([(str(page.path), page.fingerprint) for page in pages]).encode())
    rows = memory.cache.memo("web-root", str(memory.root.path), mark, lambda: _rows(pages, memory.cache))
    questions = []
    for position, fields, span, doubt in rows:
        page = pages[position]
        stated_at, words = ((span[0], span[1]), page.text[span[0] : span[1]]) if span else (None, "")
        dated = entry.dated if (entry := memory.entries.get(page.path)) else None
        questions.append(Question(page.path, page.digest, Fact(*fields), stated_at, words, doubt, dated))
    project = memory.root.project
    if project is None or not any(map(_needs_project, questions)):
        return questions
    numbers = {each.claim.target.partition("#")[2] for each in questions if _needs_project(each)} - {""}
    remotes, merged = _remotes(project), merges.in_log(project, numbers, memory.cache, str(memory.root.path))
    return [_placed(each, remotes, merged) if _needs_project(each) else each for each in questions]


def _rows(pages: Sequence[Page], cache: Cache) -> list[Any]:
    from memory_hygiene.web.reading import (
        page as web,  # its patterns are slow to compile, and a warm cache never needs them
    )
    from memory_hygiene.web.reading.names import Found

    def extract(page: Page) -> list[Any]:
        try:
            found = web.find(page)
        except Exception as error:
            found = [Found(Fact("excess", "every link", 0, 0, 1), None, failures.describe(error))]
        return [[list(vars(claim).values()), span, doubt] for claim, span, doubt in found]

    each = (cache.memo("web-claims", str(page.path), page.fingerprint, partial(extract, page)) for page in pages)
    return [[position, *row] for position, rows in enumerate(each) for row in rows]


def _needs_project(question: Question) -> bool:
    claim = question.claim
    return bool(claim.stated) if claim.kind in ("pull", "issue") else claim.kind == "repository" and not claim.target


def _placed(question: Question, remotes: Mapping[str, str], merged: Mapping[str, list[str]]) -> Question:
    """Resolves a bare number through the project's remote, and attaches the log's proof of a merge."""
    claim, doubt = question.claim, question.doubt
    repository, mark, number = claim.target.partition("#")
    # In a fork, numbers are nearly always those of the repository that it was forked from.
    home = remotes.get("upstream") or remotes.get("origin") or min(remotes.values(), default="")
    if not repository and home:
        claim = replace(claim, target=f"{home}{mark}{number}")
        if remotes.get("origin", home).lower() != home.lower():
            doubt = doubt or f"the page may mean {remotes['origin']}"
    proof = merged.get(number) if repository.lower() in ("", home.lower()) and not question.doubt else None
    # A history that was forked or imported holds another repository's numbers, from long before the page.
    if proof and question.dated and proof[1] < str(question.dated - _LAG):
        proof = None
    return replace(question, claim=claim, doubt=doubt, merged_by=(proof[0], proof[1]) if proof else None)


def _remotes(project: Path) -> dict[str, str]:
    try:
        listed = git(project, "config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).decode(errors="replace")
    except GitError:
        return {}
    return dict(re.findall(_REMOTE, listed)) if "github.com" in listed.lower() else {}
