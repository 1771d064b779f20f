"""Finds where source text declares one name, without parsing it. Checks ask here first, and parse before an alarm."""

import re
from collections.abc import Iterator
from typing import NamedTuple

KEYWORDS = (
    r"def|class|function\*?|func|fn|fun|interface|type|typealias|struct|enum|trait|object|record|protocol|module"
    r"|model|message|const|let|var|val|static|#define|macro_rules!"
)
_BY_KEYWORD = re.compile(rf"(?:^|[\s(])(?:{KEYWORDS}) +(?:mut |\([^()]*\) |<[^()]*> |[\w<>]+\.|[$&*])?$")
_IMPORT = re.compile(r"\s*(?:import|use|from|export (?:type )?\{)\b|\s*type $")
_BY_TYPE = re.compile(
    r"\s*(?!(?:return|await|new|throw|else|yield|case|if|raise|assert|not|and|or|go|defer|echo|do|try)\b)"
    r"(?:[@\w][\w.:<>,\[\]?*&]* +[*&]*)*(?:\w+::|\*)?$"
)
_OPENS_BODY = re.compile(r"\s*(?::[^;{}=]{1,200}|throws [\w., ]+|const|async|override|noexcept|where [^{]+)?\s*\{")
_GENERICS = re.compile(r"(?:<[^()]{0,200}>|\[[^()]{0,200}\])?\s*\(")
_CLOSURE = re.compile(r"(?::[^=\n]{1,200})?\s*=\s*(?:\w+\(\s*(?=[(a]))?(?:async\s*)?(?:function\s*)?(?:<[^()]*>)?\(")
_ARROW = re.compile(r"\s*(?::[^;={]{1,200})?(?:=>|\{)")
_ASSIGNED = re.compile(r"\s*(?::[^=\n]{1,200})?=(?![=>])")
_TOKEN = re.compile(r"""[(\[{]|[)\]}]|=>|->|(?<=\w)<|>|,|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_LONGEST_LIST = 4000  # characters
_MOST_MENTIONS = 200


class Arguments(NamedTuple):
    parts: list[str]
    end: int  # after the closing bracket


def mentions(text: str, name: str) -> Iterator[int]:
    """Where the name stands as a whole word."""
    at = -1
    for _ in range(_MOST_MENTIONS):
        if (at := text.find(name, at + 1)) < 0:
            return
        around = text[max(0, at - 1) : at] + text[at + len(name) : at + len(name) + 1]
        if not any(each.isalnum() or each == "_" for each in around):
            yield at


def has(text: str | None, name: str) -> bool:
    return next(mentions(text or "", name), None) is not None


def find(code: str | None, name: str) -> list[int]:
    """The offsets of the name in its declarations."""
    return [at for at in mentions(code, name) if _declares(code, at, at + len(name))] if code else []


def parameters(code: str, at: int, name: str) -> list[str] | None:
    """Each as it is written, of the function that is declared there."""
    end = at + len(name)
    opening = _GENERICS.match(code, end) or _CLOSURE.match(code, end)
    found = opening and arguments(code, opening.end())
    if not opening or not found or (opening.re is _CLOSURE and not _ARROW.match(code, found.end)):
        return None
    return found.parts


def is_function(code: str, at: int, name: str) -> bool:
    is_type = re.search(r"\b(?:class|struct|interface|type|record|enum) +$", code[max(0, at - 12) : at])
    return not is_type and parameters(code, at, name) is not None


def arguments(text: str, start: int) -> Arguments | None:
    """What stands between the commas of the bracket that opens just before `start`."""
    parts, depth, angles = [], 0, 0
    for token in _TOKEN.finditer(text, start, start + _LONGEST_LIST):
        sign = token[0]
        depth += (sign in "([{") - (sign in ")]}")
        angles = max(0, angles + (sign == "<") - (sign == ">"))
        if depth < 0 or (sign == "," and not depth and not angles):
            parts.append(" ".join(text[start : token.start()].split()))
            start = token.end()
        if depth < 0:
            return Arguments([*filter(None, parts)], start)
    return None


def body(code: str, at: int) -> str:
    """The declaration's line, and those that it indents or closes."""
    start = code.rfind("\n", 0, at) + 1
    margin = len(code[start:at]) - len(code[start:at].lstrip())
    end = re.compile(rf"\n[ \t]{{0,{margin}}}(?!end\b)[^\s)\]}}{{]").search(code, at)
    return code[start : end.start() if end else None]


def _declares(code: str, start: int, end: int) -> bool:
    before = code[max(code.rfind("\n", 0, start) + 1, start - 200) : start]
    if _BY_KEYWORD.search(before):
        return not (_IMPORT.match(before) and code[end : end + 1] in ",\n ;" and not _ASSIGNED.match(code, end))
    if not _BY_TYPE.fullmatch(before):
        return False
    if opening := _GENERICS.match(code, end):
        found = arguments(code, opening.end())
        has_type = before.strip() and not before.endswith("::")  # `module::name(…)` is a call
        return bool(found and (has_type or _OPENS_BODY.match(code, found.end)))
    return bool(_ASSIGNED.match(code, end) and (before.strip() or not before or code[start:end].isupper()))
