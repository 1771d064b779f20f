"""Applies approved proposals as one change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from memory_hygiene.changes import growth
from memory_hygiene.changes.compose import Composition, is_redaction
from memory_hygiene.changes.draft import retrying
from memory_hygiene.changes.edits import carried, is_strike, lies_within
from memory_hygiene.changes.journal import Record, images_file
from memory_hygiene.changes.writer import Writer
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Edit, Proposal, Root, Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS, index_age
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import digest_of
from memory_hygiene.state import dismissals, redacted
from memory_hygiene.state import ledger as ledgers


@dataclass(frozen=True)
class EditedPage:
    """How one page moved under our own edit, so that other proposals for it can follow."""

    before: str
    after: str
    splices: tuple[Splice, ...]
    first_line: int  # of the first splice


@dataclass(frozen=True)
class ArchivedCopy:
    path: Path
    digest: str  # the page's own, unless a secret was redacted on the way


@dataclass(frozen=True)
class Applied:
    record: Record | None = None  # None when no file changed
    accepted: tuple[Proposal, ...] = ()
    refused: dict[str, str] = field(default_factory=dict)  # proposal id -> why
    archived: dict[Path, str] = field(default_factory=dict)  # page -> the id of the proposal that moved it
    edited: dict[Path, EditedPage] = field(default_factory=dict)
    copies: dict[Path, ArchivedCopy] = field(default_factory=dict)  # page -> its copy in the archive
    warnings: tuple[str, ...] = ()  # what the edits do together, and none of them alone need have shown

    def carry(self, edits: Sequence[Edit]) -> tuple[Edit, ...]:
        for path in {edit.path for edit in edits} & self.edited.keys():
            page = self.edited[path]
            edits = carried(edits, path, page.splices, page.before, page.after)
        return tuple(edits)

    def digest(self, path: Path, digest: str) -> str:
        page = self.edited.get(path)
        return page.after if page and page.before == digest else digest

    def remaining(self, proposals: Iterable[Proposal]) -> tuple[Proposal, ...]:
        """What is still pending, rebased so that it composes with what was just applied."""
        settled = {each.id for each in self.accepted} | self.refused.keys()
        left = (self._following(each) for each in proposals if each.id not in settled and not self._struck(each))
        return tuple(
            replace(
                each,
                edits=self.carry(each.edits),
                instead=self.carry(each.instead),
                digest=self.digest(each.path, each.digest),
            )
            for each in left
            if each.path not in self.archived
        )

    def _struck(self, proposal: Proposal) -> bool:
        """Whether all the words that it would change have just gone to the archive."""
        page = self.edited.get(proposal.path)
        strikes = [each for each in page.splices if is_strike(each)] if page and page.before == proposal.digest else []
        is_gone = (
            isinstance(edit, Splice) and any(lies_within(edit, each) for each in strikes) for edit in proposal.edits
        )
        return bool(proposal.edits) and not is_redaction(proposal) and all(is_gone)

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
    applied = retrying(lambda: _commit(writer, about_to_change(proposals, roots), settings, snapshot, kind))
    record, pages = applied.record, {each.path for each in applied.accepted if is_redaction(each)}
    if record and pages:
        digests = (step.before for step in record.steps if step.path in pages)
        redacted.add(settings.state_dir, images_file(settings.state_dir, record), digests)
    for root in roots:
        confirms = (each for each in applied.accepted if each.action == "confirm" and each.root == root.path)
        shown = {each.path: applied.digest(each.path, each.digest) for each in confirms}
        if root.index in shown and (index := _index_of(root, settings)).digest == shown[index.path]:
            shown[index.path] = index_age.digest(index)
        confirm(root.path, shown, settings)
    if seen := [each for each in applied.accepted if each.action == "investigate" and each.finding]:
        said = {each.finding: dismissals.Dismissal(each.path, "seen", settings.as_of) for each in seen}
        dismissals.save(settings.state_dir, said | dismissals.load(settings.state_dir))
    return applied


def _index_of(root: Root, settings: Settings) -> pages.Page:
    with Cache() as cache:
        index = Memory(root, settings, cache).index
    assert index
    return replace(index, cache=None)


def confirm(root: Path, digests: dict[Path, str], settings: Settings) -> None:
    """Restarts the clock of these exact bytes without touching them. Call with the state lock held."""
    if digests:
        ledger = ledgers.load(settings.state_dir, root)
        ledger.confirmed |= {ledgers.page_key(path, digest): settings.as_of for path, digest in digests.items()}
        ledgers.save(settings.state_dir, ledger)


def _commit(writer: Writer, composed: Composition, settings: Settings, snapshot: Path | None, kind: str) -> Applied:
    writes = composed.writes(settings.as_of)
    if writes and snapshot is None:
        raise Refused("a page changed back after the snapshot gate; nothing was written, so try again")
    edited, copies = {}, {}
    for write in writes:
        digest = digest_of(write.after or b"")
        if write.copy_of and write.copy_of in composed.leaving:
            copies[write.copy_of] = ArchivedCopy(write.path, digest)
        elif write.before and write.after and write.path in composed.splices:
            page, splices = composed.page(write.path), tuple(composed.splices[write.path])
            edited[write.path] = EditedPage(page.digest, digest, splices, page.line_of(splices[0].start))
    # A stamp is meant to restart the clock; any other edit must leave the page's age as it is.
    if kind != "stamp":
        _keep_ages(edited, {each.path: each.after for each in writes if each.after}, composed.roots.values(), settings)
    record = writer.commit(kind, writes, snapshot=snapshot) if writes else None
    archived = {path: proposal.id for path, proposal in composed.leaving.items()}
    indexes = [root.index for root in composed.roots.values() if LAYOUTS[root.layout].cuts_index]
    grown = (growth.warning(composed.page(path), composed.splices[path]) for path in edited if path in indexes)
    warnings = tuple(f"Note that {said}. `memory-hygiene review` offers a shorter index." for said in grown if said)
    return Applied(record, tuple(composed.accepted), composed.refused, archived, edited, copies, warnings)


def _keep_ages(
    edited: dict[Path, EditedPage], after: dict[Path, bytes], roots: Iterable[Root], settings: Settings
) -> None:
    """Done before the write: the ages are keyed by the new digests, so they do no harm if it fails."""
    with Cache() as cache:
        for root in roots:
            if entries := classify(memory := Memory(root, settings, cache, only=frozenset(edited))):
                ledger = ledgers.load(settings.state_dir, root.path)
                for entry in entries:
                    key = ledgers.page_key(entry.path, edited[entry.path].after)
                    ledger.repaired[key] = (entry.as_written.dated, entry.as_written.age_source)
                    ledger.repaired_on[key] = settings.as_of
                    if entry.path == root.index:
                        index = pages.parse(entry.path, after[entry.path], known=memory.known_secrets)
                        key = ledgers.page_key(entry.path, index_age.digest(index))
                        ledger.repaired[key] = (entry.dated, entry.age_source)
                    if entry.dated and entry.age_source == "confirmation":
                        ledger.confirmed[key] = entry.dated
                ledgers.save(settings.state_dir, ledger)
