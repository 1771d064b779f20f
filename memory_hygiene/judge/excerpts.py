"""Picks what is worth sending beside a page: the lines and the neighbours that share its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from memory_hygiene.pages.page import Page
from memory_hygiene.text.words import stem, terms

_INSIDE_A_NAME = re.compile(r"_|\d+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_AROUND = 2
_LINE = 240
_COMMON = 50  # a word that more pages share says nothing about any two of them


def words(text: str) -> set[str]:
    """Stems, with identifiers split so that prose can match code."""
    found = set(terms(_INSIDE_A_NAME.sub(" ", text)))
    return {stem(term) for term in found if len(term) > 2 or not term.isascii()}


def excerpt(text: str, about: set[str], size: int, cited: Iterable[int] = ()) -> str:
    """At most `size` characters: the cited lines, then those with the rarest of the page's words, in their order."""
    if len(text) <= size:
        return text
    lines = [line[:_LINE] for line in text.split("\n")]
    shared = [words(line) & about for line in lines]
    frequency = Counter(word for each in shared for word in each)
    scores = [sum(1 / frequency[word] for word in sorted(each)) for each in shared]
    best = [number - 1 for number in cited] + sorted(range(len(lines)), key=lambda at: -scores[at])
    kept: set[int] = set()
    for middle in best:
        window = set(range(max(0, middle - _AROUND), min(len(lines), middle + _AROUND + 1))) - kept
        size -= sum(len(lines[at]) + 1 for at in window) + 2 * bool(window)
        if size < 0:
            break
        kept |= window
    return "".join(("" if at - 1 in kept or not at else "…\n") + lines[at] + "\n" for at in sorted(kept))


class Neighbours:
    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        self._holders: dict[str, list[int]] = defaultdict(list)
        for position, page in enumerate(pages):
            for word in _topic(page):
                self._holders[word].append(position)

    def nearest(self, page: Page) -> Page | None:
        scores: dict[int, float] = defaultdict(float)
        for word in sorted(_topic(page)):
            if len(holders := self._holders.get(word, [])) <= _COMMON:
                for position in holders:
                    scores[position] += 1 / len(holders)
        others = (position for position in scores if self._pages[position].path != page.path)
        best = max(others, key=scores.__getitem__, default=None)
        return None if best is None else self._pages[best]


def _topic(page: Page) -> set[str]:
    return words(f"{page.path.stem} {page.get('description')} {page.body[:1500]}")
