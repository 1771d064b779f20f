"""Claude Code's transcripts. They are large and only grow, so each byte is read once and what it gave is cached."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.disk import version_of
from memory_hygiene.core.model import Root
from memory_hygiene.layouts import claude, claude_projects, claude_settings
from memory_hygiene.repo import checkouts

Record = dict[str, Any]

_LINE_BYTES = 4 << 20  # a longer line is a pasted image or a tool's output
_CHECKSUM_BYTES = 256


class Transcript(NamedTuple):
    path: str
    conversation: str  # a subagent's transcript belongs to the conversation that started it
    size: int
    modified: float


class Extractor(NamedTuple):
    kind: str  # of the cache entries
    fingerprint: str  # changes with what is looked for
    wanted: Callable[[bytes], object]  # a quick test that spares parsing most lines
    take: Callable[[Record], Iterable[list[Any]]]  # JSON data, with any text masked


@dataclass
class _Progress:
    """How far a transcript has been read, and what it gave."""

    transcript: Transcript
    end: int = 0
    lines: int = 0
    checksum: int = 0  # of the last bytes before `end`
    rows: list[list[Any]] = field(default_factory=list)


def slug_folder(root: Root) -> Path | None:
    """`projects/<slug>`, for the memory that Claude Code keeps there."""
    kept_there = root.path.parent.parent.name == "projects" and claude.ClaudeAuto().certain(root.path)
    return root.path.parent if kept_there else None


def folders_of(root: Root) -> list[Path]:
    """Where the conversations that use this memory are kept. Worktrees share a store, but not these folders."""
    own, held_in = slug_folder(root), [root.project] if root.project else []
    if root.project and not root.path.is_relative_to(root.project):
        main = checkouts.main_of(root.project)
        held_in += [main, *checkouts.linked(main)]
    projects = own.parent if own else places.claude_dir() / "projects"
    names = [claude_settings.folder_name(place) for place in held_in]
    # A store under any other name is not the one that those conversations load.
    if own and own.name not in names:
        return [own]
    return [*(projects / name for name in dict.fromkeys(names)), *_begun_below(held_in, projects, names)]


def _begun_below(held_in: list[Path], projects: Path, known: list[str]) -> Iterator[Path]:
    """Those of subfolders. `shop-admin` has the slug of `shop/admin`, so a transcript must tell which it is."""
    starts = tuple(f"{claude_projects.slug(place)}-"[: claude_projects.SLUG_CHARS] for place in held_in)
    for item in sorted(_items(projects) if held_in else (), key=lambda item: item.name):
        if item.name not in known and claude_projects.slug(item.name).startswith(starts):
            begun = _begun_in(item.path, version_of(Path(item.path)))
            if begun and any(_is_part(begun, place) for place in held_in):
                yield Path(item.path)


@lru_cache(maxsize=1000)
def _begun_in(folder: str, version: str) -> Path | None:
    """`version` only keys the cache."""
    return next(claude_projects.recorded_projects(Path(folder)), None)


def _is_part(folder: Path, project: Path) -> bool:
    """A repository inside the project has its own memory, and so has each folder where there is no git."""
    return folder.is_relative_to(project) and checkouts.main_of(folder) == checkouts.main_of(project)


def listing(root: Root) -> list[Transcript]:
    found = []
    for item in (item for folder in folders_of(root) for item in _items(folder)):
        files = _items(Path(item.path, "subagents")) if item.is_dir(follow_symlinks=False) else [item]
        for file in files:
            with suppress(OSError):
                if file.name.endswith(".jsonl") and file.is_file(follow_symlinks=False):
                    status, conversation = file.stat(), item.name.removesuffix(".jsonl")
                    found.append(Transcript(file.path, conversation, status.st_size, status.st_mtime))
    return sorted(found)


def extract(transcript: Transcript, cache: Cache, extractor: Extractor) -> list[list[Any]]:
    """Each row is a line's number and time, then what the extractor took from it."""
    known: _Progress | None = cache.get(extractor.kind, transcript.path, extractor.fingerprint)
    if not known or known.transcript != transcript:
        try:
            with open(transcript.path, "rb") as file:
                # A file that was rewritten, rather than added to, is read again from its start.
                grown = known and transcript.size > known.transcript.size
                if not known or not grown or _checksum(file, known.end) != known.checksum:
                    known = _Progress(transcript)
                known.transcript = transcript
                _read_on(file, known, extractor)
                known.checksum = _checksum(file, known.end)
        except OSError:
            return []
        cache.put(extractor.kind, transcript.path, extractor.fingerprint, known)
    return known.rows


def blocks(record: Record, kind: str) -> Iterator[Record]:
    """The parts of one kind in a record's message. Plain content counts as one `text` part."""
    message = record.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if isinstance(parts, list):
        yield from (part for part in parts if isinstance(part, dict) and part.get("type") == kind)


def tool_inputs(record: Record, tool: str, key: str) -> Iterator[str]:
    for call in blocks(record, "tool_use"):
        given = call.get("input")
        if call.get("name") == tool and isinstance(given, dict) and isinstance(given.get(key), str):
            yield given[key]


def _read_on(file: BinaryIO, known: _Progress, extractor: Extractor) -> None:
    file.seek(known.end)
    while line := file.readline(_LINE_BYTES):
        whole = line.endswith(b"\n")
        record = _parsed(line) if not whole or extractor.wanted(line) else None
        if not whole and record is None and len(line) < _LINE_BYTES:
            return  # cut off, or still being written: it is tried again when the file has grown
        if record:
            time = _time(record, known.transcript.modified)
            known.rows += ([known.lines + 1, time, *row] for row in extractor.take(record))
        known.lines += whole
        known.end += len(line)


def _parsed(line: bytes) -> Record | None:
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _time(record: Record, otherwise: float) -> int:
    try:
        return int(datetime.fromisoformat(record["timestamp"]).timestamp())
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return int(otherwise)


def _checksum(file: BinaryIO, end: int) -> int:
    file.seek(max(0, end - _CHECKSUM_BYTES))
    return zlib.crc32(file.read(min(end, _CHECKSUM_BYTES)))


def _items(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as items:
            return list(items)
    except OSError:
        return []
