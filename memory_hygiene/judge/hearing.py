"""Puts pages before the judge in bounded batches, remembers its answers, and accounts for what was left out."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_hygiene.judge import opinions
from memory_hygiene.judge.client import Client, NoAnswer, Stopped
from memory_hygiene.judge.excerpts import Neighbours, excerpt, words
from memory_hygiene.judge.opinions import FIELDS, Document, Kind, Opinion
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.reports.summary import plural

BATCH_CHARS = 16_000
SOURCE_CHARS = 6_000
_PAGE_CHARS = 8_000
_PARTS = 4
_BATCH_PAGES = 4
_NAMED = 10
_FAILURES = 3
_UNREAD = f"only their first {_PARTS * _PAGE_CHARS:,} characters are read"

Sources = Callable[[Memory, Page], list[Document]]


@dataclass
class _Case:
    """A page, or one part of a long page."""

    memory: Memory
    page: Page
    document: Document
    slot: str
    context: Sequence[Document] = ()


class Hearing:
    def __init__(self, client: Client, task: str, kinds: Mapping[str, Kind], sources: Sources) -> None:
        self.client, self._kinds, self._sources = client, kinds, sources
        self._shelf, self._orders = f"judge-1 {task}", opinions.orders(kinds)
        self._neighbours: dict[Path, Neighbours] = {}
        self._stopped, self._failures = "", 0
        self.opinions: list[Opinion] = []
        self.left_out: dict[Path, str] = {}  # each with the cause
        self.discarded = 0

    def hear(self, pages: Iterable[tuple[Memory, Page]]) -> None:
        """Pages come in order of need. Remembered answers cost nothing, so each run gets further than the last."""
        batch: list[_Case] = []
        for case in (case for memory, page in pages for case in self._cases(memory, page)):
            if self._recall(case):
                continue
            if not self._stopped:
                case.context = self._context(case)
                if batch and not _fits([*batch, case]):
                    self._ask(batch)
                    batch = []
            batch.append(case)
        if batch:
            self._ask(batch)

    def skipped(self, name: Callable[[Path], str], everything: bool) -> list[str]:
        by_cause = defaultdict(list)
        for path, why in self.left_out.items():
            by_cause[why].append(path)
        lines = []
        for why, paths in by_cause.items():
            shown = paths if everything else paths[:_NAMED]
            more = f" and {len(paths) - len(shown)} more (--verbose lists all)" if len(shown) < len(paths) else ""
            lines.append(
                f"The judge left out {plural(len(paths), 'page')}, as {why}: {', '.join(map(name, shown))}{more}"
            )
        return lines

    def _cases(self, memory: Memory, page: Page) -> Iterator[_Case]:
        start = 0
        for part in range(_PARTS):
            end = start + _PAGE_CHARS
            if end < len(page.text):
                end = page.text.rfind("\n", start + _PAGE_CHARS // 2, end) + 1 or end
            yield _Case(memory, page, _document(memory, page, page.text[start:end]), f"{part} {page.path}")
            if (start := end) >= len(page.text):
                return
        self.left_out[page.path] = _UNREAD

    def _context(self, case: _Case) -> list[Document]:
        memory, found = case.memory, self._sources(case.memory, case.page)
        if memory.root.path not in self._neighbours:
            current = [page for page in memory.pages if not page.problem and not memory.layout.is_journal(page)]
            self._neighbours[memory.root.path] = Neighbours(current)
        if nearest := self._neighbours[memory.root.path].nearest(case.page):
            shown = excerpt(nearest.text, words(case.document.shown), BATCH_CHARS - SOURCE_CHARS - _PAGE_CHARS)
            return [*found, _document(memory, nearest, shown)]
        return found

    def _recall(self, case: _Case) -> bool:
        stored = case.memory.cache.get(self._shelf, case.slot, self._fingerprint(case), lasting=True)
        if stored is None:
            return False
        sources = self._sources(case.memory, case.page)
        if stored["sources"] != _digest([(each.name, each.shown) for each in sources]):
            return False
        others = {each.name: each for each in sources}
        for said in stored["opinions"]:
            # The other page may have changed since, so the quotations are looked up again.
            page = case.memory.by_path.get(Path(said["other"]))
            other = _document(case.memory, page, "") if page else others.get(said["other"])
            if opinion := opinions.checked(said, self._kinds, case.document, other):
                self.opinions.append(opinion)
        return True

    def _ask(self, batch: list[_Case]) -> None:
        why = self._stopped
        try:
            if not why:
                self._settle(batch)
                self._failures = 0
                return
        except Stopped as error:
            why = self._stopped = str(error)
        except NoAnswer as error:
            why, self._failures = str(error), self._failures + 1
            if self._failures == _FAILURES:
                self._stopped = f"it gave no usable answer {_FAILURES} times in a row"
        self.left_out |= {case.page.path: why for case in batch}

    def _settle(self, batch: list[_Case]) -> None:
        judged = {f"P{number}": case.document for number, case in enumerate(batch, 1)}
        context = {f"D{number}": document for number, document in enumerate(_beside(batch), 1)}
        shape = opinions.schema([*self._kinds], [*judged], [*context])
        answers = _well_formed(self.client.ask(self._orders, opinions.question(judged, context), shape))
        kept = 0
        for key, case in zip(judged, batch, strict=True):
            # A page is held only against its own sources, which its remembered answer depends on.
            own = {each.name for each in case.context}
            others = judged | {name: each for name, each in context.items() if each.page or each.name in own}
            about = (said for said in answers if said["page"] == key)
            found = [opinions.checked(said, self._kinds, case.document, others.get(said["other"])) for said in about]
            real = [opinion for opinion in found if opinion]
            self.opinions += real
            kept += len(real)
            stored = {
                "sources": _digest([(each.name, each.shown) for each in case.context if not each.page]),
                "opinions": [{name: str(getattr(opinion, name)) for name in FIELDS} for opinion in real],
            }
            case.memory.cache.put(self._shelf, case.slot, self._fingerprint(case), stored, lasting=True)
        self.discarded += len(answers) - kept
        batch[0].memory.cache.flush()  # an answer was paid for, so it must survive an interruption

    def _fingerprint(self, case: _Case) -> str:
        return _digest([self.client.endpoint.name, self.client.settings.judge_model, self._orders, case.document.shown])


def _document(memory: Memory, page: Page, shown: str) -> Document:
    folder = memory.root.folder
    name = page.path.relative_to(folder).as_posix() if page.path.is_relative_to(folder) else page.path.name
    return Document(name, page.text, shown, page.path)


def _beside(batch: list[_Case]) -> list[Document]:
    judged = {case.page.path for case in batch}
    return list(dict.fromkeys(each for case in batch for each in case.context if each.page not in judged))


def _fits(batch: list[_Case]) -> bool:
    """Two roots never share a batch: their pages are not about the same thing."""
    size = sum(len(each.shown) for each in (*(case.document for case in batch), *_beside(batch)))
    return len(batch) <= _BATCH_PAGES and size <= BATCH_CHARS and batch[0].memory is batch[-1].memory


def _well_formed(answer: Any) -> list[dict[str, str]]:
    listed = answer.get("opinions") if isinstance(answer, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise NoAnswer("its answer was not the JSON that was asked for")
    return [{name: str(each.get(name) or "") for name in FIELDS} for each in listed[: _BATCH_PAGES * _NAMED]]


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()
