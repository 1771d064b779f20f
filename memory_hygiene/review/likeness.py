"""How alike two texts are: the cosine of their terms, with rare terms weighing most (TF-IDF)."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from memory_hygiene.pages.page import Page

Vector = dict[str, float]

_READ = 20_000  # characters of a page; its start says what it is about
_LEAD = 600
_KEYS = 20
_UNSEEN = 10  # pages that are assumed besides, so that in a tiny root a shared term still has weight
_SPACELESS = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_COMMON = frozenset(
    "a about after all also an and any are as at be because been before but by can could did do does each for from "  # noqa: SIM905
    "had has have here how i if in into is it its just md may more must of on one only or our out s should so some t "
    "than that the their them then there these they this those to up us was we were what when where which while who "
    "why will with would you your".split()
)


def terms(text: str) -> list[str]:
    """Words without a plural s; pairs of characters for scripts that have no spaces."""
    text = text.casefold()
    pairs: list[str] = []
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        if runs := re.findall(_SPACELESS, text):
            pairs = [run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))]
            text = re.sub(_SPACELESS, " ", text)
    words = re.findall(r"\w+", text)
    return [word[:-1] if word[-1] == "s" and len(word) > 3 else word for word in words if word not in _COMMON] + pairs


def whole(page: Page) -> str:
    return f"{page.get('description')}\n{page.text[page.body_start : page.body_start + _READ]}"


def lead(page: Page) -> str:
    """The description and the first paragraph, which say what the page teaches."""
    start = re.sub(r"\A(?:\s*#.*)*\s*", "", page.text[page.body_start : page.body_start + 2 * _LEAD])
    return page.get("description") + "\n" + start.partition("\n\n")[0][:_LEAD]


class Weights:
    def __init__(self, pages: int, spread: Mapping[str, int]) -> None:
        """`spread` says in how many pages a term occurs; it may leave out those that occur in one."""
        self.pages, self.spread = pages, spread
        self._rarity = [math.log((pages + _UNSEEN) / max(count, 1)) for count in range(pages + 1)]

    def vector(self, counts: Mapping[str, int]) -> Vector:
        """Of length one."""
        rarity, spread, sqrt = self._rarity, self.spread.get, math.sqrt
        weights = {term: sqrt(count) * rarity[spread(term, 0)] for term, count in counts.items()}
        length = math.hypot(*weights.values()) or 1
        return {term: weight / length for term, weight in weights.items()}

    def of(self, text: str) -> Vector:
        return self.vector(Counter(terms(text)))

    def keys(self, vector: Vector) -> tuple[list[str], list[str]]:
        """The weightiest terms that another page has too, and of all. Texts that are alike share several."""
        ranked = sorted(vector, key=vector.__getitem__, reverse=True)
        return list(islice(filter(self.spread.__contains__, ranked), _KEYS)), ranked[:_KEYS]


def cosine(one: Vector, other: Vector) -> float:
    return math.fsum(one[term] * other[term] for term in one.keys() & other.keys())
