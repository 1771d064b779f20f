"""Git queries for `conditions`. Memory's words reach git on standard input only; the rest is filtered here."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from memory_hygiene.facts.conditions_files import Cannot, Fact, Grep, Tree, relative
from memory_hygiene.repo.git import checkout_of, git

_HARMLESS = {"-q", "--quiet", "--verify", "--error-unmatch", "-l", "--list", "--oneline", "--"}
_REVISION = re.compile(r"\w[\w./-]*(?:\^\{commit\}|[~^]\d*)?(?::\w[\w ./-]*|:\.\w[\w ./-]*)?")


def query(command: str, *words: str) -> Callable[[Tree], Fact]:
    operands = [word for word in words if word not in _HARMLESS]
    if command == "grep":
        return Grep("git", words).in_files
    if command == "merge-base" and len(operands) == 3 and operands[0] == "--is-ancestor":
        older, newer = map(_revision, operands[1:])
        return lambda tree: _is_ancestor(tree, older, newer)
    if (command, *operands[:-1]) in (("rev-parse",), ("show-ref",), ("cat-file", "-e")) and operands:
        name = _revision(operands[-1])
        return lambda tree: (True, f"git has {name}") if _object(tree, name) else (False, f"git has no {name}")
    lines, asked = listing(command, *words), " ".join(["git", command, *operands])
    return lambda tree: (True, f"{asked} lists something") if lines(tree) else (False, f"{asked} lists nothing")


def listing(command: str, *words: str) -> Callable[[Tree], list[str]]:
    operands = [word for word in words if word not in _HARMLESS]
    if command == "ls-files":
        names = [relative(name) for name in operands] or ["."]
        return lambda tree: tracked(tree, names)
    if command in ("tag", "branch") and (not operands or {"-l", "--list"} & {*words} or operands == ["-a"]):
        globs = [word for word in operands if word != "-a"] or ["*"]
        places = ["refs/tags"] if command == "tag" else ["refs/heads", *["refs/remotes"] * ("-a" in operands)]
        if not any(glob.startswith("-") for glob in globs):
            return lambda tree: _refs(tree, places, globs)
    if command == "log" and not operands:
        return lambda tree: _log(tree, "%h %s" if "--oneline" in words else "%H%n%B")
    if command == "log" and (found := re.fullmatch(r"--grep[=\0]([^\0]+)", "\0".join(operands))):
        grep = Grep("grep", ["-e", found[1]], piped=True)
        return lambda tree: [found[1]] * grep.in_text(tree, "git log", "\n".join(_log(tree, "%B")))[0]
    raise Cannot(f"this form of git {command[:40]} is not evaluated")


def tracked(tree: Tree, names: Sequence[str]) -> list[str]:
    specs = [os.path.normpath(name).replace(os.sep, "/") for name in names]
    return [
        file
        for file in os.fsdecode(git(tree.top, "ls-files", "-z")).split("\0")[:-1]
        if any(spec in (".", file) or file.startswith(f"{spec}/") or fnmatchcase(file, spec) for spec in specs)
    ]


def _revision(word: str) -> str:
    if not _REVISION.fullmatch(word) or ".." in word:
        raise Cannot(f"{word[:80]!r} is not a plain name of a commit, branch or tag")
    return word


def _object(tree: Tree, name: str) -> str:
    answer = git(tree.top, "cat-file", "--batch-check", stdin=f"{name}\n".encode()).split()
    if answer[-1].isdigit():
        return answer[0].decode()
    _need_history(tree)
    return ""


def _is_ancestor(tree: Tree, older: str, newer: str) -> Fact:
    first, second = (_object(tree, f"{name}^{{commit}}") for name in (older, newer))
    if not (first and second):
        raise Cannot(f"git has no commit {newer if first else older}")
    if git(tree.top, "merge-base", first, second, ok=(0, 1)).decode().strip() == first:
        return True, f"{older} is in the history of {newer}"
    _need_history(tree)
    return False, f"{older} is not in the history of {newer}"


def _refs(tree: Tree, places: list[str], globs: list[str]) -> list[str]:
    _need_history(tree)
    names = os.fsdecode(git(tree.top, "for-each-ref", "--format=%(refname:lstrip=2)", *places)).splitlines()
    return [name for name in names if any(fnmatchcase(name, glob) for glob in globs)]


def _log(tree: Tree, shape: str) -> list[str]:
    _need_history(tree)
    return git(tree.top, "log", f"--format={shape}").decode(errors="replace").splitlines()


def _need_history(tree: Tree) -> None:
    checkout = checkout_of(tree.top)
    if checkout is None or checkout.shallow:
        raise Cannot("the project has no full git history")
