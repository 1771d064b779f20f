"""A store of derived results that may be deleted at any time. A cache that fails is simply empty."""

from __future__ import annotations

import io
import os
import pickle
import sqlite3
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any, Self, TypeVar, cast
from zlib import crc32

from memory_hygiene.core import ignoring, places
from memory_hygiene.core.errors import HygieneError

K = TypeVar("K")
T = TypeVar("T")
Row = tuple[str, bytes]  # a fingerprint, and the value

_FLUSH_AT = 5000
_BATCH = 100
# Code that cannot change a cached result, so that start-up need not look at it.
_IRRELEVANT = {"__pycache__", "cli", "flows", "tasks", "expectations", "reports", "changes"}


class Cache:
    """One value per (kind, slot), valid while its fingerprint and the installed code stay the same.

    A new fingerprint overwrites the slot, so the cache grows with the pages, not with their history.
    Values are plain data, paths, dates, and this package's dataclasses and named tuples.
    `lasting` values survive an upgrade: put a version in their kind.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or places.cache_dir()
        self._file = self.folder / "cache-1.sqlite"
        self._pending: dict[tuple[str, bytes], Row] = {}
        self._batches: dict[bytes, tuple[bytes, ...]] = {}  # slot -> the slots that are read with it
        self._ahead: dict[str, dict[bytes, Row | None]] = {}  # kind -> rows that were not yet asked for
        self._shared: dict[Hashable, Any] = {}
        self._grown: dict[tuple[str, str], int] = {}  # the tables to store, each with its most entries
        self._lock = threading.RLock()
        self._db = self._open()

    @property
    def works(self) -> bool:
        return self._db is not None

    def expect(self, slots: Sequence[str]) -> None:
        """These slots will be asked for in this order. Each query locks the file, so one query reads many."""
        with self._lock:
            for at in range(0, len(slots), _BATCH):
                batch = tuple(map(_bytes, slots[at : at + _BATCH]))
                self._batches.update(dict.fromkeys(batch, batch))

    def get(self, kind: str, slot: str, fingerprint: str = "", *, lasting: bool = False) -> Any:
        """The stored value, or None."""
        key = (kind, _bytes(slot))
        with self._lock:
            row = self._pending.get(key)
            if row is None and self._db:
                try:
                    row = self._stored(self._db, *key)
                except sqlite3.Error as error:
                    self._give_up(error)
        if row and row[0] == _mark(fingerprint, lasting):
            with suppress(Exception):  # damaged bytes can raise nearly anything
                return _Values(io.BytesIO(row[1])).load()
        return None

    def put(self, kind: str, slot: str, fingerprint: str, value: Any, *, lasting: bool = False) -> None:
        with self._lock:
            self._pending[kind, _bytes(slot)] = (_mark(fingerprint, lasting), pickle.dumps(value, 5))
            if len(self._pending) >= _FLUSH_AT:
                self.flush()

    def memo(self, kind: str, slot: str, fingerprint: str, compute: Callable[[], T]) -> T:
        value = self.get(kind, slot, fingerprint)
        if value is None:
            value = compute()
            self.put(kind, slot, fingerprint, value)
        return cast(T, value)

    def each(
        self, kind: str, slot: str, keys: Iterable[K], compute: Callable[[list[K]], Iterable[tuple[K, T]]], keep: int
    ) -> dict[K, T]:
        """A table of a pure function's values, such as by blob id. `compute` gets the missing keys, and may skip some.

        It is stored in one piece, which is far quicker to read than a row for each key. Past `keep`, the oldest go.
        """
        table: dict[K, T] = self.shared((kind, slot), lambda: self.get(kind, slot) or {})
        if missing := [key for key in keys if key not in table]:
            size = len(table)
            table.update(compute(missing))
            if len(table) > size * 1.01:  # a few values are quicker to compute again than the table is to store
                self._grown[kind, slot] = keep
        return table

    def shared(self, key: Hashable, make: Callable[[], T]) -> T:
        """What one job makes only once, such as its look at a repository. It is closed with the cache."""
        if key not in self._shared:
            self._shared[key] = make()
        return cast(T, self._shared[key])

    def flush(self) -> None:
        with self._lock:
            while self._grown:
                (kind, slot), keep = self._grown.popitem()
                self.put(kind, slot, "", dict([*self._shared[kind, slot].items()][-keep:]))
            rows = [(*key, *row) for key, row in self._pending.items()]
            self._pending.clear()
            self._ahead.clear()
            if rows and self._db:
                try:
                    with self._db:
                        self._db.executemany("REPLACE INTO memo VALUES (?, ?, ?, ?)", rows)
                except sqlite3.Error as error:
                    self._give_up(error)

    def close(self) -> None:
        self.flush()
        for each in self._shared.values():
            if hasattr(each, "close"):
                each.close()
        self._shared = {}
        if self._db:
            self._db.close()
            self._db = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stored(self, db: sqlite3.Connection, kind: str, slot: bytes) -> Row | None:
        if slot not in self._ahead.get(kind, ()):
            batch = self._batches.get(slot, (slot,))
            query = f"SELECT slot, mark, value FROM memo WHERE kind=? AND slot IN ({','.join('?' * len(batch))})"
            rows = {name: (mark, value) for name, mark, value in db.execute(query, (kind, *batch))}
            self._ahead[kind] = {name: rows.get(name) for name in batch}
        return self._ahead[kind].pop(slot)

    def _open(self) -> sqlite3.Connection | None:
        self._db = None
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            ignoring.hide(self.folder)
            self._db = sqlite3.connect(self._file, timeout=2, check_same_thread=False)
            self._db.execute("PRAGMA synchronous=OFF")
            self._db.execute("CREATE TABLE IF NOT EXISTS memo (kind, slot, mark, value, PRIMARY KEY (kind, slot))")
        except (OSError, HygieneError, sqlite3.Error) as error:
            self._give_up(error)
        return self._db

    def _give_up(self, error: Exception) -> None:
        if self._db:
            self._db.close()
            self._db = None
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                self._file.unlink()


class _Values(pickle.Unpickler):
    """Builds values and nothing else, since a cache folder may have come with a clone."""

    def find_class(self, module: str, name: str) -> Any:
        return _value_class(module, name)


@cache
def _value_class(module: str, name: str) -> Any:
    if module.partition(".")[0] in ("memory_hygiene", "pathlib", "datetime") and "__" not in module:
        kind = getattr(import_module(module), name)
        is_dataclass = hasattr(kind, "__dataclass_fields__")  # importing `dataclasses` would slow the hook
        if isinstance(kind, type) and (issubclass(kind, (tuple, PurePath, date)) or is_dataclass):
            # Many results name the same page, and a path is slow to build.
            return lru_cache(1000)(kind) if issubclass(kind, PurePath) else kind
    raise pickle.UnpicklingError(f"{module}.{name} is no value")


def _bytes(slot: str) -> bytes:
    return slot.encode("utf-8", "surrogatepass")


def _mark(fingerprint: str, lasting: bool) -> str:
    return ascii(fingerprint) if lasting else f"{_code_mark()} {fingerprint!a}"


@cache
def _code_mark() -> int:
    """Changes with the installed code, which a version number misses for installs from git."""
    marks, folders = [sys.version], [str(Path(__file__).parents[1])]
    while folders:
        with os.scandir(folders.pop()) as items:
            for item in items:
                if item.name in _IRRELEVANT:
                    continue
                if item.is_dir():
                    folders.append(item.path)
                else:
                    marks.append(f"{item.name} {item.stat().st_mtime_ns} {item.stat().st_size}")
    return crc32(ascii(sorted(marks)).encode())
