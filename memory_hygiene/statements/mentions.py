"""A page's mentions of its project. Reading a sentence is slow, so it is done only where an answer turns on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memory_hygiene.core.cache import Cache
    from memory_hygiene.pages.page import Page
    from memory_hygiene.statements.tense.odds import TenseModel
    from memory_hygiene.statements.tense.reader import Reader

_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]|[_.]|^--")


class Mention:
    """Like a `Fact`. Kinds: path, symbol, script, version, commit, branch and tag."""

    __slots__ = ("_all", "end", "kind", "start", "stated", "target")

    def __init__(self, among: Mentions, kind: str, start: int, end: int, target: str, stated: str) -> None:
        self._all, self.kind, self.start, self.end, self.target, self.stated = among, kind, start, end, target, stated

    @property
    def subject(self) -> str:
        return self._all.page.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self._all.page.line_of(self.start)

    @property
    def past(self) -> str:
        """The cue that makes it history; empty for a current claim."""
        return self._all.past(self.start, self.end)

    @property
    def may_be_current(self) -> bool:
        return not self.past or self._all.reader.is_only_reported(self.start, self.end)


def current(mentions: Iterable[Mention]) -> Mention | None:
    """The first that is offered as current."""
    return next((each for each in mentions if not each.past), None)


def arguable(mentions: list[Mention]) -> list[Mention]:
    """Those that are offered as current, or else that a dated report may offer so."""
    return [each for each in mentions if not each.past] or [each for each in mentions if each.may_be_current]


def is_distinct(symbol: Mention) -> bool:
    """False for what may be any word, such as "Router" or "DONE"."""
    return bool(symbol.stated) or is_compound(symbol.target)


def is_compound(name: str) -> bool:
    return bool(_COMPOUND.search(name))


def bare_name(mention: Mention) -> str:
    """A file's without its folder and extension; a symbol's without its owner."""
    if mention.kind == "path":
        return mention.target.rstrip("/").rpartition("/")[2].partition(".")[0]
    return mention.target.rpartition(".")[2]


class Mentions:
    def __init__(self, page: Page, cache: Cache, *, journal: bool) -> None:
        self.page, self._cache, self._journal = page, cache, journal
        self._key = "claims", str(page.path), f"{page.fingerprint} {journal}"
        self._known: dict[str, Any] = cache.memo(*self._key, self._extract)
        self._learned = False

    def __iter__(self) -> Iterator[Mention]:
        return (Mention(self, *row) for row in self._known["tokens"])

    def named(self, bare: str) -> list[Mention]:
        return self._by_name.get(bare, [])

    @cached_property
    def _by_name(self) -> dict[str, list[Mention]]:
        found: dict[str, list[Mention]] = {}
        for each in self:
            if each.kind in ("path", "symbol"):
                found.setdefault(bare_name(each), []).append(each)
        return found

    @cached_property
    def reader(self) -> Reader:
        from memory_hygiene.statements.tense.reader import Reader

        return Reader(self.page, journal=self._journal)

    @cached_property
    def scales(self) -> TenseModel:
        from memory_hygiene.statements.tense.odds import TenseModel

        return TenseModel(self.reader)

    def past(self, start: int, end: int) -> str:
        cues: dict[str, str] = self._known["past"]
        if (span := f"{start} {end}") not in cues:
            reading = self.reader.read(start, end)
            cues[span], self._learned = "" if reading.as_of else reading.past, True
        return cues[span]

    def open_status(self, *, linked_too: bool) -> str:
        """Where the page says "pending" or the like, or an empty string. A linked or numbered item is the web's."""
        if "open" not in self._known:
            from memory_hygiene.statements.extract import open_statuses

            self._known["open"], self._learned = open_statuses(self.reader), True
        said = (words for words, linked in self._known["open"] if linked_too or not linked)
        return next(said, "")

    def keep(self) -> None:
        """Stores what was read, so that a change to the project has no sentence read again."""
        if self._learned:
            self._cache.put(*self._key, self._known)
            self._learned = False

    def _extract(self) -> dict[str, Any]:
        from memory_hygiene.statements.extract import tokens_of

        return {"tokens": [[*token] for token in tokens_of(self.reader.outline)], "past": {}}
