"""Pairs of statements that may contradict each other in prose: one forbids what the other, in like words, asks for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.statements.page import Statements
from memory_hygiene.text.words import stem, terms

_OPENS = r"(?i)(?:^|[:;—] |, (?=never|do)| (?:should|must|we|please) )[\s*_]*"
_DEED = r"[\s*_]+(?![a-z]+(?:ed|[^s]s)\b)([^.;:,—(]*)"  # "never used" and "never runs" give no order
_BAN = re.compile(rf"{_OPENS}(?:never|do not|don['’]t|must not|should not|avoid){_DEED}")
_ORDER = re.compile(rf"{_OPENS}(?:always|must(?! not)|make sure to|remember to){_DEED}")
_PLAIN_ORDER = re.compile(r"^[\s*_]*((?:Use|Prefer|Run|Push|Commit|Write|Keep|Add|Ask|Squash|Rebase) [^.;:,—(]*)")
_EMPTY = {"use", "run", "ever", "never", "alway", "prefer", "not", "without", "unle", "explicitl"}
_VAGUE = {"add", "writ", "keep", "mak", "put", "set", "call", "pass", "flag", "drop"}  # without their object
_COMMON = 30  # statements; a word in more than these pairs nothing
_MOST = 2  # pairs for one ban


class Directive(NamedTuple):
    start: int  # of its statement
    is_ban: bool
    words: tuple[str, ...]  # the deed comes first


@per_page
def directives(page: Page) -> list[Directive]:
    statements, found = Statements(page), []
    for each in (each for each in statements if each.block.kind != "code" and statements.tense(each) != "past"):
        for pattern in (_BAN, _ORDER, _PLAIN_ORDER):
            deeds = (re.split(r"(?i)\b(?:instead|rather|not|never)\b", deed)[0] for deed in pattern.findall(each.text))
            stems = ([word for word in dict.fromkeys(map(stem, terms(deed))) if word not in _EMPTY] for deed in deeds)
            found += [Directive(each.start, pattern is _BAN, tuple(words)) for words in stems if words]
    return found


def among(pages: Sequence[Page]) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """Each side is a page's position and a statement's start. One page's own exceptions are no contradiction."""
    every = [(number, each) for number, page in enumerate(pages) for each in directives(page)]
    orders = defaultdict[str, list[tuple[int, Directive]]](list)
    for number, each in every:
        if not each.is_ban:
            orders[each.words[0]].append((number, each))
    for number, ban in ((number, each) for number, each in every if each.is_ban):
        alike = Counter[tuple[int, int]]()
        for other, order in orders.get(ban.words[0], [])[:_COMMON]:
            shared = len({*ban.words} & {*order.words})
            is_alike = shared * 3 >= 2 * min(len(ban.words), len(order.words))
            if other != number and is_alike and (shared > 1 or ban.words[0] not in _VAGUE):
                alike[other, order.start] = shared
        yield from (((number, ban.start), side) for side, _ in alike.most_common(_MOST))
