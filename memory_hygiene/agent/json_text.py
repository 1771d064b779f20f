"""Adds to and removes from valid JSON as text, so that the rest of a hand-kept file stays as it was written."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Route = Sequence[str | int]  # keys and positions, from the top
_BETWEEN = re.compile(r"[\s,:]*")


class _JsonMember(NamedTuple):
    key: str | int
    start: int
    value: int
    end: int


def inserted(text: str, route: Route, key: str | None, value: Any) -> str:
    """With one more member at the end of that object, or with no key, of that array."""
    opening, members, closing = _container(text, route)
    unit = found[0] if (found := re.search(r'(?m)^[ \t]+(?=")', text)) else "  "
    margin = "\n" + unit * (len(route) + 1)
    label = "" if key is None else f"{json.dumps(key)}: "
    member = margin + label + json.dumps(value, indent=unit).replace("\n", margin)
    if members:
        return f"{text[: members[-1].end]},{member}{text[members[-1].end :]}"
    return f"{text[: opening + 1]}{member}\n{unit * len(route)}{text[closing:]}"


def removed(text: str, route: Route) -> str:
    opening, members, closing = _container(text, route[:-1])
    at = max(number for number, member in enumerate(members) if member.key == route[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    start, end = (members[at - 1].end, members[at].end) if at else (members[0].start, members[1].start)
    return text[:start] + text[end:]


def _container(text: str, route: Route) -> tuple[int, list[_JsonMember], int]:
    opening = _skip(text, 0)
    for step in route:
        opening = {member.key: member.value for member in _members(text, opening)}[step]
    members = _members(text, opening)
    return opening, members, _skip(text, members[-1].end if members else opening + 1)


def _members(text: str, opening: int) -> list[_JsonMember]:
    read, members, at = json.JSONDecoder().raw_decode, list[_JsonMember](), _skip(text, opening + 1)
    while text[at] not in "]}":
        key, after = read(text, at) if text[opening] == "{" else (len(members), at)
        value = _skip(text, after)
        members.append(_JsonMember(key, at, value, read(text, value)[1]))
        at = _skip(text, members[-1].end)
    return members


def _skip(text: str, at: int) -> int:
    return found.end() if (found := _BETWEEN.match(text, at)) else at
