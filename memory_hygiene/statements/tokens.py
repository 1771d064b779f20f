"""What one piece of code in a page can name. Several kinds of fact, and checks across pages, ask here."""

import re
from functools import lru_cache
from typing import NamedTuple

from memory_hygiene.core.model import Fact
from memory_hygiene.text import filenames

SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "powershell", "cmd")
_ENDINGS = {"python": "py", "typescript": "ts", "javascript": "js", "rust": "rs", "kotlin": "kt", "ruby": "rb"}
_ENDINGS |= {"csharp": "cs", "golang": "go", "c++": "cpp", "elixir": "ex", **dict.fromkeys(SHELLS, "sh")}
_PLACE = re.compile(r"(?:(?::L?|#L)(?P<lines>\d[\d,:L–-]*)\+?|(?:::?|#)[A-Za-z_][\w.:-]*(?:\(\))?)$")
_PATH = re.compile(r"(?:-(?=\w\w[^/ ]*$))?[\w.@~/\\+\[(][\w.@~/\\+\[\]()$ \u0300-\u036f-]*")
_GROUP = r"/\([\w-]+\)$"  # a folder such as `app/(admin)`, where other brackets would be a call
_OBJECTS = ("process", "console", "import.meta", "self", "this", "os", "res", "response")  # `process.env` is no file
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|[_.]|^--")


class PathName(NamedTuple):
    target: str  # keeps a final slash
    lines: str  # the range after it, as written


@lru_cache(maxsize=20_000)
def path(code: str) -> PathName | None:
    if "." not in code and "/" not in code and "\\" not in code and "file" not in code:
        return None
    place = _PLACE.search(code, max(0, len(code) - 100)) if ":" in code or "#" in code else None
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
    elif not name.strip("./~@") or (name.endswith(")") and not re.search(_GROUP, name)):
        return None
    return PathName(name.removeprefix("./").removeprefix("@/"), (place and place["lines"]) or "")


def ending_of(language: str) -> str:
    """The extension of a file in a fence's language."""
    return _ENDINGS.get(language, language)


def is_compound(name: str) -> bool:
    return bool(_COMPOUND.search(name))


def is_plain_word(fact: Fact) -> bool:
    """True of a symbol that may be anyone's word, such as "Router" or "DONE"."""
    return fact.kind == "symbol" and not (fact.stated or is_compound(fact.target))


def bare_name(fact: Fact) -> str:
    """A file's without its folder and extension; a symbol's without its owner."""
    if fact.kind == "path":
        return fact.target.rstrip("/").rpartition("/")[2].partition(".")[0]
    return fact.target.rpartition(".")[2]
