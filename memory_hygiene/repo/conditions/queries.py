"""Git queries for `conditions`. Memory's words reach git on standard input only; the rest is filtered here."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from memory_hygiene.repo.conditions.files import Grep, Seen, relative
from memory_hygiene.repo.conditions.project import Cannot, Project
from memory_hygiene.repo.git import git

_HARMLESS = {"-q", "--quiet", "--verify", "--error-unmatch", "-l", "--list", "--oneline", "--"}
_REVISION = re.compile(r"\w[\w./-]*(?:\^\{commit\}|[~^]\d*)?(?::\w[\w ./-]*|:\.\w[\w ./-]*)?")


def query(command: str, *words: str) -> Callable[[Project], Seen]:
    operands = [word for word in words if word not in _HARMLESS]
    if command == "grep":
        return Grep("git", words).in_files
    if command == "merge-base" and len(operands) == 3 and operands[0] == "--is-ancestor":
        older, newer = map(_revision, operands[1:])
        return lambda project: _is_ancestor(project, older, newer)
    if (command, *operands[:-1]) in (("rev-parse",), ("show-ref",), ("cat-file", "-e")) and operands:
        name = _revision(operands[-1])
        return lambda project: (True, f"git has {name}") if _object(project, name) else (False, f"git has no {name}")
    lines, asked = listing(command, *words), " ".join(["git", command, *operands])
    return lambda project: (True, f"{asked} lists something") if lines(project) else (False, f"{asked} lists nothing")


def listing(command: str, *words: str) -> Callable[[Project], list[str]]:
    operands = [word for word in words if word not in _HARMLESS]
    if command == "ls-files":
        names = [relative(name) for name in operands] or ["."]
        return lambda project: project.tracked(names)
    if command in ("tag", "branch") and (not operands or {"-l", "--list"} & {*words} or operands == ["-a"]):
        globs = [word for word in operands if word != "-a"] or ["*"]
        places = ["refs/tags"] if command == "tag" else ["refs/heads", *["refs/remotes"] * ("-a" in operands)]
        if not any(glob.startswith("-") for glob in globs):
            return lambda project: _refs(project, places, globs)
    if command == "log" and not operands:
        return lambda project: _log(project, "%h %s" if "--oneline" in words else "%H%n%B")
    if command == "log" and (found := re.fullmatch(r"--grep[=\0]([^\0]+)", "\0".join(operands))):
        grep = Grep("grep", ["-e", found[1]], piped=True)
        return lambda project: [found[1]] * grep.in_text(project, "git log", "\n".join(_log(project, "%B")))[0]
    raise Cannot(f"this form of git {command[:40]} is not evaluated")


def _revision(word: str) -> str:
    if not _REVISION.fullmatch(word) or ".." in word:
        raise Cannot(f"{word[:80]!r} is not a plain name of a commit, branch or tag")
    return word


def _object(project: Project, name: str) -> str:
    at_head = re.sub(r"^HEAD\b", project.head, name)
    answer = git(project.top, "cat-file", "--batch-check", stdin=f"{at_head}\n".encode()).split()
    if answer[-1].isdigit():
        return answer[0].decode()
    _need_history(project)
    return ""


def _is_ancestor(project: Project, older: str, newer: str) -> Seen:
    first, second = (_object(project, f"{name}^{{commit}}") for name in (older, newer))
    if not (first and second):
        raise Cannot(f"git has no commit {newer if first else older}")
    if git(project.top, "merge-base", first, second, ok=(0, 1)).decode().strip() == first:
        return True, f"{older} is in the history of {newer}"
    _need_history(project)
    return False, f"{older} is not in the history of {newer}"


def _refs(project: Project, places: list[str], globs: list[str]) -> list[str]:
    _need_history(project)
    names = os.fsdecode(git(project.top, "for-each-ref", "--format=%(refname:lstrip=2)", *places)).splitlines()
    return [name for name in names if any(fnmatchcase(name, glob) for glob in globs)]


def _log(project: Project, shape: str) -> list[str]:
    _need_history(project)
    return git(project.top, "log", f"--format={shape}", project.head, "--").decode(errors="replace").splitlines()


def _need_history(project: Project) -> None:
    if not project.clone.is_git or project.clone.shallow:
        raise Cannot("the project has no full git history")
