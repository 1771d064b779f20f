"""How alike two texts are: the cosine of their terms, with rare terms weighing most (TF-IDF)."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice, repeat
from operator import mul

from memory_hygiene.pages.page import Page
from memory_hygiene.text.words import terms

Vector = dict[str, float]

_READ = 20_000  # characters of a page; its start says what it is about
_LEAD = 600
_KEYS = 20
_UNSEEN = 10  # pages that are assumed besides, so that in a tiny root a shared term still has weight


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
        weights = self._weights(counts)
        return dict(zip(counts, map(mul, weights, repeat(1 / (math.hypot(*weights) or 1))), strict=True))

    def of(self, text: str) -> Vector:
        return self.vector(Counter(terms(text)))

    def keys(self, counts: Mapping[str, int]) -> tuple[list[str], list[str]]:
        """The weightiest terms that another page has too, and of all. Texts that are alike share several."""
        terms, weights = list(counts), self._weights(counts)
        order = sorted(range(len(terms)), key=weights.__getitem__, reverse=True)
        shared = filter(self.spread.__contains__, map(terms.__getitem__, order))
        return list(islice(shared, _KEYS)), [terms[at] for at in order[:_KEYS]]

    def _weights(self, counts: Mapping[str, int]) -> list[float]:
        # With `map`, the loops over every term of every page run in C.
        rarities = map(self._rarity.__getitem__, map(self.spread.get, counts, repeat(0)))
        return list(map(mul, map(math.sqrt, counts.values()), rarities))


def cosine(one: Vector, other: Vector) -> float:
    return math.fsum(map(mul, one.values(), map(other.get, one, repeat(0.0))))
