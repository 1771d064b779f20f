"""Cuts text into words and gives each its roles from `cues.py`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from memory_hygiene.statements.tense.cues import CUES, UNSPACED

_WIDE = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_NONE = frozenset[str]()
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


class Phrase(NamedTuple):
    words: list[Word]
    starts: list[int]
    ends: list[int]
    roles: frozenset[str]  # of all its words


def split(plain: str, start: int, end: int) -> Phrase:
    """`plain` is `Outline.plain`. Emphasis, quotes and full stops are left out."""
    text = plain[start:end]
    parts = _pattern(not text.isascii() and max(text) > "\u3000").split(text)
    words, edges = [*map(_known, parts[1::2])], [*accumulate(map(len, parts), initial=start)]
    return Phrase(words, edges[1:-1:2], edges[2::2], frozenset().union(*{word.roles for word in words}))


def first(words: Iterable[Word], *roles: str) -> str:
    """The first word that has one of the roles, or an empty string."""
    return next((word.text for word in words if not word.roles.isdisjoint(roles)), "")


def roles_of(word: str) -> frozenset[str]:
    return _known(word).roles


@cache
def spellings(role: str) -> tuple[str, ...]:
    """How each cue of a role begins, for a quick search before any text is split."""
    return tuple(phrase.rstrip("*") for phrase, roles in _roles().items() if role in roles)


@lru_cache(maxsize=50_000)
def _known(written: str) -> Word:
    if written[0] == "`":
        return Word("", frozenset({"code"}))
    text = written.lower() if written.isalnum() else " ".join(written.lower().replace("’", "'").split())
    text = unicodedata.normalize("NFC", text).removeprefix("now-").removeprefix("since-")
    if text[:3] not in _openings():
        return Word(text, _NONE)
    forms = _roles().keys() & (text, f"{text}*", f"{text[:-1]}*", f"{text[:-2]}*", f"{text[:-3]}*")
    return Word(text, frozenset().union(*map(_roles().__getitem__, forms)))


@cache
def _openings() -> set[str]:
    return {phrase[:3] for phrase in _roles()}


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
def _pattern(wide: bool) -> re.Pattern[str]:
    """The pattern for scripts without spaces is slow to compile, so only text that has them pays for it."""
    inside = {phrase.strip() for language in UNSPACED for cues in CUES[language].values() for phrase in cues.split(",")}
    tails: dict[str, list[str]] = {}
    for phrase in sorted(_roles().keys() - inside, key=len, reverse=True):
        if " " in phrase:
            tails.setdefault(phrase[0], []).append(phrase[1:].replace(" ", r"\s"))
    # Grouped by first letter, which spares the engine most of the alternatives.
    phrases = "|".join(f"[{letter}{letter.upper()}](?i:{'|'.join(rest)})" for letter, rest in tails.items())
    marks = " ".join(_MARKS.values()).split()
    signs = f"{'|'.join(mark for mark in marks if len(mark) > 1)}|[{re.escape(''.join(marks).replace('>', ''))}]"
    letter = rf"[^\W_{_WIDE}]" if wide else r"[^\W_]"
    word = rf"{letter}++(?:[-'’._\u0300-\u036f]{letter}++)*+[\u0300-\u036f]?"
    unspaced = "|".join(["", *sorted(inside, key=lambda phrase: (-len(phrase), phrase)), f"[{_WIDE}]"]) if wide else ""
    return re.compile(rf"((?![ *])(?:`+x+`+|(?:{phrases})\b|{word}|{signs}{unspaced}))")
