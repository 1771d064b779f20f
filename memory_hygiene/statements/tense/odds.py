"""The log-odds that a mention is offered as current: a sum of the weights in `weights.tsv`."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from memory_hygiene.statements.tense import signs
from memory_hygiene.statements.tense.features import Features, Zones

if TYPE_CHECKING:
    from memory_hygiene.statements.tense.reader import Reader

WEIGHTS = os.path.join(os.path.dirname(__file__), "weights.tsv")
PRIOR = "prior", "any mention"

_PLACES = {
    "its sentence": ("before", "after", "first", "left", "right", "sentence", "opening", "context", "form"),
    "its lead-in": ("lead",),
    "its heading": ("heading", "headings"),
    "its section": ("preamble", "near"),
    "the page's name": ("name", "folder", "title"),
    "the page": ("description", "top", "page", "type"),
}
_CALLED = {zone: f"the wording of {place}" for place, zones in _PLACES.items() for zone in zones}
_MOST_REASONS = 3
_SHORT = 400  # characters


class Odds(NamedTuple):
    current: float
    against: str  # what speaks most for history


class TenseModel:
    """Build one per page."""

    def __init__(self, reader: Reader) -> None:
        self._outline, self._features = reader.outline, Features(reader)
        self._is_short, self._journal = len(reader.page.body) < _SHORT, reader.journal

    def weigh(self, start: int, end: int) -> Odds:
        block = self._outline.block_at(start)
        own = self._features.signs.of_mention(block, start, end) if block else []
        shown = (*self._features.signs.of_page, *own)
        if decisive := [sign for sign in shown if sign in signs.DECISIVE]:
            return Odds(-math.inf, ", ".join(decisive))
        if self._journal and (self._is_short or signs.FINISHED in shown):
            return Odds(-math.inf, self._journal)
        # In a line or two, one "fixed" or "removed" would outweigh all else. There the cues alone decide.
        if self._is_short and all(sign in signs.ORDINARY for sign in shown):
            return Odds(math.inf, "")
        parts = self._of_page | _parts(self._features.of_mention(block, start, end) if block else {})
        worst = sorted((weight, reason) for reason, weight in parts.items() if weight < 0)[:_MOST_REASONS]
        zone, term = PRIOR
        return Odds(_weights()[zone][term] + sum(parts.values()), ", ".join(reason for _, reason in worst))

    @cached_property
    def _of_page(self) -> dict[str, float]:
        return _parts(self._features.of_page)


def _parts(zones: Zones) -> dict[str, float]:
    """What each sign, and the wording of each place, adds to the sum."""
    parts: dict[str, float] = defaultdict(float)
    for zone, shares in zones.items():
        weights = _weights().get(zone, {})
        for term in filter(weights.__contains__, shares):
            parts[_CALLED.get(zone, term)] += weights[term] * shares[term]
    return parts


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = {}
    with open(WEIGHTS, encoding="utf-8") as file:
        for line in file:
            zone, term, weight = line.split("\t")
            weights.setdefault(zone, {})[term] = float(weight)
    return weights
