"""`duplicate`: two pages that teach the same thing. Each page is compared with a few others, never with all."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Finding, Repair
from memory_hygiene.crosspage import likeness, roles, stated
from memory_hygiene.crosspage.likeness import Vector, Weights, cosine
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip, name_of, opening
from memory_hygiene.text.words import terms

_NO_LESSON = r"(?i)[/\\_-]templates?(?:[/\\][^/\\]+|\.\w+)$|[/\\]readme\.\w+$"
_FEWEST_TERMS = 4
_PER_KEY = 12  # earlier pages remembered for each key term
_CANDIDATES = 3
_HELD = 1200  # pages whose terms stay in memory
_LONG = 600  # characters
_STENCIL = 5  # one body under more descriptions than this is a template
_NEGATIONS = {"not", "never", "no", "don't", "dont", "avoid", "without"}


class Pair(NamedTuple):
    one: Page
    other: Page
    score: float  # 1 for the same body, word for word
    sure: bool = True


def comparable(memory: Memory, page: Page) -> bool:
    blank = re.search(_NO_LESSON, str(page.path))
    return roles.speaks_now(memory, page) and not (memory.layout.loaded_whole or blank or roles.is_hub(page))


def by_design(memory: Memory, pair: Pair) -> bool:
    """Two files that the agent looks for by name overlap, as a brief and a product page do."""
    return pair.score < 1 and memory.layout.archives and not any(map(memory.layout.may_archive, pair[:2]))


class Finder:
    def __init__(self, pages: Sequence[Page], audience: Callable[[Page], str] = lambda _: "") -> None:
        self.pages = pages
        self._audiences = list(map(audience, pages))
        self._counts = lru_cache(_HELD)(lambda at: Counter(terms(likeness.whole(pages[at]))))
        spread = Counter(chain.from_iterable(map(self._counts, range(len(pages)))))
        self.weights = Weights(len(pages), {term: count for term, count in spread.items() if count > 1})
        self._vector = lru_cache(_HELD)(lambda at: self.weights.vector(self._counts(at)))
        self.keys = [tuple(map(" ".join, self.weights.keys(self._counts(at)))) for at in range(len(pages))]

    @classmethod
    def of(cls, memory: Memory) -> Finder:
        return cls([page for page in memory.pages if comparable(memory, page)], partial(roles.audience, memory))

    def groups(self) -> list[list[Page]]:
        """Pages with the same body."""
        bodies: dict[tuple[int, str], list[Page]] = defaultdict(list)
        for page, audience in zip(self.pages, self._audiences, strict=True):
            bodies[hash(_plain(page)), audience].append(page)
        return [
            group
            for first, *rest in bodies.values()
            if len(group := [first, *(page for page in rest if same(first, page))]) > 1
            and len({page.get("description") for page in group}) <= _STENCIL
        ]

    def pairs(self, left_out: set[Path]) -> Iterator[Pair]:
        holders: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_PER_KEY))
        for at, page in enumerate(self.pages):
            if page.path in left_out:
                continue
            keys = [self._audiences[at] + key for key in self.keys[at][0].split()]
            shared = Counter(chain.from_iterable(map(holders.get, keys, repeat(()))))
            for other, count in shared.most_common(_CANDIDATES):
                if count >= 3 and (
                    pair := near(self.pages[other], page, self._vector(other), self._vector(at), self.weights)
                ):
                    yield pair
            for key in keys:
                holders[key].append(at)


def same(one: Page, other: Page) -> bool:
    """Masked secrets look alike, whatever they hide."""
    equal = _plain(one) == _plain(other)
    return equal and not one.secrets and not other.secrets and len(terms(one.body[:500])) >= _FEWEST_TERMS


def near(one: Page, other: Page, ones: Vector, others: Vector, weights: Weights) -> Pair | None:
    """Alike as a whole and in what they open with; sharing a topic gives only the first."""
    whole = cosine(ones, others)
    if whole < 0.33:
        return None
    if min(len(terms(page.body[:500])) for page in (one, other)) < _FEWEST_TERMS:
        return None
    lead = cosine(weights.of(likeness.lead(one)), weights.of(likeness.lead(other)))
    # A long page with no description may merely open with the same commands as another.
    summed_up = all(page.get("description") or len(page.body) < _LONG for page in (one, other))
    sure = (lead >= 0.5 and summed_up) or whole >= 0.8
    if not (sure or min(whole, lead) >= 0.4):
        return None
    if _one_form(one, other):
        # At length, it may as well be a copy in which a detail was since corrected.
        if whole < 0.9 or len(one.body) < _LONG:
            return None
        sure = False
    if _at_odds(one, other):
        return None
    return Pair(one, other, min(whole, 0.99), sure)


def _at_odds(one: Page, other: Page) -> bool:
    """Pages that disagree are a `conflict`; a merge would put both sides on one page."""
    for own, theirs in ((one, other), (other, one)):
        values, targets = {(each.target, each.stated) for each in stated.facts(theirs)}, stated.targets_of(theirs)
        if any(each.target in targets and (each.target, each.stated) not in values for each in stated.facts(own)):
            return True
    return False


def _plain(page: Page) -> str:
    return " ".join(page.body.split())


def _one_form(one: Page, other: Page) -> bool:
    """The same wording with another name or number filled in, or turned into its opposite, teaches something else."""
    from rapidfuzz.distance import Levenshtein

    ones, others = _words(one), _words(other)
    names = [set(re.split(r"[\W_]+", page.path.stem.lower())) for page in (one, other)]
    folded = [[word.lower().strip("`") for word in words] for words in (ones, others)]
    if Levenshtein.normalized_similarity(*folded) < 0.6:
        return False
    known = [set(words) for words in folded]
    for step in Levenshtein.opcodes(*folded):
        before, after = ones[step.src_start : step.src_end], others[step.dest_start : step.dest_end]
        if step.tag == "equal" or max(len(before), len(after)) > 4:
            continue
        if _NEGATIONS.isdisjoint(map(str.lower, before)) != _NEGATIONS.isdisjoint(map(str.lower, after)):
            return True
        if _fills_in(before, names[0], known[1]) and _fills_in(after, names[1], known[0]):
            return True
    return "•" in "".join(ones)


def _words(page: Page) -> list[str]:
    """Without dates and links, and with capitals only where they mark a name."""
    text = re.sub(r"\b20\d\d-\d\d-\d\d\S*|\[\[[^\]\n]{0,200}", "", page.text[page.body_start : page.body_start + 4000])
    text = re.sub(r"(?m)(?:^[ #>*-]{0,9}|[.!?:] )[A-Z](?=[a-z ])", lambda opening: opening[0].lower(), text)
    return re.findall(r"`[^`\n]{1,200}`|[\w•]++(?:['./-][\w•]++)*", text)


def _fills_in(words: list[str], name: set[str], elsewhere: set[str]) -> bool:
    own = (word for word in words if word.lower().strip("`") not in elsewhere)
    return any(word.lower() in name or re.search(r"[`\d_./A-Z]", word) for word in own)


def finding(memory: Memory, extra: Page, kept: Page, pair: Pair, repair: Repair | None = None) -> Finding:
    name = name_of(kept.path, memory.root)
    quotes = [f"{page.path.name}: {clip(page.get('description') or opening(page), 140)}" for page in (extra, kept)]
    exact = pair.score == 1
    return Finding(
        "duplicate",
        "warning" if pair.sure else "note",
        extra.path,
        None,
        name,
        f"it repeats {name} word for word"
        if exact
        else f"it {'teaches' if pair.sure else 'may teach'} the same as {name}",
        f"{extra.path.name} and {name} have the same body" if exact else "\n".join(quotes),
        f"Keep {name}, and move into it what only this page says.",
        repair=repair,
    )
