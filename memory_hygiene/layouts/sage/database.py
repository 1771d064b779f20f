"""Reads SAGE's SQLite file through a private copy.

Even a read-only connection creates or changes the -shm file, and an immutable one misses what is still in the -wal.
"""

from __future__ import annotations

import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.text.encoding import read_bytes

NEWEST_SCHEMA = 5
_WAL_HEADER = 32
_ATTEMPTS = 40


class Tables(NamedTuple):
    memories: list[tuple[str, str]]  # the id and the JSON
    candidates: list[str]
    migrated: bool  # whether the older log has been taken in


def read(file: Path) -> Tables:
    with tempfile.TemporaryDirectory(prefix="memory-hygiene-") as folder:
        copy = Path(folder, "copy.db")
        for suffix, data in _at_one_moment(file).items():
            Path(f"{copy}{suffix}").write_bytes(data)
        try:
            with closing(sqlite3.connect(copy)) as connection:
                return _tables(connection, file.name)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise Unreadable(f"{file.name} is corrupt, or is not a SQLite database: {error}") from error


def contents_of(file: Path) -> bytes:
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
        files = {"": contents_of(file), "-wal": contents_of(wal), "-journal": contents_of(journal)}
        if files["-wal"][:_WAL_HEADER] == header == _header(wal) and (header or files[""] == contents_of(file)):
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


def _tables(connection: sqlite3.Connection, name: str) -> Tables:
    connection.execute("PRAGMA trusted_schema=OFF")
    connection.text_factory = lambda data: data.decode(errors="replace")
    tables = {row[0] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def rows(table: str, *columns: str) -> list[Any]:
        if table not in tables:
            return []
        present = {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}
        if missing := [column for column in columns if column not in present]:
            raise Unreadable(f"{name} has an unknown schema: its table `{table}` has no column `{missing[0]}`")
        listed = ", ".join(f"IFNULL(CAST({column} AS TEXT), '')" for column in columns)
        return connection.execute(f"SELECT {listed} FROM {table}").fetchall()

    meta = dict(rows("schema_meta", "key", "value"))
    if (version := meta.get("version", "0")) not in map(str, range(NEWEST_SCHEMA + 1)):
        raise Unreadable(
            f"{name} has an unknown schema: version {version[:20]}, where {NEWEST_SCHEMA} is the newest known"
        )
    if tables and "memories" not in tables:
        raise Unreadable(f"{name} has an unknown schema: it has no table `memories`")
    candidates = [row[0] for row in rows("candidates", "data")]
    return Tables(rows("memories", "id", "data"), candidates, "legacy_jsonl_migrated" in meta)
