"""Applies approved proposals as one change."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from memory_hygiene.changes.compose import Composition
from memory_hygiene.changes.edits import carried
from memory_hygiene.changes.journal import Record, images_file
from memory_hygiene.changes.redactions import is_redaction
from memory_hygiene.changes.writer import Changed, Writer
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Archive, Edit, Proposal, Root, Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import digest_of
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state import redacted

_ATTEMPTS = 5


@dataclass(frozen=True)
class Revision:
    """How one page moved under our own edit, so that other proposals for it can follow."""

    before: str
    after: str
    splices: tuple[Splice, ...]
    first_line: int  # of the first splice


@dataclass(frozen=True)
class Copy:
    path: Path
    digest: str  # the page's own, unless a secret was redacted on the way


@dataclass(frozen=True)
class Applied:
    record: Record | None = None  # None when no file changed
    accepted: tuple[Proposal, ...] = ()
    refused: dict[str, str] = field(default_factory=dict)  # proposal id -> why
    archived: dict[Path, str] = field(default_factory=dict)  # page -> the id of the proposal that moved it
    revisions: dict[Path, Revision] = field(default_factory=dict)
    copies: dict[Path, Copy] = field(default_factory=dict)  # page -> its copy in the archive

    def carry(self, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        for path in {edit.path for edit in edits} & self.revisions.keys():
            revision = self.revisions[path]
            edits = carried(edits, path, revision.splices, revision.before, revision.after)
        return tuple(edits)

    def digest(self, path: Path, digest: str) -> str:
        revision = self.revisions.get(path)
        return revision.after if revision and revision.before == digest else digest

    def remaining(self, proposals: Iterable[Proposal]) -> tuple[Proposal, ...]:
        """What is still pending, rebased so that it composes with what was just applied."""
        settled = {each.id for each in self.accepted} | self.refused.keys()
        left = (self._following(each) for each in proposals if each.id not in settled)
        return tuple(
            replace(each, edits=self.carry(each.edits), digest=self.digest(each.path, each.digest))
            for each in left
            if each.path not in self.archived
        )

    def _following(self, proposal: Proposal) -> Proposal:
        """A redaction that is still pending follows its page to the archive."""
        if not (copy := self.copies.get(proposal.path)) or not is_redaction(proposal):
            return proposal
        return replace(proposal, path=copy.path, edits=tuple(replace(edit, path=copy.path) for edit in proposal.edits))


def about_to_change(proposals: Iterable[Proposal], roots: Iterable[Root]) -> Composition:
    with Cache() as cache:
        return Composition({root.path: root for root in roots}, cache).add_all(proposals)


def apply(
    writer: Writer,
    proposals: Sequence[Proposal],
    roots: Sequence[Root],
    settings: Settings,
    snapshot: Path | None,
    kind: str = "apply",
) -> Applied:
    """An item whose page changed since it was shown is refused; the rest go ahead."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        composed = about_to_change(proposals, roots)
        writes = composed.writes(settings.as_of)
        if writes and snapshot is None:
            raise Refused("a page changed back after the snapshot gate; nothing was written, so try again")
        revisions = {
            each.path: _revision(composed, each.path, each.after)
            for each in writes
            if each.before and each.after and each.path in composed.splices
        }
        try:
            # A stamp is meant to restart the clock; any other edit must leave the page's age as it is.
            if kind != "stamp":
                _keep_ages(revisions, roots, settings)
            record = writer.commit(kind, writes, snapshot=snapshot) if writes else None
            break
        except Changed:
            if not attempts_left:
                raise
    if record and (pages := {each.path for each in composed.accepted if is_redaction(each)}):
        digests = (step.before for step in record.steps if step.path in pages)
        redacted.add(settings.state_dir, images_file(settings.state_dir, record), digests)
    archived = {path: proposal.id for path, proposal in composed.leaving.items()}
    copies = {
        each.copy_of: Copy(each.path, digest_of(each.after or b""))
        for each in writes
        if each.copy_of in archived and each.copy_of
    }
    applied = Applied(record, tuple(composed.accepted), composed.refused, archived, revisions, copies)
    for root in roots:
        confirms = (each for each in applied.accepted if each.action == "confirm" and each.root == root.path)
        confirm(root.path, {each.path: applied.digest(each.path, each.digest) for each in confirms}, settings)
    return applied


def confirm(root: Path, digests: dict[Path, str], settings: Settings) -> None:
    """Restarts the clock of these exact bytes without touching them. Call with the state lock held."""
    if digests:
        ledger = ledgers.load(settings.state_dir, root)
        ledger.confirmed |= {ledgers.page_key(path, digest): settings.as_of for path, digest in digests.items()}
        ledgers.save(settings.state_dir, ledger)


def tally(proposals: Collection[Proposal], archived: dict[Path, str]) -> dict[str, int]:
    """What these applied proposals add to their run's log."""
    moved = [
        each
        for each in proposals
        for edit in each.edits
        if isinstance(edit, Archive) and archived.get(edit.path) == each.id
    ]
    return {
        "demoted_to_archive": len(moved),
        "orphans_indexed": sum(each.action == "index" and each.path not in archived for each in proposals),
        "merged": sum(each.action == "merge" for each in moved),
    }


def _revision(composed: Composition, path: Path, after: bytes) -> Revision:
    page, splices = composed.page(path), tuple(composed.splices[path])
    return Revision(page.digest, digest_of(after), splices, page.line_of(splices[0].start))


def _keep_ages(revisions: dict[Path, Revision], roots: Sequence[Root], settings: Settings) -> None:
    """Done before the write: the ages are keyed by the new digests, so they do no harm if it fails."""
    with Cache() as cache:
        for root in roots:
            if entries := classify(Memory(root, settings, cache, only=frozenset(revisions))):
                ledger = ledgers.load(settings.state_dir, root.path)
                for entry in entries:
                    key = ledgers.page_key(entry.path, revisions[entry.path].after)
                    ledger.repaired[key] = (entry.dated, entry.age_source)
                    if entry.dated and entry.age_source == "confirmation":
                        ledger.confirmed[key] = entry.dated
                ledgers.save(settings.state_dir, ledger)
