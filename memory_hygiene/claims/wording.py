"""Cuts text into words and gives each its roles from `cues.py`."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from memory_hygiene.claims.cues import CUES, UNSPACED

_WIDE = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = {
    "and": "/ + & ·",
    "comma": ", ，",
    "label": ": ： — – - -- |",
    "stop": "; ； =",
    "arrow": "→ -> => ⇒ ⟶ ➜",
    "(": "( （",
    ")": ") ）",
}


class Word(NamedTuple):
    text: str
    roles: frozenset[str]  # those of `cues.py` and `_MARKS`; "code" for inline code; empty for an unknown word
    start: int
    end: int


def split(plain: str, start: int = 0, end: int | None = None) -> list[Word]:
    """`plain` is `Outline.plain`. Emphasis, quotes and full stops are left out."""
    return [
        Word(*_known(found[0]), *found.span())
        for found in _pattern().finditer(plain, start, len(plain) if end is None else end)
    ]


def first(words: list[Word], *roles: str) -> str:
    """The first word that has one of the roles, or an empty string."""
    return next((word.text for word in words if not word.roles.isdisjoint(roles)), "")


@lru_cache(maxsize=50_000)
def _known(written: str) -> tuple[str, frozenset[str]]:
    if written[0] == "`":
        return "", frozenset({"code"})
    text = unicodedata.normalize("NFC", " ".join(written.lower().split())).replace("’", "'")
    text = text.removeprefix("now-").removeprefix("since-")
    stems = (f"{text[: len(text) - cut]}*" for cut in range(4))
    return text, frozenset(role for form in (text, *stems) for role in _roles().get(form, ()))


@cache
def _roles() -> dict[str, set[str]]:
    roles: dict[str, set[str]] = {}
    for cues in CUES.values():
        for role, phrases in cues.items():
            for phrase in phrases.split(","):
                roles.setdefault(phrase.strip(), set()).add(role)
    for role, marks in _MARKS.items():
        for mark in marks.split():
            roles.setdefault(mark, set()).add(role)
    return roles


@cache
def _pattern() -> re.Pattern[str]:
    inside = {phrase.strip() for language in UNSPACED for cues in CUES[language].values() for phrase in cues.split(",")}
    tails: dict[str, list[str]] = {}
    for phrase in sorted(_roles().keys() - inside, key=len, reverse=True):
        if " " in phrase:
            tails.setdefault(phrase[0], []).append(phrase[1:].replace(" ", r"\s"))
    # Grouped by first letter, which spares the engine most of the alternatives.
    phrases = "|".join(f"[{letter}{letter.upper()}](?i:{'|'.join(rest)})" for letter, rest in tails.items())
    unspaced = "|".join(sorted(inside, key=lambda phrase: (-len(phrase), phrase)))
    marks = "|".join(re.escape(mark) for mark in sorted(" ".join(_MARKS.values()).split(), key=len, reverse=True))
    letter = rf"[^\W_{_WIDE}]"
    word = rf"{letter}+(?:[-'’._\u0300-\u036f]{letter}+)*[\u0300-\u036f]?"
    return re.compile(rf"`+x+`+|(?:{phrases})\b|{word}|{marks}|{unspaced}|[{_WIDE}]")
