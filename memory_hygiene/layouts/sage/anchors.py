"""Checks a record's anchors against the project's files. Nothing is run, and nothing outside the project is read."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from memory_hygiene.core import limits
from memory_hygiene.core.errors import Unreadable, cause
from memory_hygiene.core.model import Finding, Outcome
from memory_hygiene.core.rules import RULES
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.layouts.sage.records import Record
from memory_hygiene.repo import repository
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.text import secrets
from memory_hygiene.text.encoding import decode, read_bytes

HOLD = "its anchors hold"
UNCHECKED = "an anchor was not checked"
_BRANCHES_DIFFER = "this checkout and the default branch differ on it"


class _Broken(Exception):
    def __init__(self, rule: str, subject: str, message: str, evidence: str, commit: str = "") -> None:
        self.rule, self.words, self.commit = rule, (subject, message, evidence), commit


class Anchors:
    def __init__(self, memory: Memory) -> None:
        self._repo = repository.of(memory.root, memory.settings, memory.cache)
        self._project = self._repo.project if self._repo else None
        branch = self._repo.default_branch if self._repo else ""
        self._default = self._repo.at(branch) if self._repo and branch else None  # records serve every branch
        self._read = lru_cache(8)(lambda file: read_bytes(file, limits.SOURCE_BYTES)[0])

    def check(self, record: Record) -> Iterator[Finding | Outcome]:
        held = 0
        for anchor in record.anchors:
            try:
                self._verify({key: value for key, value in anchor.items() if isinstance(value, str)})
                held += 1
            except _Broken as broken:
                # A record that SAGE already holds stale misleads nobody.
                # An anchor's hash is what the record itself says that it rests on, so a change is more than a note.
                usual = "warning" if broken.rule == "anchor-changed" else RULES[broken.rule].severity
                severity = "note" if record.status == "stale" else usual
                subject, message, evidence = map(secrets.mask, broken.words)
                yield Finding(
                    broken.rule, severity, record.path, None, subject, message, evidence, commit=broken.commit
                )
                yield Outcome(record.path, "unknown", message)
            except (Unreadable, OSError) as error:
                why = cause(error) if isinstance(error, OSError) else error
                yield Outcome(record.path, "unknown", f"{UNCHECKED}: {why}")
        if held and held == len(record.anchors):
            yield Outcome(record.path, "holds", HOLD)

    def _verify(self, anchor: dict[str, Any]) -> None:
        """Raises Unreadable when it cannot tell."""
        kind, written = anchor.get("type"), anchor.get("path", "")
        if kind == "command":
            raise Unreadable("commands are never run")
        if kind == "agent":
            raise Unreadable("only SAGE knows its agents' roles")
        file = self._locate(written)
        wants_folder = kind in ("directory", "package")
        if os.path.isdir(file) != wants_folder:
            message = f"its anchor `{written}` is no longer a {'folder' if wants_folder else 'file'}"
            raise _Broken("path-gone", written, message, f"see {file}")
        if wants_folder or not (anchor.keys() & {"symbol", "contentHash", "gitBlobHash"}):
            return
        broken = _fault(anchor, file, self._read(file))
        theirs = self._default.read(self._repo.relative(file) or "") if self._repo and self._default else None
        if theirs is not None and bool(broken) != bool(_fault(anchor, file, theirs)):
            raise Unreadable(_BRANCHES_DIFFER)
        if broken:
            raise broken
        if anchor.get("spanHash") and not anchor.get("contentHash"):
            raise Unreadable("only SAGE can hash a symbol's own lines")

    def _locate(self, written: str) -> Path:
        if not (self._repo and self._project):
            raise Unreadable("the project is unknown")
        if not written or "\0" in written or not written.isprintable():
            raise Unreadable("it names no path")
        for form in ("NFC", "NFD"):
            file = Path(os.path.realpath(self._project / unicodedata.normalize(form, written.replace("\\", "/"))))
            if not file.is_relative_to(self._project):
                message = f"its anchor `{written}` leads out of the project, and was not followed"
                raise _Broken("malformed", written, message, f"the project is {self._project}")
            try:
                os.stat(file)
            except (FileNotFoundError, NotADirectoryError):
                continue
            name = self._repo.relative(file) or ""
            if self._default and self._repo.at().paths.has(name) and not self._default.paths.has(name):
                raise Unreadable(_BRANCHES_DIFFER)
            return file
        if self._repo.is_elsewhere(file, True):
            raise Unreadable("this checkout does not show it")
        commit = self._repo.at().history.removal(unicodedata.normalize("NFC", self._repo.relative(file) or ""))
        proof = (f"deleted in {commit}", commit.sha) if commit else (f"it is not in {self._project}", "")
        raise _Broken("path-gone", written, f"its anchor `{written}` no longer exists", *proof)


def _fault(anchor: dict[str, Any], file: Path, data: bytes) -> _Broken | None:
    written = anchor["path"]
    if (symbol := anchor.get("symbol")) and not _names(decode(data).text, symbol):
        message = f"its anchor `{symbol}` is no longer in `{written}`"
        return _Broken("symbol-gone", symbol, message, f"{file} does not have that name")
    for key in ("contentHash", "gitBlobHash"):
        if (stored := anchor.get(key, "").lower()) and stored not in (now := _hashes(key, stored, data)):
            message = f"`{written}` has changed since the record was anchored to it"
            return _Broken("anchor-changed", written, message, f"{key} was {stored} and is {now[0]}")
    return None


def is_broken(finding: Finding) -> bool:
    """Findings about a record's text have a line; those about its anchors have none."""
    return finding.line is None and finding.rule in ("path-gone", "symbol-gone", "anchor-changed")


def _names(source: str, symbol: str) -> bool:
    """`Cart.total()` is written `total` where it is defined."""
    last = [symbol, *re.findall(r"[\w$]+", symbol.partition("(")[0])][-1]
    return re.search(rf"(?<![\w$]){re.escape(last)}(?![\w$])", source) is not None


def _hashes(key: str, stored: str, data: bytes) -> list[str]:
    """As the file is, then with the other line ends: a checkout may have converted them."""
    plain = data.replace(b"\r\n", b"\n")
    forms = (data, plain, plain.replace(b"\n", b"\r\n"))
    if key == "gitBlobHash" and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", stored):
        return list(blob_ids(data, stored))
    if key == "contentHash" and stored.startswith("sha256:"):
        return [f"sha256:{hashlib.sha256(form).hexdigest()}" for form in forms]
    raise Unreadable(f"its {key} is of an unknown kind")
