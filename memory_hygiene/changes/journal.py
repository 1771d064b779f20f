"""The record of each change: written before memory is touched, and closed after."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.pages.page import digest_of
from memory_hygiene.state import records

_ID = r"[0-9-]+"
_CLOSED = "[0-9]*.json"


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
    kind: str  # stamp, apply, undo, restore, remember, save, compact
    roots: tuple[Path, ...]
    steps: tuple[Step, ...]
    folders: tuple[Path, ...] = ()  # those that the change created, outermost first
    snapshot: Path | None = None
    undoes: str = ""  # the id of the change that this one reverses
    committed_in: Path | None = None  # the repository that the change is committed to, if any
    made_in: Path | None = None  # the checkout, else the folder, that the command ran in
    # While "open", only temporary files exist. From "staged" on, memory may hold part of the change.
    state: Literal["open", "staged", "done"] = "open"


def digest_of_file(data: bytes | None) -> str:
    """As a step has it."""
    return "" if data is None else digest_of(data)


def folder(state_dir: Path) -> Path:
    return state_dir / "journal"


def next_id(state_dir: Path) -> str:
    """The time, moved on if need be, so that the order holds when the clock is set back."""
    shape = "%Y%m%d-%H%M%S-%f"
    now = datetime.now(UTC).replace(tzinfo=None)
    last = max((file.stem for file in folder(state_dir).glob(_CLOSED)), default="")
    with suppress(ValueError, OverflowError):
        now = max(now, datetime.strptime(last, shape) + timedelta(microseconds=1))
    return now.strftime(shape)


def open_file(state_dir: Path) -> Path:
    """At most one change is under way, because writers hold the state lock."""
    return folder(state_dir) / "open.json"


def record_file(state_dir: Path, record: Record) -> Path:
    return folder(state_dir) / f"{record.id}.json"


def images_file(state_dir: Path, record: Record) -> Path:
    """A tarball of the files' bytes before and after, each named by its digest."""
    return folder(state_dir) / f"{record.id}.tgz"


def settled_file(state_dir: Path, record: Record) -> Path:
    """The proposals that the change settled, for a restore to bring back."""
    return folder(state_dir) / f"settled-{record.id}.json"


def begin(state_dir: Path, record: Record) -> None:
    records.save(open_file(state_dir), record)


def close(state_dir: Path, record: Record) -> Record:
    """Saving the closed record is the moment at which the change counts."""
    closed = replace(record, state="done")
    records.save(record_file(state_dir, record), closed)
    return closed


def forget_open(state_dir: Path) -> None:
    with disk.naming(open_file(state_dir), "removed"):
        os.unlink(open_file(state_dir))


def find(state_dir: Path, name: str) -> Record | None:
    """A completed change, by its id."""
    return _load(folder(state_dir) / f"{name}.json") if re.fullmatch(_ID, name) else None


def unfinished(state_dir: Path) -> Record | None:
    """The change that a command left behind, as far as it got."""
    record = _load(open_file(state_dir))
    return record and (find(state_dir, record.id) or record)


def interrupted(state_dir: Path) -> tuple[str, ...]:
    """What a read-only command says about it."""
    record = unfinished(state_dir)
    if record is None or record.state == "done":
        return ()
    return (f"The {record.kind} {record.id} is under way or was interrupted; the next command that writes settles it.",)


def history(state_dir: Path) -> Iterator[Record]:
    """The changes that were completed, newest first."""
    for file in sorted(folder(state_dir).glob(_CLOSED), reverse=True):
        if record := _load(file):
            yield record


def _load(file: Path) -> Record | None:
    """The id goes into the names of files, so it must be the record's own."""
    record = records.load(Record, file)
    if record and not (re.fullmatch(_ID, str(record.id)) and file.stem in ("open", record.id)):
        raise HygieneError(f"{file} is damaged (it has the id {record.id!r}); repair it or move it away")
    return record
