"""`ref-gone`: a branch or tag that the page offers as current is gone, or a commit is unknown."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_SHA = re.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}")
_BRANCH_WORDS = ("branch", "rama", "branche", "ветка", "ветке", "分支", "ブランチ", "브랜치")
# Code has branches too, and markup has tags, so the name must look like git's.
_SHAPES = {"branch": r"\w[\w.+]*(?:[/-][\w.+]+)+|main|master|dev|develop|staging", "tag": r"(?=.*\d\.\d)\w[\w./+-]*"}
_PLACEHOLDER = r"(?i)[/-](?:n{2,}|x{2,}|xyz|foo)\b"
_FINISHED = r"(?i)\b(?:merged|squashed|shipped|landed|deleted|cleaned|closed|fork|upstream|submodule|e\.g|create|name)"


def read(statements: Statements) -> Iterator[Fact]:
    """A commit, or a name that the word beside it calls a branch or a tag."""
    text = statements.page.text
    for start, code in statements.code:
        end = start + len(code)
        if _SHA.fullmatch(code):
            yield statements.fact("commit", start, end, code)
        elif (kind := _called(text[max(0, start - 20) : start], text[end : end + 12])) and _fits(code, kind):
            yield statements.fact(kind, start, end, code)


def _called(before: str, after: str) -> str:
    before, after = before.lower().rstrip("`*: \n"), after.lower().lstrip("`* ")
    if before.endswith(_BRANCH_WORDS) or (after.startswith(_BRANCH_WORDS) and not after.startswith("branches")):
        return "branch"
    return "tag" if before.endswith((" tag", "(tag", "tagged")) or before == "tag" else ""


def _fits(name: str, kind: str) -> bool:
    is_shaped = len(name) < 200 and re.fullmatch(_SHAPES[kind], name) and not re.search(_PLACEHOLDER, name)
    return bool(is_shaped) and filenames.extension(name) not in filenames.KNOWN


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    repo, statements, name, kind = context.repo, context.statements, facts[0].target, facts[0].kind
    if not repo.has_commits:
        return Result("unknown", f"the {kind} `{name}` cannot be looked up")
    if kind != "commit" and repo.has_ref(
        name, *(["refs/tags/"] if kind == "tag" else ["refs/heads/", "refs/remotes/"])
    ):
        return Result("holds", f"`{SUBJECT}` is a {kind}")
    # That a commit exists confirms nothing that the page says about it.
    if (kind == "commit" and repo.objects.find_commit(name)) or not (fact := statements.current(facts)):
        return None
    unknown = Result("unknown", f"this clone has no {kind} `{name}`", facts=[fact])
    if kind == "commit":
        evidence = f"a squash merge or a rebase may have replaced it; check: git show {name}"
        return unknown._replace(rule="ref-gone", evidence=evidence, fix="", minor=True)
    block = statements.at(fact.start).block
    told = context.page.text[max(block.start, fact.start - 500) : min(block.end, fact.end + 500)]
    if context.revision.history_problem or any(map(statements.past, facts)) or re.search(_FINISHED, told):
        return unknown
    merge = context.revision.history.merge_of(name)
    evidence = (
        f"merged in {merge}; " * bool(merge) + f"check: git {'tag' if kind == 'tag' else 'branch -a'} --list '*{name}'"
    )
    return unknown._replace(rule="ref-gone", evidence=evidence, fix="Say where the work went.", commit=merge)
