"""Works out what approved proposals do to the files as they are now. Writes nothing."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Self

from memory_hygiene.changes import archive, bounds
from memory_hygiene.changes.draft import Draft
from memory_hygiene.changes.edits import edited, is_strike, lies_within, located, overlap
from memory_hygiene.changes.writer import Write
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.core.model import Append, Archive, Proposal, Root, Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.walk import walk
from memory_hygiene.text.encoding import decode
from memory_hygiene.text.secrets import REDACTED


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
    _secrets: dict[Path, dict[str, str]] = field(default_factory=dict, repr=False)  # root -> what is redacted
    _redacting: set[Path] = field(default_factory=set)

    def add_all(self, proposals: Iterable[Proposal]) -> Self:
        for proposal in sorted(proposals, key=_precedence):
            try:
                self.add(proposal)
            except Refused as refusal:
                self.refused[proposal.id] = str(refusal)
        return self

    def page(self, path: Path) -> Page:
        if path not in self._pages:
            self._pages[path] = pages.read(path, self.cache) if os.path.lexists(path) else Page(path)
        return self._pages[path]

    @property
    def changes_files(self) -> bool:
        return bool(self.splices or self.leaving or self._secrets)

    def touched(self) -> dict[Path, str]:
        """The existing files of the roots that will change, with their digests."""
        digests = {path: self.page(path).digest for path in (*self.splices, *self.leaving)}
        return {path: digest for path, digest in digests.items() if digest}

    def writes(self, today: date) -> list[Write]:
        paths = dict.fromkeys((*self.leaving, *self.splices))
        draft = Draft(map(self.page, paths))
        for path in paths:
            root = self._homes[path]
            secrets = self._secrets.get(root.path, {})
            if path in self.leaving:
                place = archive.free_place(root, path, draft.files)
                draft.archive(path, place)
                draft.redact(place, secrets)
                continue
            if trimmed := _trimmed(self.page(path), self.splices[path]):
                place = archive.free_place(root, path, draft.files, f".trimmed-{today}")
                draft.keep_copy(place, path, trimmed)
                draft.redact(place, secrets)
            draft.edit(path, self.splices[path])
            if path in self._redacting:
                # Another edit may have moved the secret to a place that its redaction does not cover.
                draft.redact(path, secrets)
            if path == root.index:
                draft.share(path)
            else:
                draft.keep_time(path)
        for home, secrets in self._secrets.items():
            _redact_earlier_copies(draft, self.roots[home], secrets)
        return draft.writes()

    def add(self, proposal: Proposal) -> None:
        """Raises Refused, and adds nothing, if the proposal no longer fits."""
        root = self.roots.get(proposal.root)
        if root is None or root.state != "EXISTS":
            raise Refused(f"{proposal.root} is no longer there")
        redacts = is_redaction(proposal)
        in_archive = redacts and proposal.path.is_relative_to(archive.folder_of(root))
        for edit in proposal.edits:
            if not (in_archive or root.holds(edit.path)) or not bounds.covers(root.path, edit.path):
                raise Refused(f"{edit.path} is not a plain file of {root.path}")
        real_file = proposal.edits or os.path.lexists(proposal.path)  # a database's record is not one
        if proposal.digest and real_file and self.page(proposal.path).digest != proposal.digest:
            raise Refused(f"{proposal.path} changed since the proposal was made")
        if proposal.path not in self.leaving and not in_archive:
            self._add_edits(proposal, root)
        if redacts:
            self._secrets.setdefault(root.path, {}).update(redacted_values([proposal], root, self.cache))
            self._redacting.add(proposal.path)
        self.accepted.append(proposal)

    def _add_edits(self, proposal: Proposal, root: Root) -> None:
        added: dict[Path, list[Splice]] = defaultdict(list)
        for edit in proposal.edits:
            page = self.page(edit.path)
            if page.problem:
                raise Refused(f"{edit.path} cannot be read: {page.problem}")
            if edit.path in self.leaving:
                continue
            if isinstance(edit, Archive):
                if page.digest != edit.digest:
                    raise Refused(f"{edit.path} changed since the proposal was made")
            elif splice := self._splice(page, edit, added[edit.path], redacts=is_redaction(proposal)):
                added[edit.path].append(splice)
        for path, splices in added.items():
            edited(self.page(path).data, splices)  # refuses text that the file's encoding cannot hold
        self._homes |= dict.fromkeys((edit.path for edit in proposal.edits), root)
        self.leaving |= {edit.path: proposal for edit in proposal.edits if isinstance(edit, Archive)}
        for path in filter(added.get, added):
            self.splices[path] += added[path]
            self._unlinked += (each for each in added[path] if proposal.path in self.leaving and not each.text)

    def _splice(self, page: Page, edit: Splice | Append, own: list[Splice], *, redacts: bool) -> Splice | None:
        """None when the edit is already there, or is to text that leaves for the archive."""
        others = [*self.splices.get(page.path, ()), *own]
        if isinstance(edit, Append):
            lines, end = edit.text.removesuffix("\n"), len(page.text)
            if f"\n{lines}\n" in f"\n{page.text}\n":
                return None
            unended = page.text and not page.text.endswith("\n")
            splice = page.splice(end, end, f"\n{lines}" if unended else f"{lines}\n")
        else:
            splice = located(page, edit)
        if any(overlap(splice, other) for other in own):  # no diff could show that
            raise Refused(f"two of its edits of {page.path} overlap")
        leaving = others if redacts else [*self._unlinked, *filter(is_strike, others)]
        if splice in others or any(lies_within(splice, gone) for gone in leaving):
            return None
        if any(overlap(splice, other) for other in others):
            raise Refused(f"it overlaps another approved edit of {page.path}; the next run will offer it again")
        return splice


def is_redaction(proposal: Proposal) -> bool:
    only_redacts = all(isinstance(edit, Splice) and edit.text == REDACTED for edit in proposal.edits)
    return proposal.rule == "secret" and bool(proposal.edits) and only_redacts


def redacted_values(proposals: Iterable[Proposal], root: Root, cache: Cache) -> dict[str, str]:
    """The secrets that these proposals would take out of the files as they are now, each with a kind."""
    values = {}
    for edit in (edit for each in proposals if is_redaction(each) for edit in each.edits):
        if isinstance(edit, Splice) and bounds.covers(root.path, edit.path):
            page = pages.read(edit.path, cache)
            with suppress(Refused, Unreadable):
                splice = located(page, edit)
                values[decode(page.data).text[splice.start : splice.end]] = "secret"
    return values


def _redact_earlier_copies(draft: Draft, root: Root, secrets: Mapping[str, str]) -> None:
    """An approved redaction takes its secret out of the archive too."""
    folder = archive.folder_of(root)
    for path in map(Path, walk(folder, [])) if secrets and folder.is_dir() else ():
        if bounds.covers(root.path, path):
            with suppress(Refused, Unreadable):
                draft.redact(path, secrets)
                draft.keep_time(path)


def _precedence(proposal: Proposal) -> tuple[bool, bool, bool, int]:
    """A merge does all that archiving its page would, and more. A redaction follows the text wherever it goes.

    The longest strike comes first, since no edit of its words is needed then.
    """
    struck = (edit.end - edit.start for edit in proposal.edits if isinstance(edit, Splice) and is_strike(edit))
    stays = not any(isinstance(edit, Archive) for edit in proposal.edits)
    return stays, proposal.action != "merge", is_redaction(proposal), -max(struck, default=0)


def _trimmed(page: Page, splices: Iterable[Splice]) -> str:
    text = decode(page.data).text
    kept = (text[each.start : each.end] for each in sorted(splices, key=lambda each: each.start) if each.keep)
    return "".join(piece if piece.endswith("\n") else f"{piece}\n" for piece in kept if piece.strip())
