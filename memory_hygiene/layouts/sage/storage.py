"""Loads a SAGE store from either format: the database, the older log, or both until SAGE has migrated the log."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.layouts.sage import DATABASE, LOG, database
from memory_hygiene.layouts.sage.records import Contents, Record


def load(root: Path) -> Contents:
    """Raises Unreadable, with the cause, for a corrupt store or an unknown schema."""
    folder = root if root.is_dir() else root.parent
    names = os.listdir(root) if folder == root else [root.name]
    contents, migrated = Contents(), False
    if "manifest.json" in names:
        _known_version("manifest.json", _object("\n".join(_lines(folder / "manifest.json"))))
    if DATABASE in names:
        memories, candidates, migrated = database.read(folder / DATABASE)
        contents.records = {id: Record.of(root, id, _object(data)) for id, data in memories}
        contents.under_review = _targets(candidates)
    if LOG in names and not migrated:
        _replay(root, folder / LOG, contents)
        contents.under_review |= _targets(_lines(folder / "candidates.jsonl"))
    if len(contents.live) > limits.PAGES_PER_ROOT:
        raise Unreadable(f"{len(contents.live):,} records is over the limit of {limits.PAGES_PER_ROOT:,} for one root")
    return contents


def _replay(root: Path, log: Path, contents: Contents) -> None:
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
    if new.number("revision") != old.number("revision"):
        return new.number("revision") > old.number("revision")
    # SAGE's own replay keeps the first of two equal revisions, unless that one is deleted.
    return not new.number("revision") or old.status == "deleted"


def _targets(candidates: Iterable[str]) -> set[str]:
    latest = {str(row.get("id")): row for row in map(_object, candidates)}
    return {str(row.get("targetMemoryId")) for row in latest.values() if row.get("status") == "pending"}


def _known_version(name: str, row: dict[str, Any]) -> None:
    if (version := row.get("schemaVersion", 1)) != 1:
        shown = version if isinstance(version, int) else "not a number"
        raise Unreadable(f"{name} has an unknown schema: its version is {shown}, and only 1 is known")


def _lines(file: Path) -> Iterator[str]:
    # A torn write should cost one line, not the store.
    data = database.contents_of(file)
    yield from data.decode(json.detect_encoding(data), "replace").split("\n")


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
