"""The `verified_at` stamp: the one change that needs no yes, where the checks alone proved the page."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.changes.apply import Applied
from memory_hygiene.core.model import PROTECTED_TYPES, Entry, Finding, Proposal, Results, Splice
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.fields import set_metadata


@dataclass(frozen=True)
class Due:
    """One root's stale pages that were verified."""

    root: Path
    stamps: tuple[Proposal, ...]
    unstampable: dict[Path, str]  # page -> digest; their confirmation is kept in the state folder


def due(memory: Memory, entries: Iterable[Entry]) -> Due:
    stamps, unstampable = [], {}
    for entry in entries:
        # A model's word earns no stamp without a yes.
        if not is_due(entry) or entry.statements.answered or memory.root.elsewhere:
            continue
        if splice := splice_for(memory, entry):
            stamps.append(Proposal(str(entry.path), "update", entry.path, entry.root, "stamp", edits=(splice,)))
        else:
            unstampable[entry.path] = entry.digest
    return Due(memory.root.path, tuple(stamps), unstampable)


def is_due(entry: Entry) -> bool:
    return entry.verdict == "VERIFIED" and entry.freshness == "STALE"


def splice_for(memory: Memory, entry: Entry) -> Splice | None:
    """None where the page cannot take a stamp."""
    page, layout = memory.by_path[entry.path], memory.layout
    allowed = layout.writable and layout.stamps and entry.type not in PROTECTED_TYPES and not page.linked
    splice = allowed and _is_writable(page.path) and set_metadata(page, "verified_at", str(memory.settings.as_of))
    return replace(splice, digest=entry.digest) if splice else None


def _is_writable(page: Path) -> bool:
    """A rename would get past a read-only page's mode, as root would past any; without a yes, neither may."""
    try:
        return all(os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR for path in (page, page.parent))
    except OSError:
        return False


def after_stamps(entries: Iterable[Entry], results: Results, stamped: Applied) -> tuple[tuple[Entry, ...], Results]:
    """Entries and findings as they stand now that the stamps have moved some lines."""

    def moved(finding: Finding) -> Finding:
        if finding.repair:
            finding = replace(finding, repair=replace(finding.repair, edits=stamped.carry(finding.repair.edits)))
        page = stamped.edited.get(finding.path)
        if page and finding.line and finding.line >= page.first_line:
            finding = replace(finding, line=finding.line + page.splices[0].text.count("\n"))
        return finding

    entries = tuple(replace(entry, digest=stamped.digest(entry.path, entry.digest)) for entry in entries)
    return entries, replace(results, findings=tuple(map(moved, results.findings)))
