"""Puts the pages of a compaction before the judge in bounded batches, and remembers its answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memory_hygiene.core.settings import Settings
from memory_hygiene.judge import opinions, providers
from memory_hygiene.judge.client import NoAnswer, Stopped
from memory_hygiene.judge.excerpts import Neighbours, excerpt, words
from memory_hygiene.judge.opinions import FIELDS, Document, Opinion
from memory_hygiene.judge.topics import digest
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.reports.summary import plural

BATCH_CHARS = 16_000
SOURCE_CHARS = 6_000
_PAGE_CHARS = 8_000
_PARTS = 4
_BATCH_PAGES = 4
_MOST_OPINIONS = 40  # in one answer
_NAMED = 10
_FAILURES = 3
_CACHED = "judge-1 classes"

Sources = Callable[[Memory, Page], list[Document]]


@dataclass
class _Part:
    """A page, or one part of a long page."""

    memory: Memory
    page: Page
    document: Document
    slot: str
    context: Sequence[Document] = ()


class Classifier:
    def __init__(self, settings: Settings, kinds: Mapping[str, str], sources: Sources) -> None:
        """Raises HygieneError when nothing may be sent."""
        self.client, self._kinds, self._sources = providers.of(settings), kinds, sources
        self._instructions = opinions.instructions(kinds)
        self._neighbours: dict[Path, Neighbours] = {}
        self._stopped, self._failures = "", 0
        self.opinions: list[Opinion] = []
        self.left_out: dict[Path, str] = {}  # each with the cause

    def read(self, pages: Iterable[tuple[Memory, Page]]) -> None:
        """Pages come in order of need. Remembered answers cost nothing, so each run gets further than the last."""
        batch: list[_Part] = []
        for part in (part for memory, page in pages for part in self._parts(memory, page)):
            if self._recall(part):
                continue
            if not self._stopped:
                part.context = self._context(part)
                if batch and not _fits([*batch, part]):
                    self._ask(batch)
                    batch = []
            batch.append(part)
        if batch:
            self._ask(batch)

    def skipped(self, name: Callable[[Path], str]) -> list[str]:
        by_cause = defaultdict(list)
        for path, why in self.left_out.items():
            by_cause[why].append(path)
        lines = []
        for why, paths in by_cause.items():
            shown = paths if self.client.settings.verbose else paths[:_NAMED]
            more = f" and {len(paths) - len(shown)} more (--verbose lists all)" if len(shown) < len(paths) else ""
            named = ", ".join(map(name, shown))
            lines.append(f"The judge left out {plural(len(paths), 'page')}, as {why}: {named}{more}")
        return lines

    def _parts(self, memory: Memory, page: Page) -> Iterator[_Part]:
        start = 0
        for number in range(_PARTS):
            end = start + _PAGE_CHARS
            if end < len(page.text):
                end = page.text.rfind("\n", start + _PAGE_CHARS // 2, end) + 1 or end
            yield _Part(memory, page, _document(memory, page, page.text[start:end]), f"{number} {page.path}")
            if (start := end) >= len(page.text):
                return
        self.left_out[page.path] = f"only their first {_PARTS * _PAGE_CHARS:,} characters are read"

    def _context(self, part: _Part) -> list[Document]:
        memory, found = part.memory, self._sources(part.memory, part.page)
        if memory.root.path not in self._neighbours:
            current = [page for page in memory.pages if not page.problem and not memory.layout.is_journal(page)]
            self._neighbours[memory.root.path] = Neighbours(current)
        if nearest := self._neighbours[memory.root.path].nearest(part.page):
            shown = excerpt(nearest.text, words(part.document.shown), BATCH_CHARS - SOURCE_CHARS - _PAGE_CHARS)
            return [*found, _document(memory, nearest, shown)]
        return found

    def _recall(self, part: _Part) -> bool:
        stored = part.memory.cache.get(_CACHED, part.slot, self._fingerprint(part), lasting=True)
        if stored is None:
            return False
        sources = self._sources(part.memory, part.page)
        if stored["sources"] != digest([(each.name, each.shown) for each in sources]):
            return False
        others = {each.name: each for each in sources}
        for said in stored["opinions"]:
            # The other page may have changed since, so the quotations are looked up again.
            page = part.memory.by_path.get(Path(said["other"]))
            other = _document(part.memory, page, "") if page else others.get(said["other"])
            if opinion := opinions.checked(said, self._kinds, part.document, other):
                self.opinions.append(opinion)
        return True

    def _ask(self, batch: list[_Part]) -> None:
        try:
            if self._stopped:
                raise Stopped(self._stopped)
            self._settle(batch)
            self._failures = 0
        except (Stopped, NoAnswer) as error:
            self.left_out |= {part.page.path: str(error) for part in batch}
            self._failures += 1
            if isinstance(error, Stopped):
                self._stopped = str(error)
            elif self._failures == _FAILURES:
                self._stopped = f"it gave no usable answer {_FAILURES} times in a row"

    def _settle(self, batch: list[_Part]) -> None:
        judged = {f"P{number}": part.document for number, part in enumerate(batch, 1)}
        context = {f"D{number}": document for number, document in enumerate(_context_of(batch), 1)}
        shape = opinions.schema([*self._kinds], [*judged], [*context])
        answers = _well_formed(self.client.ask(self._instructions, opinions.message(judged, context), shape))
        for key, part in zip(judged, batch, strict=True):
            # A page is held only against its own sources, which its remembered answer depends on.
            own = {each.name for each in part.context}
            others = judged | {name: each for name, each in context.items() if each.page or each.name in own}
            about = (said for said in answers if said["page"] == key)
            found = [opinions.checked(said, self._kinds, part.document, others.get(said["other"])) for said in about]
            real = [opinion for opinion in found if opinion]
            self.opinions += real
            stored = {
                "sources": digest([(each.name, each.shown) for each in part.context if not each.page]),
                "opinions": [{name: str(getattr(opinion, name)) for name in FIELDS} for opinion in real],
            }
            part.memory.cache.put(_CACHED, part.slot, self._fingerprint(part), stored, lasting=True)
        batch[0].memory.cache.flush()  # an answer was paid for, so it must survive an interruption

    def _fingerprint(self, part: _Part) -> str:
        settings = self.client.settings
        model = (settings.judge_provider, settings.apis.get("judge"), settings.judge_model)
        return digest(model, self._instructions, part.document.shown)


def _document(memory: Memory, page: Page, shown: str) -> Document:
    folder = memory.root.folder
    name = page.path.relative_to(folder).as_posix() if page.path.is_relative_to(folder) else page.path.name
    return Document(name, page.text, shown, page.path)


def _context_of(batch: list[_Part]) -> list[Document]:
    judged = {part.page.path for part in batch}
    return list(dict.fromkeys(each for part in batch for each in part.context if each.page not in judged))


def _fits(batch: list[_Part]) -> bool:
    """Two roots never share a batch: their pages are not about the same thing."""
    size = sum(len(each.shown) for each in (*(part.document for part in batch), *_context_of(batch)))
    return len(batch) <= _BATCH_PAGES and size <= BATCH_CHARS and batch[0].memory is batch[-1].memory


def _well_formed(answer: Any) -> list[dict[str, str]]:
    listed = answer.get("opinions") if isinstance(answer, dict) else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise NoAnswer("its answer was not the JSON that was asked for")
    return [{name: str(each.get(name) or "") for name in FIELDS} for each in listed[:_MOST_OPINIONS]]
