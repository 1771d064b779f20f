"""Types and their members, read off the lines of a fence or a schema, which need not be whole or valid."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_OPENING = re.compile(
    r"(?m)^([ \t]*)(?:[a-z]+ )*?(?:class|interface|type|struct|enum|model|message|record) ([A-Z]\w+)[^\n]*?[{(:][ \t]*$"
)
_MEMBER = re.compile(
    r"[ \t]*(?:@\w+(?:\([^()]*\))? )*(?:(?:pub(?:\(\w+\))?|public|private|protected|readonly|static|final|override|val"
    r"|var|let|case|const|async|def|fun|func|fn|optional|repeated|required) )*"
    r"(?:[\w.]+(?:<.*>)?(?:\[\])?\?? (?=\$?\w+ ?(?:[;={(]|,?$)))?\$?([A-Za-z_]\w*)"
)


class Shape(NamedTuple):
    name: str
    at: int
    members: list[tuple[int, str]]  # each with its offset
    text: str


def read(text: str, start: int, end: int, ending: str) -> Iterator[Shape]:
    """`ending` is the extension of the language's files."""
    for opening in _OPENING.finditer(text, start, end):
        members, margin, last = [], None, opening.end()
        for line in re.compile(r"\n([ \t]*)(\S.*)").finditer(text, opening.end(), end):
            if len(line[1]) <= len(opening[1]):
                break
            margin, last = margin or line[1], line.end()
            if line[1] == margin and (found := _MEMBER.match(text, line.start(1), line.end())):
                first = re.compile(r"[ \t]*(\w+) \w").match(text, line.start(1)) if ending in ("go", "prisma") else None
                members.append(((first or found).start(1), (first or found)[1]))
        yield Shape(opening[2], opening.start(2), members, text[opening.start() : last])


def type_of(field: str, text: str) -> str:
    """As in `name: Type`; empty where it is not written so, or goes on over several lines."""
    pattern = rf"(?m)^[ \t]*(?:[a-z()]+ )*{re.escape(field)}[?!]?: ([^=;\n]+?)(?: =.*|[,;]?) *$"
    found = re.search(pattern, text)
    return found[1] if found and found[1][-1] not in "{([<|" else ""
