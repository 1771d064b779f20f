"""Keeps the results of `across` until a page, or a file that was probed, changes."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.core import codec
from memory_hygiene.core.model import Finding, Results
from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.layouts.memory import Memory

_ABOUT_OTHERS = ("conflict", "duplicate")


def check(memory: Memory) -> Results:
    root, cache = memory.root, memory.cache
    pages = memory.by_path.values()
    mark = _mark(memory, (f"{page.path} {page.fingerprint} {page.linked}" for page in pages))
    known = cache.get("review", str(root.path), mark)
    if known and Probes(known["probes"]).hold():
        results = codec.load(Results, known["results"])
    else:
        from memory_hygiene.crosspage import across

        probes = Probes()
        results = across.check(memory, probes)
        known = {"probes": probes.marks, "results": codec.dump(results)}
        cache.put("review", str(root.path), mark, known)
        rows = known["results"].get("findings", ())
        brief = [{name: row[name] for name in row.keys() - {"repair"}} for row in rows if row["rule"] in _ABOUT_OTHERS]
        times = _mark(memory, (f"{page.path} {page.mtime}" for page in pages))
        cache.put("review-brief", str(root.path), times, {"probes": probes.marks, "findings": brief})
    return results


def last_found(memory: Memory, path: Path) -> list[Finding] | None:
    """A page's conflicts and duplicates, or None if any file was written since they were worked out. Reads no page."""
    root = memory.root
    times = _mark(memory, (f"{each} {mtime(each)}" for each in (*root.pages, root.index) if each))
    known = memory.cache.get("review-brief", str(root.path), times)
    if not known or not Probes(known["probes"]).hold():
        return None
    return [codec.load(Finding, row) for row in known["findings"] if row["path"] == str(path)]


def mtime(path: Path | str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None


def _mark(memory: Memory, pages: Iterable[str]) -> str:
    text = "\n".join((memory.root.layout, str(memory.root.project), *pages))
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
