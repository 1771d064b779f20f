"""SAGE's records, read leniently: a field of the wrong kind counts as missing, and is named in `problems`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memory_hygiene.core.cache import Cache
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.text import dates, secrets

DATABASE, LOG = "sage.db", "memories.jsonl"
_RETIRED = ("superseded", "contradicted", "archived", "deleted")
_REQUIRED = ("id", "text", "status", "kind", "scope", "updatedAt")
_DATES = ("updatedAt", "lastVerifiedAt", "expiresAt")


@dataclass(frozen=True)
class Record:
    id: str
    path: Path  # of its page, which is no file
    data: dict[str, Any] = field(repr=False)  # unmasked; empty when the stored JSON is broken

    @staticmethod
    def of(root: Path, id: str, data: Any) -> Record:
        name = quote(secrets.mask(id), safe="*", errors="replace")
        return Record(id, root / (name if name.strip(".") else f"%{name}"), data if isinstance(data, dict) else {})

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def status(self) -> str:
        return self.text("status").lower()

    @property
    def anchors(self) -> list[dict[str, Any]]:
        return [each for each in self._list("anchors") if isinstance(each, dict)]

    @property
    def type(self) -> str:
        if self.text("scope") == "user":
            return "user"
        return "feedback" if self.text("kind") == "preference" else "project"

    @property
    def revision(self) -> float:
        return self.number("revision")

    def expiry(self, as_of: date) -> date | None:
        """The day on which it expired, if it has."""
        day = dates.parse_or_none(self.text("expiresAt"))
        return day if day and day < as_of else None

    def text(self, key: str) -> str:
        value = self.data.get(key)
        return value if isinstance(value, str) else ""

    def texts(self, key: str) -> list[str]:
        return [each for each in self._list(key) if isinstance(each, str)]

    def number(self, key: str) -> float:
        value = self.data.get(key)
        return value if isinstance(value, int | float) and abs(value) < 1e15 else 0

    def problems(self) -> list[str]:
        if not self.data:
            return ["its data is not a JSON object with fields"]
        found = [f"`{key}` is missing" for key in _REQUIRED if not self.text(key).strip()]
        if self.status not in ("", "active", "stale", *_RETIRED):
            found.append("its status is none that SAGE has")
        if (self.data.get("anchors") or []) != self.anchors:
            found.append("`anchors` is not a list of objects")
        for key in filter(self.text, _DATES):
            try:
                dates.parse(self._label(key))
            except ValueError as error:
                found.append(f"`{key}`: {error}")
        return found

    def secret_values(self, cache: Cache) -> dict[str, str]:
        return pages.secrets_in(self.path, self.text("text").encode(errors="replace"), cache, "utf-8")

    def page(self, cache: Cache, known: Mapping[str, str]) -> Page:
        page = pages.parse(self.path, self.text("text").encode(errors="replace"), cache, known=known, codec="utf-8")
        fields = {"status": "status", "kind": "kind", "modified": "updatedAt", "verified_at": "lastVerifiedAt"}
        metadata = {ours: self._label(theirs) for ours, theirs in fields.items()}
        meta = {"metadata": {**metadata, "type": self.type}}
        # The revision covers the anchors and the other fields too.
        digest = pages.digest_of(f"{page.digest} {self.revision}".encode())
        return replace(page, digest=digest, meta=meta, front=None, body_start=0, front_problem="")

    def _label(self, key: str) -> str:
        """A time or a keyword. Only what is neither can hide a secret."""
        value = self.text(key)
        return value if re.fullmatch(r"\d{4}-[\d:.TZ+-]{5,28}|[a-z_]{0,19}", value) else secrets.mask(value)[:80]

    def _list(self, key: str) -> list[Any]:
        value = self.data.get(key)
        return value if isinstance(value, list) else []


@dataclass
class SageStore:
    """A store at one moment."""

    records: dict[str, Record] = field(default_factory=dict)
    under_review: set[str] = field(default_factory=set)  # ids that a pending candidate already names
    broken_lines: list[int] = field(default_factory=list)  # of the older format's log

    @cached_property
    def live(self) -> list[Record]:
        return [record for record in self.by_path.values() if record.status not in _RETIRED]

    @cached_property
    def by_path(self) -> dict[Path, Record]:
        return {record.path: record for record in self.records.values()}
