"""Finds the values that source text or a settings file gives to one name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.text import comments, declarations, literals
from memory_hygiene.text.literals import Literal

_TYPE = r"(?:\??: *[\w.&'\[\]<>|?, ]{1,60}?| +\w+)?"
# What follows the name, up to its value.
_GIVES = re.compile(
    rf"""["'\]]?{_TYPE} *(?:\{{ *get;[^}}]*\}} *)?(?:[:?]?=(?![=>~])|=>)\s*|["']?:(?![:/])-? *"""
    r"""|["']?[\])]* *(?:\|\||\?\?|\?:|or )\s*|</key>\s*<\w+>|>(?=[^<\s])"""
)
_AS_ARGUMENT = re.compile(r"""["'],\s*""")
_ASKS_FOR = re.compile(r"""(?i)(?:env\w*|get\w*|define|fetch|default\w*|(?:int|string|bool|duration)\w*)\(\s*["']$""")
_DEFAULT = re.compile(r"\bdefault(?:_value(?:_t)?)? *[=:(] *")
_PIECE = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[(\[{]|[)\]}]|[,;\n]|</""")
_LITERAL = re.compile(rf"""(?<![\w.])({literals.NUMBER}(?![\w])|"[^"\n]*"|'[^'\n]*'|\b[Tt]rue\b|\b[Ff]alse\b)""")
_PLAIN = re.compile(
    rf"""{literals.NUMBER}\w{{0,5}}%?|[\d_.\s*+/()<LfU-]+|"[^"$]*"|'[^']*'|`[^`$]*`|{literals.COLOUR}"""
    r"|(?i:true|false|null|nil|none)"
)
_A_SETTING = re.compile(r"""((?:--)?[A-Za-z_][\w-]*)["']?(?:: *[\w.<>\[\]]+)? *[:=]""")
_CALLED = {"seconds": "s", "secs": "s", "second": "s", "millis": "ms", "milliseconds": "ms", "millisecond": "ms"}
_CALLED |= {"minutes": "min", "minute": "min", "hours": "h", "hour": "h", "days": "d", "day": "d", "weeks": "week"}
_NO_SUM = re.compile(rf"{_PIECE.pattern}| ?\* ?time\.[A-Z]\w+|time\.[A-Z]\w+ ?\*")  # strings, and Go's units
_INSIDE_A_NUMBER = re.compile(r"[\w.].|.[\d.]", re.S)  # the characters before and after
_MOST_LINES = 60
_LONGEST = 200  # characters


class Setting(NamedTuple):
    name: str
    at: int
    text: str  # of the value
    literal: Literal | None  # None where it is computed
    is_plain: bool  # the value is all that is written, not a fallback or a call's argument


def of(path: str, text: str, name: str, *, bare: bool = False) -> list[Setting]:
    """`bare` is for settings files, where a string needs no quotes."""
    found = (_setting(path, text, name, at, bare) for at in declarations.mentions(text, name))
    return [each for each in found if each and not comments.hides(path, text, each.at)]


def names_near(code: str, text: str) -> Iterator[str]:
    """Of the settings on the lines that have the text, in any letter case."""
    lower, at = code.lower() if text[0] == "#" else code, -1
    for _ in range(_MOST_LINES):
        if (at := lower.find(text.lower(), at + 1)) < 0:
            return
        if not _INSIDE_A_NUMBER.fullmatch(f"{code[at - 1 : at]:1}{code[at + len(text) : at + len(text) + 1]:1}"):
            yield from _A_SETTING.findall(code, max(code.rfind("\n", 0, at) + 1, at - _LONGEST), at)[-2:]


def _setting(path: str, code: str, name: str, at: int, bare: bool, depth: int = 0) -> Setting | None:
    end, before = at + len(name), code[max(0, at - 40) : at]
    if "-" in (before[-1:], code[end : end + 1]) or before.endswith("case "):
        return None
    gives = _GIVES.match(code, end) or (_ASKS_FOR.search(before) and _AS_ARGUMENT.match(code, end))
    if name.startswith("--") and before[-1:] in "\"'" and (call := declarations.arguments(code, at - 1)):
        gives = _DEFAULT.search(code, end, call.end)
    if not gives and not re.search(r"(?:#define|\bENV) +$", before):
        return None
    if gives and gives[0] == ">" and not before.endswith("<"):
        return None
    start = gives.end() if gives else end
    text = (
        _expression(comments.removed(path, "=" + code[start : start + _LONGEST])[1:])
        .removesuffix(" as const")
        .removesuffix(" !important")
    )
    if (alias := re.fullmatch(r"var\((--[\w-]+)\)", text)) and depth < 4:
        targets = (
            _setting(path, code, alias[1], each, bare, depth + 1) for each in declarations.mentions(code, alias[1])
        )
        return next((each._replace(name=name, at=at) for each in targets if each), None)
    if _PLAIN.fullmatch(text) or (bare and text and not re.search(r"[$({\[]", text)):
        is_plain = not gives or not re.search(r"\|\||\?|or |,|:-|default", gives[0])
        return Setting(name, at, text, literals.parse(text), is_plain)
    inner = [
        each
        for each in _LITERAL.findall(re.sub(r":-(?=\d)", " ", text))
        if not re.fullmatch(r"\W[A-Z_\d]{3,}[A-Z]\W", each)
    ]
    if default := _DEFAULT.search(text):
        inner = _LITERAL.findall(text, default.end())[:1]
    inner = inner[:1] if re.match(r"(?:Number\.)?parseInt\(.*, *10\)$", text) else inner
    if len(inner) != 1 or re.search(r"[*/+%]| - |<<", _NO_SUM.sub("", text)):
        return Setting(name, at, text, None, False) if text else None
    unit = next(
        filter(None, map(_CALLED.get, re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower()))), ""
    )
    literal = literals.parse(inner[0])
    return Setting(name, at, inner[0], literal._replace(unit=literal.unit or unit), False)


def _expression(code: str) -> str:
    """The one that the code begins with."""
    depth = 0
    for piece in _PIECE.finditer(code):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth < 0 or (not depth and piece[0] in (",", ";", "\n", "</")):
            return " ".join(code[: piece.start()].split())
    return " ".join(code.split())
