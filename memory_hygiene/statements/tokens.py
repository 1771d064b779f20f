"""What one piece of code in a page names: a path, a symbol, a script target, a ref, or nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memory_hygiene.text import filenames

_PLACE = r"(?:(?::L?|#L)(?P<lines>\d[\d,:L–-]*)\+?|(?:::?|#)[A-Za-z_][\w.:-]*(?:\(\))?)$"
_PATH = re.compile(r"(?:-(?=\w\w[^/ ]*$))?[\w.@~/\\+\[(][\w.@~/\\+\[\]()$ \u0300-\u036f-]*")
_GROUP = r"/\([\w-]+\)$"  # a folder such as `app/(admin)`, where other brackets would be a call
_SYMBOL = re.compile(
    r"(?:new |await )?(?P<whole>[@$]?(?P<name>[A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)(?P<call>\(.*\))?);?",
    re.S | re.A,
)
_OTHER_NAMES = {"<": r"(?P<whole><(?P<name>[A-Z]\w+) ?/?>)", "-": r"(?P<whole>(?P<name>--[a-z][a-z0-9-]+)(?:[= ]\S+)?)"}
_SCRIPT = (
    r"(?:^|(?<=[;&|] )|(?<=^\$ ))(?:[A-Z_]+=\S* ){0,5}(?P<whole>(?P<runner>(?:npm|pnpm|yarn|bun|composer|pdm) run"
    r"(?:-script)?|npm(?= (?:test|start)\b)|deno task|pnpm|yarn|bun|composer|make|just|task|poe)"
    r" +(?P<target>[A-Za-z][\w:-]*))(?![^\s;&|)])"
)
_A_RUNNER = re.compile(r"(?:pm|yarn|bun|composer|pdm|make|just|task|poe) ")
_RUNNERS = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "pdm": "poe"}
# What these do themselves when `run` is left out.
_BUILT_IN = (
    r"(?:pnpm|yarn|bun|composer) (?:install|i|ci|add|remove|rm|update|up|upgrade|exec|dlx|x|create|init|link|unlink"
    r"|publish|pack|audit|outdated|why|list|ls|run|store|patch|prune|rebuild|config|info|workspaces?|require"
    r"|dump-autoload|show|validate)|bun (?:test|build)"
)
_INTERPRETER = re.compile(r"(?:\$ )?(?:\./|(?:python3?|node|bash|sh|pytest|ruby|php|deno|bun|tsx|npx|uv|go|source) )")
_ARGUMENT = r"(?<!\S)(?:\./)?[\w-][\w.-]{0,200}(?:/[\w.-]{1,200}){0,20}\.\w+(?!\S)"
_OBJECTS = ("process", "console", "import.meta", "self", "this", "os", "res", "response")  # `process.env` is no file
_SHA = re.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}")
_BRANCH_WORDS = ("branch", "rama", "branche", "ветка", "ветке", "分支", "ブランチ", "브랜치")


class Token(NamedTuple):
    kind: str
    start: int  # within the piece
    end: int
    target: str
    stated: str = ""

    def shifted(self, by: int) -> Token:
        return Token(self.kind, self.start + by, self.end + by, self.target, self.stated)


@lru_cache(maxsize=20_000)
def in_code(code: str) -> tuple[Token, ...]:
    """For the content of one pair of backticks."""
    found = path(code) or _symbol(code)
    return (found,) if found else tuple(in_command(code)) if " " in code else ()


def in_command(line: str) -> Iterator[Token]:
    """A script's `stated` is the kind of build file that would hold it."""
    for found in re.finditer(_SCRIPT, line) if _A_RUNNER.search(line) else ():
        runner = found["runner"].split()[0]
        if not re.fullmatch(_BUILT_IN, found["whole"]):
            yield Token("script", *found.span("whole"), found["target"], _RUNNERS.get(runner, runner))
    argument = _INTERPRETER.match(line) and re.search(_ARGUMENT, line.partition(" #")[0])
    if argument and filenames.extension(argument[0]) in filenames.SOURCE:
        yield Token("path", *argument.span(), argument[0].removeprefix("./"))


def ref(before: str, code: str, after: str) -> Token | None:
    """A commit, or a name that the word beside it calls a branch or a tag."""
    if _SHA.fullmatch(code):
        return Token("commit", 0, len(code), code)
    before, after = before.lower().rstrip("`*: \n"), after.lower().lstrip("`* ")
    if before.endswith(_BRANCH_WORDS) or (after.startswith(_BRANCH_WORDS) and not after.startswith("branches")):
        # Code has branches too, and markup has tags, so the name must look like git's.
        kind, shape = "branch", r"\w[\w.+]*(?:[/-][\w.+]+)+|main|master|dev|develop|staging"
    elif before.endswith((" tag", "(tag", "tagged")) or before == "tag":
        kind, shape = "tag", r"(?=.*\d\.\d)\w[\w./+-]*"
    else:
        return None
    if re.search(r"(?i)[/-](?:n{2,}|x{2,}|xyz|foo)\b", code):
        return None  # a pattern for names
    fits = len(code) < 200 and re.fullmatch(shape, code) and filenames.extension(code) not in filenames.KNOWN
    return Token(kind, 0, len(code), code) if fits else None


def path(code: str) -> Token | None:
    """The target keeps a final slash; `stated` is the line range."""
    if "." not in code and "/" not in code and "\\" not in code and "file" not in code:
        return None
    place = re.compile(_PLACE).search(code, max(0, len(code) - 100)) if ":" in code or "#" in code else None
    name = code[: place.start()] if place else code
    if len(name) > 400 or not _PATH.fullmatch(name) or "..." in name.replace("[...", ""):
        return None
    name = name.replace("\\", "/")
    known = filenames.extension(name) in filenames.KNOWN
    is_whole = known or (name.endswith("/") and "." not in name and "/ " not in name)
    if " " in name and not (is_whole and "/" in name.partition(" ")[0] and " -" not in name and name[:2] != "./"):
        return None
    if "/" not in name:
        stem = name.rpartition(".")[0]
        dotfile = name[0] == "." and name[1:2].islower() and (name == ".env" or name[1:] not in filenames.KNOWN)
        bare = name in filenames.BARE_NAMES or stem == "Dockerfile"
        if "(" in name or stem in _OBJECTS or not (dotfile or bare or (known and stem)):
            return None
        # `Status.DB` and `Config.Env` are members.
        if known and stem and not name[len(stem) :].islower() and not name.endswith((".MD", ".R")):
            return None
    elif not name.strip("./~") or (name.endswith(")") and not re.search(_GROUP, name)):
        return None
    return Token("path", 0, len(code), name.removeprefix("./").removeprefix("@/"), (place and place["lines"]) or "")


def _symbol(code: str) -> Token | None:
    """The target is the dotted name; `stated` is "call" where brackets follow."""
    found = re.fullmatch(_OTHER_NAMES[code[0]], code) if code[0] in _OTHER_NAMES else _SYMBOL.fullmatch(code)
    if found is None or len(found["name"]) > 200:
        return None
    name = found["name"].replace("::", ".").replace("#", ".").replace("->", ".")
    last, call = name.rpartition(".")[2], found["whole"].endswith(")")
    if len(last) < 3 or (last.isalnum() and last.islower() and not call):
        return None
    return Token("symbol", *found.span("whole"), name, "call" if call else "")
