"""An approved redaction takes its secret out of the archive too."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from memory_hygiene.changes import archive, bounds, swap
from memory_hygiene.changes.edits import located
from memory_hygiene.changes.writer import Write
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.core.model import Proposal, Root, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.walk import walk
from memory_hygiene.text import secrets
from memory_hygiene.text.encoding import decode


def is_redaction(proposal: Proposal) -> bool:
    edits = proposal.edits
    return (
        proposal.rule == "secret"
        and bool(edits)
        and all(isinstance(edit, Splice) and edit.text == secrets.REDACTED for edit in edits)
    )


def values_of(proposals: Iterable[Proposal], root: Root, cache: Cache) -> dict[str, str]:
    """The secrets that these proposals would take out of the files as they are now, each with a kind."""
    values = {}
    for edit in (edit for each in proposals if is_redaction(each) for edit in each.edits):
        if isinstance(edit, Splice) and bounds.covers(root.path, edit.path):
            page = pages.read(edit.path, cache)
            with suppress(Refused, Unreadable):
                splice = located(page, edit)
                values[decode(page.data).text[splice.start : splice.end]] = "secret"
    return values


def redacted(data: bytes, values: Mapping[str, str]) -> bytes:
    if not values:
        return data
    decoded = decode(data)
    places = secrets.places_of(decoded.text, values)
    return decoded.spliced((start, end, secrets.REDACTED) for start, end in places) if places else data


def in_archive(root: Root, values: Mapping[str, str]) -> list[Write]:
    """For the copies that earlier changes left."""
    folder, writes = archive.folder_of(root), []
    for path in map(Path, walk(folder, [])) if values and folder.is_dir() else ():
        with suppress(Refused, Unreadable):
            before = swap.current(path) if bounds.covers(root.path, path) else None
            if before and (after := redacted(before, values)) != before:
                writes.append(Write(path, before, after, mtime_ns=path.stat().st_mtime_ns))
    return writes
