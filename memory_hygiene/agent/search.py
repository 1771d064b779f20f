"""Finds pages by their words."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from memory_hygiene.pages.page import Page
from memory_hygiene.text.words import stem, terms

_HEAD_WEIGHT = 3
_RUNNER_UP = 0.5  # of the best score


def words(text: str) -> list[str]:
    """Stems, in order. Each part of `a_name` counts as a word."""
    return list(map(_stem, terms(unicodedata.normalize("NFKC", text).replace("_", " "))))


def ranked(pages: Sequence[Page], query: str) -> list[Page]:
    """Best first, by BM25 with the name and description counting most. Pages far behind the best are left out."""
    wanted = set(words(query))
    counts = [_counts(page, wanted) for page in pages]
    holding = Counter(term for each in counts for term in each)
    usual = sum(len(page.text) for page in pages) / max(len(pages), 1)

    def score(page: Page, found: Counter[str]) -> float:
        damping = 1.2 * (0.5 + 0.5 * len(page.text) / max(usual, 1))
        return sum(math.log(1 + len(pages) / holding[term]) * n / (n + damping) for term, n in found.items())

    scored = [(score(page, found), page) for page, found in zip(pages, counts, strict=True) if found]
    scored.sort(key=lambda pair: -pair[0])
    return [page for points, page in scored if points >= _RUNNER_UP * scored[0][0]]


def excerpt(text: str, query: str, room: int) -> str:
    """The text if it fits; else the lines that match best, with their neighbours, in order."""
    if len(text) <= room:
        return text
    wanted, lines = set(words(query)), [line[: room // 2] for line in text.split("\n")]
    hits = [len(wanted.intersection(words(line))) for line in lines]
    kept = set()
    for number in sorted(range(len(lines)), key=lambda at: (-hits[at], -sum(hits[max(0, at - 2) : at + 3]))):
        if (room := room - len(lines[number]) - 3) < 0:
            break
        kept.add(number)
    return "\n".join(lines[at] if at in kept else "…" for at in range(len(lines)) if at in kept or at - 1 in kept)


def _counts(page: Page, wanted: set[str]) -> Counter[str]:
    head = f"{page.path.stem} {page.get('name')} {page.get('description')}\n"
    lines = unicodedata.normalize("NFKC", head * _HEAD_WEIGHT + page.body).casefold().split("\n")
    # Splitting into words is the slow part, so only lines that may hold a term are split.
    likely = "\n".join(line for line in lines if any(map(line.__contains__, wanted)))
    return Counter(word for word in words(likely) if word in wanted)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Always a prefix of the word. A term has lost its final s already, and "deployed" has two endings."""
    return stem(stem(re.sub(r"(?<=[a-z]{3})(?:ied?|ment)$", "", word)))
