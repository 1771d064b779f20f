"""What a command asks of a task runner or a build tool."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_hygiene.statements.shell import Command

_NAME = re.compile(r"[A-Za-z][\w:-]*")
# What these do themselves when `run` is left out.
_BUILT_IN = re.compile(
    r"install|i|ci|add|remove|rm|update|up|upgrade|exec|dlx|x|create|init|link|unlink|publish|pack|audit|outdated|why"
    r"|list|ls|run|store|patch|prune|rebuild|config|info|workspaces?|require|dump-autoload|show|validate"
)
_PLACES = ("--filter", "-F", "-w", "--workspace", "-C", "--dir", "--cwd", "--prefix", "--directory")
_WITH_VALUE = (
    *("-f", "--file", "--justfile", "-p", "--project-name", "--profile", "--env-file", "-e", "--env", "-u", "--user"),
    *("--tail", "--since", "--tests", "-x", "--entrypoint", "-v", "--scale", "--name", "--workdir"),
)


class Target(NamedTuple):
    at: int  # which word names it
    name: str
    kind: str  # the runner whose build file would hold it, or what else it is
    place: str = ""  # the folder or package that the command picks; "?" where that cannot be told


def targets(command: Command) -> Iterator[Target]:
    reader = _READERS.get(command.words[0].rpartition("/")[2])
    return reader(command) if reader else iter(())


def _operands(command: Command) -> tuple[list[int], str]:
    """The words that are no options, and the place that the options pick."""
    found, place, words, at = [], command.folder, command.words, 1
    while at < len(words) and words[at] != "--" and words[at][0] not in "<>":
        flag, _, value = words[at].partition("=")
        if flag in (*_PLACES, *_WITH_VALUE) and (flag, words[0]) != ("-w", "pnpm") and "logs" not in words[at - 1 : at]:
            at += not value
            value = value or "".join(words[at : at + 1])
            place = value.strip("\"'").removeprefix("./").rstrip("/") if flag in _PLACES else place
            place = "?" if flag in ("-f", "--file", "--justfile") else place
        elif not flag.startswith("-") and not value:
            found.append(at)
        at += 1
    return found, place


def _package_script(command: Command) -> Iterator[Target]:
    (found, place), words = _operands(command), command.words
    tool = words[0].rpartition("/")[2]
    if tool == "yarn" and len(found) > 2 and words[found[0]] == "workspace":
        place, found = words[found[1]], found[2:]
    verb = words[found[0]] if found else ""
    if verb in ("run", "run-script") or (tool, verb) == ("deno", "task"):
        found = found[1:]
    elif (
        tool in ("deno", "pdm", "turbo")
        or _BUILT_IN.fullmatch(verb)
        or (tool == "npm" and verb not in ("test", "start"))
        or (tool == "bun" and verb in ("test", "build"))
    ):
        return
    if found and _NAME.fullmatch(words[found[0]]):
        kind = {"deno": "deno", "composer": "composer", "pdm": "poe"}.get(tool, "npm")
        yield Target(found[0], words[found[0]], kind, place)


def _task(command: Command) -> Iterator[Target]:
    (found, place), words = _operands(command), command.words
    kind = {"rails": "rake", "gmake": "make"}.get(tool := words[0].rpartition("/")[2], tool)
    if kind == "mise":
        found = found[1:] if found and words[found[0]] in ("run", "r") else []
    # Only make takes several for sure. With many words, it is a sentence.
    for at in found[: 3 if kind == "make" and len(found) <= 3 else 1]:
        if not _NAME.fullmatch(name := words[at].partition("[")[0]):
            return
        yield Target(at, name, kind, place)


def _options(kinds: dict[str, str]) -> Callable[[Command], Iterator[Target]]:
    def read(command: Command) -> Iterator[Target]:
        words = command.words[: command.words.index("--")] if "--" in command.words else command.words
        for at, name in enumerate(words[1:], 1):
            if words[at - 1] in kinds and _NAME.fullmatch(name) and words[1] not in ("install", "update", "tree"):
                yield Target(at, name, kinds[words[at - 1]])

    return read


def _gradle(command: Command) -> Iterator[Target]:
    for at in _operands(command)[0]:
        module, _, task = command.words[at].strip(":").rpartition(":")
        if _NAME.fullmatch(module or task):
            yield Target(at, module or task, "module" if module else "gradle")


def _compose(command: Command) -> Iterator[Target]:
    found, words = _operands(command)[0], command.words
    if not words[0].endswith("compose"):
        found = found[1:] if words[1] == "compose" else []
    verb = words[found[0]] if found else ""
    many = ("up", "logs", "build", "restart", "stop", "start", "pull")
    for at in found[1 : 2 if verb in ("exec", "run") else None if verb in many else 1]:
        if _NAME.fullmatch(words[at]):
            yield Target(at, words[at], "service")


_READERS: dict[str, Callable[[Command], Iterator[Target]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "composer", "pdm", "turbo"), _package_script),
    **dict.fromkeys(("make", "gmake", "just", "task", "poe", "rake", "rails", "mise"), _task),
    **dict.fromkeys(("gradle", "gradlew", "gradlew.bat"), _gradle),
    **dict.fromkeys(("docker", "docker-compose", "podman", "podman-compose"), _compose),
    "cargo": _options({"-p": "crate", "--package": "crate", "--bin": "program", "--example": "example"}),
    "tox": _options({"-e": "tox"}),
    "nox": _options({"-s": "nox", "--session": "nox"}),
}
