"""Works out what approved proposals do to the files as they are now. Writes nothing."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memory_hygiene.cache import Cache
from memory_hygiene.changes import archive
from memory_hygiene.changes.edits import located, overlap
from memory_hygiene.changes.writer import Write
from memory_hygiene.errors import Refused
from memory_hygiene.model import Append, Archive, Proposal, Root, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.encoding import decode
from memory_hygiene.pages.page import Page


@dataclass
class Composition:
    """Approved edits to one page compose, and archiving a page outranks editing it."""

    roots: Mapping[Path, Root]
    cache: Cache
    accepted: list[Proposal] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)  # proposal id -> why
    splices: dict[Path, list[Splice]] = field(default_factory=lambda: defaultdict(list))
    leaving: dict[Path, Proposal] = field(default_factory=dict)
    _pages: dict[Path, Page] = field(default_factory=dict)
    _unlinked: list[Splice] = field(default_factory=list)  # what archiving takes out of an index
    _homes: dict[Path, Root] = field(default_factory=dict)

    def add_all(self, proposals: Iterable[Proposal]) -> Composition:
        for proposal in sorted(proposals, key=_precedence):
            try:
                self._add(proposal)
                self.accepted.append(proposal)
            except Refused as refusal:
                self.refused[proposal.id] = str(refusal)
        return self

    def page(self, path: Path) -> Page:
        if path not in self._pages:
            self._pages[path] = pages.read(path, self.cache) if os.path.lexists(path) else Page(path)
        return self._pages[path]

    @property
    def changes_files(self) -> bool:
        return bool(self.splices or self.leaving)

    def touched(self) -> dict[Path, str]:
        """The existing files that will change, with their digests."""
        digests = {path: self.page(path).digest for path in (*self.splices, *self.leaving)}
        return {path: digest for path, digest in digests.items() if digest}

    def writes(self, today: date) -> list[Write]:
        """Copies come first and removals last, so that no text is ever on the disk nowhere."""
        copies: dict[Path, Write] = {}
        edits, removals = [], []
        for path in dict.fromkeys((*self.leaving, *self.splices)):
            page, root, splices = self.page(path), self._homes[path], self.splices.get(path, [])
            status = os.stat(path) if page.digest else None
            mode, mtime_ns = (status.st_mode & 0o7777, status.st_mtime_ns) if status else (None, None)
            if path in self.leaving:
                place = archive.free_place(root, path, copies)
                copies[place] = Write(place, None, page.data, mode, mtime_ns)
                removals.append(Write(path, page.data, None))
                continue
            if trimmed := _trimmed(page, splices):
                place = archive.free_place(root, path, copies, f".trimmed-{today}")
                copies[place] = Write(place, None, trimmed.encode(), mode)
            before, after, index = page.data if status else None, _edited(page, splices), path == root.index
            if after != before:
                edits.append(Write(path, before, after, mtime_ns=None if index else mtime_ns, shared=index))
        return [*copies.values(), *edits, *removals]

    def _add(self, proposal: Proposal) -> None:
        root = self.roots.get(proposal.root)
        if root is None or root.state != "EXISTS":
            raise Refused(f"{proposal.root} is no longer there")
        real_file = proposal.edits or os.path.lexists(proposal.path)  # a database's record is not one
        if proposal.digest and real_file and self.page(proposal.path).digest != proposal.digest:
            raise Refused(f"{proposal.path} changed since the proposal was made")
        if proposal.path in self.leaving:
            return
        added: dict[Path, list[Splice]] = defaultdict(list)
        for edit in proposal.edits:
            page = self.page(edit.path)
            if not root.holds(edit.path) or Path(os.path.realpath(edit.path)) != edit.path:
                raise Refused(f"{edit.path} is not a plain file of {root.path}")
            if page.problem:
                raise Refused(f"{edit.path} cannot be read: {page.problem}")
            if edit.path in self.leaving:
                continue
            if isinstance(edit, Archive):
                if page.digest != edit.digest:
                    raise Refused(f"{edit.path} changed since the proposal was made")
            elif splice := self._splice(page, edit, added[edit.path]):
                added[edit.path].append(splice)
        for path, splices in added.items():
            _edited(self.page(path), splices)  # refuses text that the file's encoding cannot hold
        self._homes |= dict.fromkeys((edit.path for edit in proposal.edits), root)
        self.leaving |= {edit.path: proposal for edit in proposal.edits if isinstance(edit, Archive)}
        for path in filter(added.get, added):
            self.splices[path] += added[path]
            self._unlinked += (each for each in added[path] if proposal.path in self.leaving and not each.text)

    def _splice(self, page: Page, edit: Splice | Append, own: list[Splice]) -> Splice | None:
        """None when the edit is already there, or is to an index line that leaves with its page."""
        others = [*self.splices.get(page.path, ()), *own]
        if isinstance(edit, Append):
            lines, end = edit.text.removesuffix("\n"), len(page.text)
            if f"\n{lines}\n" in f"\n{page.text}\n":
                return None
            unended = page.text and not page.text.endswith("\n")
            splice = page.splice(end, end, f"\n{lines}" if unended else f"{lines}\n")
        else:
            splice = located(page, edit)
        if splice in others or any(_mends(splice, gone) for gone in self._unlinked):
            return None
        if any(overlap(splice, other) for other in others):
            raise Refused(f"it overlaps another approved edit of {page.path}; the next run will offer it again")
        return splice


def _precedence(proposal: Proposal) -> tuple[bool, bool]:
    """A merge does all that archiving its page would, and more."""
    return not any(isinstance(edit, Archive) for edit in proposal.edits), proposal.action != "merge"


def _mends(splice: Splice, other: Splice) -> bool:
    inside = splice.path == other.path and other.start <= splice.start and splice.end <= other.end
    return inside and overlap(splice, other) and "\n" not in splice.text


def _edited(page: Page, splices: Iterable[Splice]) -> bytes:
    return decode(page.data).spliced((splice.start, splice.end, splice.text) for splice in splices)


def _trimmed(page: Page, splices: Iterable[Splice]) -> str:
    text = decode(page.data).text
    kept = (text[each.start : each.end] for each in sorted(splices, key=lambda each: each.start) if each.keep)
    return "".join(piece if piece.endswith("\n") else f"{piece}\n" for piece in kept if piece.strip())
