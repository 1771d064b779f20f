"""Turns a root's due pages into questions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from memory_hygiene.core import failures
from memory_hygiene.core.model import Fact
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, digest_of, per_page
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
    facts = memory.cache.memo("web-root", str(memory.root.path), mark, lambda: _facts_by_position(pages))
    questions = [_question(memory, pages[position], fact) for position, fact in facts]
    questions += _repeated_in_index(memory, questions)
    project = memory.root.project
    if project is None or not any(map(_needs_project, questions)):
        return questions
    numbers = {each.claim.target.partition("#")[2] for each in questions if _needs_project(each)} - {""}
    remotes, merged = _remotes(project), merges.in_log(project, numbers, memory.cache, str(memory.root.path))
    return [_resolved(each, remotes, merged) if _needs_project(each) else each for each in questions]


def _repeated_in_index(memory: Memory, questions: Sequence[Question]) -> list[Question]:
    """A page's line in the index often repeats its status. To mend the page alone would set the two at odds."""
    said = {(each.claim.target, each.claim.stated) for each in questions if each.claim.stated}
    index = memory.by_path.get(memory.root.index) if said and memory.root.index else None
    if not index or memory.is_due(index):
        return []
    return [_question(memory, index, each) for each in web_facts(index) if (each.target, each.stated) in said]


def _facts_by_position(pages: Sequence[Page]) -> list[tuple[int, Fact]]:
    return [(position, fact) for position, page in enumerate(pages) for fact in web_facts(page)]


@per_page
def web_facts(page: Page) -> list[Fact]:
    # Its patterns are slow to compile, and a warm cache never needs them.
    from memory_hygiene.web.reading.page import find

    try:
        return find(page)
    except Exception as error:
        return [Fact("excess", "every link", 0, 0, 1, doubt=failures.describe(error))]


def _question(memory: Memory, page: Page, fact: Fact) -> Question:
    stated_as = page.text[slice(*fact.stated_at)] if fact.stated_at else ""
    entry = memory.entries.get(page.path)
    return Question(page.path, page.digest, fact, stated_as, entry.dated if entry else None)


def _needs_project(question: Question) -> bool:
    claim = question.claim
    return bool(claim.stated) if claim.kind in ("pull", "issue") else claim.kind == "repository" and not claim.target


def _resolved(question: Question, remotes: Mapping[str, str], merged: Mapping[str, list[str]]) -> Question:
    """Resolves a bare number through the project's remote, and attaches the log's proof of a merge."""
    claim = question.claim
    repository, mark, number = claim.target.partition("#")
    # In a fork, numbers are nearly always those of the repository that it was forked from.
    home = remotes.get("upstream") or remotes.get("origin") or min(remotes.values(), default="")
    if not repository and home:
        claim = replace(claim, target=f"{home}{mark}{number}")
        if remotes.get("origin", home).lower() != home.lower():
            claim = replace(claim, doubt=claim.doubt or f"the page may mean {remotes['origin']}")
    proof = merged.get(number) if repository.lower() in ("", home.lower()) and not question.claim.doubt else None
    # A history that was forked or imported holds another repository's numbers, from long before the page.
    if proof and question.dated and proof[1] < str(question.dated - _LAG):
        proof = None
    return replace(question, claim=claim, merged_by=(proof[0], proof[1]) if proof else None)


def _remotes(project: Path) -> dict[str, str]:
    try:
        listed = git(project, "config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)).decode(errors="replace")
    except GitError:
        return {}
    return dict(re.findall(_REMOTE, listed)) if "github.com" in listed.lower() else {}
