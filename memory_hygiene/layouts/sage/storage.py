"""Loads a SAGE store from either format: the database, the older log, or both until SAGE has migrated the log."""

import json
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts.sage.records import DATABASE, LOG, Record, SageStore
from memory_hygiene.text.encoding import read_bytes

_NEWEST_SCHEMA = 5
_WAL_HEADER = 32
_ATTEMPTS = 40


class _Tables(NamedTuple):
    memories: list[tuple[str, str]]  # the id and the JSON
    candidates: list[str]
    migrated: bool  # whether the older log has been taken in


def load(root: Path) -> SageStore:
    """Raises Unreadable, with the cause, for a corrupt store or an unknown schema."""
    folder = root if root.is_dir() else root.parent
    names = os.listdir(root) if folder == root else [root.name]
    contents, migrated = SageStore(), False
    if "manifest.json" in names:
        _known_version("manifest.json", _object("\n".join(_lines(folder / "manifest.json"))))
    if DATABASE in names:
        memories, candidates, migrated = _read_database(folder / DATABASE)
        contents.records = {id: Record.of(root, id, _object(data)) for id, data in memories}
        contents.under_review = _targets(candidates)
    if LOG in names and not migrated:
        _replay(root, folder / LOG, contents)
        contents.under_review |= _targets(_lines(folder / "candidates.jsonl"))
    if len(contents.live) > limits.PAGES_PER_ROOT:
        raise Unreadable(f"{len(contents.live):,} records is over the limit of {limits.PAGES_PER_ROOT:,} for one root")
    return contents


def _replay(root: Path, log: Path, contents: SageStore) -> None:
    """The log holds every revision of every record."""
    known = False
    for number, line in enumerate(_lines(log), 1):
        row = _object(line)
        _known_version(log.name, row)
        known |= "recordType" in row
        data = row.get("memory")
        if row.get("recordType") == "memory" and isinstance(data, dict) and isinstance(data.get("id"), str):
            record = Record.of(root, data["id"], data)
            if record.id not in contents.records or _replaces(record, contents.records[record.id]):
                contents.records[record.id] = record
        elif line.strip() and row.get("recordType", "memory") == "memory":
            contents.broken_lines.append(number)
    if contents.broken_lines and not known:
        raise Unreadable(f"{log.name} is corrupt or has an unknown schema: no line is a record with a `recordType`")


def _replaces(new: Record, old: Record) -> bool:
    if new.revision != old.revision:
        return new.revision > old.revision
    # SAGE's own replay keeps the first of two equal revisions, unless that one is deleted.
    return not new.revision or old.status == "deleted"


def _targets(candidates: Iterable[str]) -> set[str]:
    latest = {str(row.get("id")): row for row in map(_object, candidates)}
    return {str(row.get("targetMemoryId")) for row in latest.values() if row.get("status") == "pending"}


def _known_version(name: str, row: dict[str, Any]) -> None:
    if (version := row.get("schemaVersion", 1)) != 1:
        shown = version if isinstance(version, int) else "not a number"
        raise Unreadable(f"{name} has an unknown schema: its version is {shown}, and only 1 is known")


def _lines(file: Path) -> Iterator[str]:
    # A torn write should cost one line, not the store.
    data = _bytes_of(file)
    yield from data.decode(json.detect_encoding(data), "replace").split("\n")


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _read_database(file: Path) -> _Tables:
    """Through a copy: a read-only connection changes the -shm file, and an immutable one misses what the -wal has."""
    with tempfile.TemporaryDirectory(prefix="memory-hygiene-") as folder:
        copy = Path(folder, "copy.db")
        for suffix, data in _at_one_moment(file).items():
            Path(f"{copy}{suffix}").write_bytes(data)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                return _tables(connection, file.name)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise Unreadable(f"{file.name} is corrupt, or is not a SQLite database: {error}") from error


def _bytes_of(file: Path) -> bytes:
    """Empty if there is no such file."""
    try:
        if os.path.islink(file):
            raise Unreadable("it is a symlink, and was not followed")
        return read_bytes(file, limits.DATABASE_BYTES)[0]
    except Unreadable as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return b""
        raise Unreadable(f"{file.name} cannot be read: {error}") from error


def _at_one_moment(file: Path) -> dict[str, bytes]:
    """The database first, then its log. Whatever a checkpoint wrote meanwhile is in that log too, unless the log was
    restarted, which changes its header. With no log, the database must read the same twice.
    """
    wal, journal = Path(f"{file}-wal"), Path(f"{file}-journal")
    for attempt in range(_ATTEMPTS):
        header = _header(wal)
        files = {"": _bytes_of(file), "-wal": _bytes_of(wal), "-journal": _bytes_of(journal)}
        if files["-wal"][:_WAL_HEADER] == header == _header(wal) and (header or files[""] == _bytes_of(file)):
            return {suffix: data for suffix, data in files.items() if data}
        time.sleep(0.002 * attempt)
    raise Unreadable(f"{file.name} is being rewritten too fast to be read whole; try again")


def _header(wal: Path) -> bytes:
    if os.path.islink(wal) or not os.path.isfile(wal):
        return b""
    try:
        with wal.open("rb") as log:
            return log.read(_WAL_HEADER)
    except FileNotFoundError:
        return b""


def _tables(connection: sqlite3.Connection, name: str) -> _Tables:
    connection.execute("PRAGMA trusted_schema=OFF")
    connection.text_factory = lambda data: data.decode(errors="replace")
    tables = {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    unknown = f"{name} has an unknown schema"

    def rows(table: str, *columns: str) -> list[Any]:
        if table not in tables:
            return []
        present = {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}
        if missing := [column for column in columns if column not in present]:
            raise Unreadable(f"{unknown}: its table `{table}` has no column `{missing[0]}`")
        listed = ", ".join(f"IFNULL(CAST({column} AS TEXT), '')" for column in columns)
        return connection.execute(f"SELECT {listed} FROM {table}").fetchall()

    meta = dict(rows("schema_meta", "key", "value"))
    if (version := meta.get("version", "0")) not in map(str, range(_NEWEST_SCHEMA + 1)):
        raise Unreadable(f"{unknown}: version {version[:20]}, where {_NEWEST_SCHEMA} is the newest known")
    if tables and "memories" not in tables:
        raise Unreadable(f"{unknown}: it has no table `memories`")
    candidates = [row[0] for row in rows("candidates", "data")]
    return _Tables(rows("memories", "id", "data"), candidates, "legacy_jsonl_migrated" in meta)
