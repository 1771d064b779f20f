"""The record of each change: written before memory is touched, and closed after."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from memory_hygiene import disk
from memory_hygiene.state import records

_OPEN = "open.json"  # at most one change is under way, because writers hold the state lock


@dataclass(frozen=True)
class Step:
    """One file's digests before and after; an empty one means that there is no file."""

    path: Path
    before: str
    after: str
    mode: int | None = None
    mtime_ns: int | None = None


@dataclass(frozen=True)
class Record:
    id: str  # sorts by time
    kind: str  # stamp, apply, restore, remember, save, compact
    roots: tuple[Path, ...]
    steps: tuple[Step, ...]
    folders: tuple[Path, ...] = ()  # those that the change created, outermost first
    snapshot: Path | None = None
    undoes: str = ""  # the id of the change that this one reverses
    state: Literal["open", "done", "undone"] = "open"


def folder(state_dir: Path) -> Path:
    return state_dir / "journal"


def images(state_dir: Path, record: Record) -> Path:
    """A tarball of the files' bytes before and after, named by digest."""
    return folder(state_dir) / f"{record.id}.tgz"


def begin(state_dir: Path, record: Record) -> None:
    records.save(folder(state_dir) / _OPEN, record)


def close(state_dir: Path, record: Record, state: Literal["done", "undone"]) -> Record:
    """Saving the closed record is the moment at which the change counts."""
    closed = replace(record, state=state)
    records.save(folder(state_dir) / f"{record.id}.json", closed)
    return closed


def forget_open(state_dir: Path) -> None:
    with disk.naming(folder(state_dir) / _OPEN, "removed"):
        os.unlink(folder(state_dir) / _OPEN)


def unfinished(state_dir: Path) -> Record | None:
    """The change that a command left behind, as far as it got."""
    record = records.load(Record, folder(state_dir) / _OPEN)
    return record and (records.load(Record, folder(state_dir) / f"{record.id}.json") or record)


def interrupted(state_dir: Path) -> tuple[str, ...]:
    """What a read-only command says about it."""
    record = unfinished(state_dir)
    if record is None or record.state != "open":
        return ()
    return (f"The {record.kind} {record.id} is under way or was interrupted; the next command that writes settles it.",)


def history(state_dir: Path) -> list[Record]:
    """Closed records, newest first."""
    files = sorted(folder(state_dir).glob("[0-9]*.json"), reverse=True)
    return [record for file in files if (record := records.load(Record, file))]
