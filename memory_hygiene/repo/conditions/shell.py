"""Evaluates a condition that memory wrote as a shell command. Nothing is run, and only the project is read.

    test -f X, [ ! -e X ], ls X      -e, -f, -d, -s, -L
    grep -q PATTERN FILE…, rg        -i, -E, -F, -P, -w, -x, -v, -r, -e
    git grep, ls-files, tag, branch, log --grep, rev-parse, cat-file -e, show-ref, merge-base --is-ancestor
    !, &&, ||, and a git listing or `cat` piped into grep

A command that only lists is met when it lists something. Anything else is "cannot evaluate".
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.conditions.files import Grep, Seen, file_test
from memory_hygiene.repo.conditions.project import Cannot, Project
from memory_hygiene.repo.conditions.queries import listing, query
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text.secrets import MASKED

_LONGEST = 2000
_TOKEN = re.compile(
    r"""\s*(?:(?P<quiet>[12&]?>\s*/dev/null|2>&1)|(?P<operator>&&|\|\||\|)"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\`$]|\\.|\$(?![\w({]))*"|\\.|[^\s'"\\;&|<>()`$])+))"""
)
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""")
Test = Callable[[Project], Seen]


class Evaluation(NamedTuple):
    met: bool | None  # None: cannot evaluate
    detail: str  # what was seen, or why it cannot be evaluated


def problem(condition: str) -> str:
    """Why no project could evaluate this condition, or an empty string."""
    try:
        _parse(condition)
    except Cannot as error:
        return str(error)
    return ""


def evaluate(condition: str, project: Path | None) -> Evaluation:
    """In the work tree."""
    if project is None or not project.is_dir():
        return Evaluation(None, problem(condition) or "the project is not known")
    with Cache() as cache:
        return evaluate_at(condition, Clone(Path(os.path.realpath(project))), "", cache)


def evaluate_at(condition: str, clone: Clone, commit: str, cache: Cache) -> Evaluation:
    """Met where the shell would exit 0. Never raises."""
    try:
        chain, met, seen = _parse(condition), True, []
        project = Project(Tree.of(clone, commit, cache))
        for operator, negated, test in chain:
            if met == (operator == "&&"):
                holds, detail = test(project)
                met = holds != negated
                seen.append(detail)
        return Evaluation(met, "; ".join(seen))
    except HygieneError as error:
        return Evaluation(None, str(error))


def _parse(condition: str) -> list[tuple[str, bool, Test]]:
    text = condition.strip().strip("`").strip().removeprefix("$ ")
    if len(text) > _LONGEST or MASKED in text or re.search(r"[\0\r\n\ud800-\udfff]", text):
        raise Cannot("it is too long, has several lines or holds a secret")
    pipelines: list[tuple[str, list[list[str]]]] = [("&&", [[]])]
    at = 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            raise Cannot(f"it needs a shell, from {text[at:].strip()[:20]!r} on")
        at = token.end()
        if token["word"]:
            pipelines[-1][1][-1].append(_QUOTING.sub(_unquoted, token["word"]))
        elif token["operator"] == "|":
            pipelines[-1][1].append([])
        elif token["operator"]:
            pipelines.append((token["operator"], [[]]))
    chain = []
    for operator, commands in pipelines:
        negated = commands[0][:1] == ["!"]
        commands[0] = commands[0][negated:]
        if not all(commands):
            raise Cannot("a command is missing")
        chain.append((operator, negated, _command(*commands[0]) if len(commands) == 1 else _pipe(commands)))
    return chain


def _unquoted(found: re.Match[str]) -> str:
    return found[1] or found[3] or re.sub(r'\\([\\"$`])', r"\1", found[2] or "")


def _command(name: str, *words: str) -> Test:
    closer = {"[": "]", "[[": "]]"}.get(name)
    if name == "test" or (closer and words[-1:] == (closer,)):
        return file_test(words[:-1] if closer else words)
    if name == "ls" and len(words) == 1:
        return file_test(("-e", *words))
    if name in ("grep", "egrep", "fgrep", "rg"):
        return Grep(name, words).in_files
    if name == "git" and words:
        return query(*words)
    raise Cannot(f"only file tests, greps and git queries are evaluated, not {name[:40]!r}")


def _pipe(commands: list[list[str]]) -> Test:
    (source, *words), (name, *options) = commands[0], commands[1]
    if len(commands) > 2 or name not in ("grep", "egrep", "fgrep") or source not in ("git", "cat") or not words:
        raise Cannot("only a git listing or `cat` can be piped, and only into grep")
    grep = Grep(name, options, piped=True)
    if source == "git":
        lines = listing(*words)
        return lambda project: grep.in_text(project, f"git {words[0]}", "\n".join(lines(project)))
    grep.name_files(words)
    return grep.in_files
