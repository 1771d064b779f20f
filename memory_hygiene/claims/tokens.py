"""What one piece of code in a page names: a path, a symbol, a script target, or nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.claims import files

_PLACE = re.compile(r"(?:(?::L?|#L)(?P<lines>\d[\d,:L–-]*)\+?|(?:::?|#)[A-Za-z_][\w.:-]*(?:\(\))?)$")
_PATH = re.compile(r"[\w.@~/\\+\[(][\w.@~/\\+\[\]()$ \u0300-\u036f-]*")
_SYMBOL = re.compile(
    r"(?:new |await |[@$])?(?P<name>[A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)(?P<call>\(.*\))?;?", re.S | re.A
)
_ELEMENT = re.compile(r"<(?P<name>[A-Z]\w+) ?/?>")
_FLAG = re.compile(r"(?P<name>--[a-z][a-z0-9]+(?:-[a-z0-9]+)*)(?:[= ]\S+)?")
_SCRIPT = re.compile(
    r"(?:^|(?<=[;&|] )|(?<=^\$ ))(?:[A-Z_]+=\S* ){0,5}(?P<whole>(?P<runner>(?:npm|pnpm|yarn|bun|composer|pdm) run(?:-script)?"
    r"|npm(?= (?:test|start)\b)|deno task|pnpm|yarn|bun|composer|make|just|task|poe) +(?P<target>[A-Za-z][\w:.-]*))(?![^\s;&|)])"
)
_RUNS_FILE = re.compile(r"(?:^|(?<=\s))(?:\./)?[\w-][\w.-]*(?:/[\w.-]+)*\.\w+(?!\S)")
_INTERPRETER = re.compile(r"(?:\$ )?(?:\./|(?:python3?|node|bash|sh|pytest|ruby|php|deno|bun|tsx|npx|uv|go|source) )")
_RUNNERS = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "pdm": "poe"}
# What these runners do themselves when `run` is left out.
_BUILT_IN = frozenset(
    [
        "install",
        "i",
        "ci",
        "add",
        "remove",
        "rm",
        "update",
        "up",
        "upgrade",
        "exec",
        "dlx",
        "x",
        "create",
        "init",
        "link",
        "unlink",
        "publish",
        "pack",
        "audit",
        "outdated",
        "why",
        "list",
        "ls",
        "run",
        "store",
        "patch",
        "prune",
        "rebuild",
        "config",
        "info",
        "workspace",
        "workspaces",
        "require",
        "dump-autoload",
        "show",
        "validate",
    ]
)


class Token(NamedTuple):
    kind: str
    start: int  # within the piece
    end: int
    target: str
    stated: str = ""


def in_code(code: str) -> Iterator[Token]:
    """For the content of one pair of backticks."""
    if found := path(code) or _symbol(code):
        yield found
    elif " " in code:
        yield from in_command(code)


def in_command(line: str) -> Iterator[Token]:
    for found in _SCRIPT.finditer(line):
        runner, target = found["runner"].split()[0], found["target"]
        if " " in found["runner"] or runner in ("make", "just", "task", "poe") or target not in _BUILT_IN:
            yield Token("script", *found.span("whole"), target, _RUNNERS.get(runner, runner))
    if _INTERPRETER.match(line) and (found := _RUNS_FILE.search(line.partition(" #")[0])):
        if files.extension(found[0]) in files.SOURCE:
            yield Token("path", *found.span(), found[0].removeprefix("./"))


def path(code: str) -> Token | None:
    """The target keeps a final slash; `stated` is the line range."""
    place = _PLACE.search(code, max(0, len(code) - 100))
    name = code[: place.start()] if place else code
    if len(name) > 400 or not _PATH.fullmatch(name) or "..." in name.replace("[...", ""):
        return None
    name = name.replace("\\", "/")
    known = files.extension(name) in files.KNOWN
    if " " in name and not (known and "/" in name.partition(" ")[0] and " -" not in name and not name.startswith("./")):
        return None
    if "/" not in name:
        stem = name.rpartition(".")[0]
        dotfile = name[0] == "." and name[1:] not in files.KNOWN - {"env"} and name[1:2].islower()
        if "(" in name or not (
            dotfile or name in files.BARE_NAMES or (known and stem and name[-1] == name[-1].lower())
        ):
            return None
        if stem in ("process", "console", "import.meta", "self", "this", "os", "res", "response"):
            return None
    elif not name.strip("./~") or name.endswith(")"):
        return None
    target = name.removeprefix("./").removeprefix("@/")
    return Token("path", 0, len(code), target, (place and place["lines"]) or "")


def _symbol(code: str) -> Token | None:
    """The target is the dotted name; `stated` is "call" where brackets follow."""
    found = _SYMBOL.fullmatch(code) or _ELEMENT.fullmatch(code) or _FLAG.fullmatch(code)
    if found is None or len(found["name"]) > 200:
        return None
    name, call = re.sub("::|#|->", ".", found["name"]), found.groupdict().get("call")
    last = name.rpartition(".")[2]
    if len(last) < 3 or (last.isalnum() and last.islower() and not call):
        return None
    return Token(
        "symbol",
        found.start("name") if " " in code[: found.start("name")] else 0,
        len(code),
        name,
        "call" if call else "",
    )
