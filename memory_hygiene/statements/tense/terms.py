"""Cuts text into the terms that `weights.tsv` knows. Names, numbers and dates stand for their kind, in capitals."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import chain, pairwise
from math import sqrt

from memory_hygiene.statements.tense import wording

_PIECE = re.compile(r"`+x+`+|\[[xX ]\]|->|#?\w+(?:[-./']\w+)*|[():;,—–→|=+%~?!]|[\u2600-\u27bf\U0001f300-\U0001faff]")
_KIND = re.compile(
    r"(?P<CODE>`.*|x{6,})|(?P<DATE>20\d\d[-/.]\d\d?\b.*|\d\d?[./]\d\d?[./]20\d\d)|(?P<YEAR>20[23]\d)|(?P<PR>#\d.*)"
    r"|(?P<TICKET>[A-Z]{1,8}-?\d.*)|(?P<COMMIT>(?=.*\d)[0-9a-f]{7,40})|(?P<RATIO>\d+/\d+)|(?P<VERSION>v?\d+\.\d.*)"
    r"|(?P<NUMBER>\d.*)|(?P<NAME>.*(?:[a-z][A-Z]|_|\.[a-z]{2}).*)"
)
_ENDINGS = ("ed", "ing", "s")


def split(plain: str) -> list[str]:
    """`plain` is a piece of `Outline.plain`."""
    return [*chain.from_iterable(map(_terms, _PIECE.findall(plain)))]


def shares(terms: list[str], *, pairs: bool = False, least: int = 3) -> dict[str, float]:
    """How much each term and each class of terms counts. The longer the text, the less, from `least` terms on."""
    distinct = dict.fromkeys([*terms, *(map(" ".join, pairwise(terms)) if pairs else ())])
    counted = Counter(chain.from_iterable(map(classes, terms)))
    return dict.fromkeys(distinct, 1 / sqrt(max(len(distinct), least))) | {
        name: sqrt(count / (max(len(terms), least) + 2)) for name, count in counted.items()
    }


@lru_cache(maxsize=50_000)
def classes(term: str) -> tuple[str, ...]:
    """A cue's roles carry what was learned in one language to the others."""
    if term.isupper():
        return (f"<{term}>",)
    inflected = len(term) > 4 and term.isascii() and not term.endswith("ss")
    endings = [f"<-{each}>" for each in _ENDINGS if inflected and term.endswith(each)]
    return (*(f"<{role}>" for role in sorted(wording.roles_of(term)) if term.isalpha()), *endings)


@lru_cache(maxsize=50_000)
def _terms(piece: str) -> tuple[str, ...]:
    if max(piece) > "\u3000" and piece[-1].isalnum():
        # Scripts without spaces are taken two letters at a time.
        runs = re.findall(r"([\u3040-\ud7af]+)|([^\u3040-\ud7af]+)", piece)
        return tuple(
            term
            for wide, other in runs
            for term in ([*map("".join, pairwise(wide))] or [wide] if wide else [other.lower()])
        )
    if not (piece.isalpha() and piece[1:].islower() and piece[:2] != "xx") and (kind := _KIND.fullmatch(piece)):
        return (str(kind.lastgroup),)
    return tuple(re.split("[-/]", piece.lower())) if piece[0].isalpha() else (piece.lower(),)
