"""How long an index has stated its own facts. Every new page adds a line to it, so the file's own date hides that."""

from bisect import bisect_left
from datetime import date

from memory_hygiene.core import digests
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import index_facts
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import log
from memory_hygiene.repo.git import Checkout, checkout_of
from memory_hygiene.repo.objects import Objects
from memory_hygiene.state import first_seen
from memory_hygiene.text import dates


def digest(index: Page) -> str:
    """Of the facts alone, so that a confirmation of them outlives a new pointer."""
    return digests.of(_facts(index))


def since(index: Page, memory: Memory) -> tuple[date | None, str]:
    """The day by which all of them had been written, and how that is known."""
    checkout = checkout_of(index.path.parent)
    if checkout and checkout.head:
        state = f"{checkout.head} {checkout.shallow} {digest(index)}"
        if time := memory.cache.memo("index-age", str(index.path), state, lambda: _committed(index, checkout, memory)):
            return dates.of_timestamp(time), "commit"
    try:
        seen = first_seen.update(memory.root.path, [(index, index.mtime)])[index.path] if index.mtime else ()
    except HygieneError:
        return None, ""  # the checks of facts report it
    spans = index_facts.of(index)
    lines = (line for start, end in spans for line in index.lines[index.line_of(start) - 1 : index.line_of(end - 1)])
    return dates.of_timestamp(max(first_seen.of(line, seen) for line in lines)), "first-seen"


def _facts(index: Page) -> list[str]:
    return [index.text[start:end].strip() for start, end in index_facts.of(index)]


def _committed(index: Page, checkout: Checkout, memory: Memory) -> int:
    """The time of the commit from which on the index has had them all. 0 if the last one does not."""
    history, objects = log.load(checkout, memory.cache), Objects.of(checkout.top, memory.cache)
    name = index.path.relative_to(checkout.top).as_posix() if index.path.is_relative_to(checkout.top) else ""
    versions = sorted((history.commits[number], blob) for number, _, blob in history.changes.get(name, ()))
    facts = _facts(index)

    def has_all(version: tuple[log.Commit, str]) -> bool:
        data = objects.read(version[1]) if version[1] else None
        text = pages.parse(index.path, data or b"", known=memory.known_secrets).text
        return all(fact in text for fact in facts)

    return versions[bisect_left(versions, True, key=has_all)][0].time if versions and has_all(versions[-1]) else 0
