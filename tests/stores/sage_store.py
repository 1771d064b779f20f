"""Builds SAGE stores in both formats."""

import json
import sqlite3
from contextlib import closing

from tests.helpers import days_ago

STORE = ".wrongstack/memories"


def record(id, text="Prices are kept in cents.", **fields):
    when = f"{days_ago(1)}T12:00:00.000Z"
    usual = {
        "revision": 1,
        "scope": "project",
        "kind": "fact",
        "status": "active",
        "createdAt": when,
        "updatedAt": when,
    }
    scores = {"importance": 0.5, "confidence": 0.5, "freshness": 1, "tags": [], "anchors": [], "sources": []}
    return {"id": id, "text": text, **usual, **scores, **fields}


def database(folder, records, candidates=(), **meta):
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "sage.db")) as connection, connection:
        connection.execute("PRAGMA journal_mode=WAL")
        for table in ("memories", "candidates"):
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (id TEXT PRIMARY KEY, data TEXT, status TEXT)")
        connection.execute("CREATE TABLE IF NOT EXISTS schema_meta (key TEXT PRIMARY KEY, value INTEGER)")
        connection.executemany("REPLACE INTO schema_meta VALUES (?, ?)", {"version": 5, **meta}.items())
        for table, rows in (("memories", records), ("candidates", candidates)):
            values = [(row["id"], row.get("raw") or json.dumps(row), row.get("status")) for row in rows]
            connection.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", values)


def log_text(records):
    return "".join(json.dumps({"recordType": "memory", "memory": each}, ensure_ascii=False) + "\n" for each in records)


def log(folder, records, candidates=()):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "memories.jsonl").write_text(log_text(records), encoding="utf-8")
    (folder / "candidates.jsonl").write_text("".join(json.dumps(each) + "\n" for each in candidates))
