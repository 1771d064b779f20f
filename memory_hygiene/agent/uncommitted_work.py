"""What was uncommitted when a turn began. Git never had it, so no check misses it when it goes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.agent import turns
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Finding, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.repo import own_work, repository
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.own_work import OwnWork
from memory_hygiene.repo.repository import Repository
from memory_hygiene.text import filenames
from memory_hygiene.text.declarations import KEYWORDS

_DECLARED = rf"\b(?:{KEYWORDS}) +(?!(?:{KEYWORDS}) )([^\W\d]\w+)|^([A-Z]\w+)(?:: \w+)? ="
_MOST_FILES = 5000
_MOST_BYTES = 500_000  # of source, read for its names


class Lost(NamedTuple):
    files: set[str]
    names: set[str]  # that a file declared, and no longer does
    undone: set[str]  # the files that are as in HEAD again, with the names that they had


def keep(conversation: str, roots: Iterable[Root], settings: Settings, cache: Cache) -> None:
    """Only names are kept, and no text."""
    clones = {repo.clone.whole for root in roots if (repo := repository.of(root, settings, cache))}
    kept = {str(clone.top): dict(_loose(clone, cache)) for clone in clones}
    with suppress(OSError):
        Path(turns.uncommitted_file(conversation)).write_text(json.dumps(kept))


def lost(conversation: str, clone: Clone, work: OwnWork) -> Lost:
    found, kept = Lost(set(), set(), set()), {}
    with suppress(OSError, ValueError):
        kept = json.loads(Path(turns.uncommitted_file(conversation)).read_bytes()).get(str(clone.top), {})
    for path in filter(work.has_touched, kept):
        found.names.update({*kept[path]} - _names(clone.read(path) if kept[path] else b""))
        if not (clone.top / path).exists():
            found.files.add(path)
        elif path not in work.paths and not work.has_moved:
            found.undone.update([path, *kept[path]])
    return found


def findings(memory: Memory, repo: Repository, gone: Lost) -> Iterator[Finding]:
    from memory_hygiene.facts import cited
    from memory_hygiene.facts.context import spellings_of
    from memory_hygiene.repo.paths import Paths

    now, before = repo.at(), Paths(gone.files)
    evidence, fix = "it was there, uncommitted, when this turn began", "If the change stays, rewrite the line."
    for page in memory.texts:
        for fact in cited.facts(memory, page, "path", "symbol"):
            if fact.kind == "path":
                spellings = spellings_of(fact.target, page.path, repo)
                is_gone = bool(before.locate(fact.target, spellings)) and not now.paths.locate(fact.target, spellings)
            else:
                is_gone = (name := fact.target.rpartition(".")[2]) in gone.names and not now.code.has(name)
            if is_gone and not fact.form:
                about = (page.path, fact.line, fact.subject, f"`{fact.subject}` is gone from the work tree")
                yield Finding(f"{fact.kind}-gone", "warning", *about, evidence, fix, pending=True)


def _loose(clone: Clone, cache: Cache) -> Iterator[tuple[str, list[str]]]:
    room = _MOST_BYTES
    for path in own_work.uncommitted(clone, cache)[:_MOST_FILES]:
        if clone.versions.get(path):
            data = (room > 0 and filenames.is_source(path) and clone.read(path)) or b""
            room -= len(data)
            yield path, sorted(_names(data) if room > 0 else ())


def _names(data: bytes | None) -> set[str]:
    return {*map("".join, re.findall(_DECLARED, (data or b"").decode(errors="replace"), re.M))}
