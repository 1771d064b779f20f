"""The guarded swap. The flow calls `prepare`, takes a snapshot and gates it, and then calls `swap_in`."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from memory_hygiene.changes.writer import Write, Writer
from memory_hygiene.compaction import index, legacy, proposal
from memory_hygiene.compaction import source as sources
from memory_hygiene.compaction.outcome import Accepted
from memory_hygiene.compaction.source import Source, is_claim_page, is_page
from memory_hygiene.core.errors import HygieneError, Refused, Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE, ClaimPages
from memory_hygiene.layouts.claim_pages_text import ClaimPage
from memory_hygiene.pages.page import digest_of
from memory_hygiene.repo.git import GitError, checkout_of, is_mid_merge
from memory_hygiene.text.encoding import decode


@dataclass(frozen=True)
class Swap:
    top: Path
    roots: tuple[Root, ...]  # what the snapshot must span
    writes: tuple[Write, ...]
    before: int
    after: int

    @property
    def changes_files(self) -> bool:
        return bool(self.writes)

    def touched(self) -> dict[Path, str]:
        return {write.path: digest_of(write.before) for write in self.writes if write.before is not None}


def prepare(top: Path) -> Swap:
    """Raises Refused unless the store is still what the proposal was made from, and the proposal loses nothing."""
    proposed, source = proposal.read(top), sources.read(top)
    again = "run `memory-hygiene compact` again"
    try:
        differing = source.differences(proposed.commit, filters=True)
    except GitError as error:
        raise Refused(f"the source commit {proposed.commit[:10]} cannot be read ({error}); {again}") from error
    if differing:
        names = ", ".join(differing[:5]) + ", …" * (len(differing) > 5)
        raise Refused(f"memory differs from the source commit {proposed.commit[:10]}: {names}; commit it and {again}")
    if source.fingerprint != proposed.fingerprint:
        raise Refused(f"the proposal was made from other files than {top} holds now; {again}")
    if is_mid_merge(top):
        raise Refused(f"{top} is in the middle of a merge, rebase or cherry-pick; finish that first")
    files = {name: data for name, data in source.files.items() if name == ARCHIVE} | proposed.files
    parts = index.take_apart(source.text(INDEX))
    if loss := next(_losses(source, parts, files), ""):
        raise Refused(f"the proposal would lose {loss}; put it back, move it to the proposed archive, or {again}")
    # The archive lands first and pages go last, so that at no moment is a text nowhere.
    order = sorted({*files, *source.files}, key=lambda name: (name != ARCHIVE, name not in files, name == INDEX, name))
    writes = [
        Write(top / name, source.exact.get(name), source.placeholders.reveal(files[name]) if name in files else None)
        for name in order
        if files.get(name) != source.files.get(name)
    ]
    roots = [source.root()]
    if ARCHIVE in source.files:
        roots.append(Root(top / ARCHIVE, "EXISTS", ClaimPages.name, top, 1, (top / ARCHIVE,), single_file=True))
    before, after = (sum(map(is_claim_page, {*each, *source.unreadable})) for each in (source.files, files))
    return Swap(top, tuple(roots), tuple(writes), before + len(parts.topics), after)


def swap_in(writer: Writer, swap: Swap, snapshot: Path | None) -> Accepted:
    made = ""
    if swap.writes:
        message = f"memory.compact: {swap.before} → {swap.after} pages"
        writer.commit("compact", swap.writes, snapshot=snapshot, to_git=(swap.top, message))
        made = checkout.head if (checkout := checkout_of(swap.top)) else ""
    try:
        proposal.clear(swap.top)
    except HygieneError as error:
        logging.getLogger(__name__).warning("The proposal was accepted, but %s", error)
    return Accepted(swap.top, swap.before, swap.after, made, snapshot)


def _losses(source: Source, parts: index.Parts, files: Mapping[str, bytes]) -> Iterator[str]:
    """The owner may edit a proposal before accepting it, so this is measured again."""
    texts = {name: _flat(data) for name, data in files.items()}
    archive = texts.get(ARCHIVE, "")
    if Counter(source.text(ARCHIVE).split()) - Counter(archive.split()):
        yield f"text of {ARCHIVE}"
    for name, data in source.files.items():
        if name in (INDEX, ARCHIVE) or files.get(name) == data:
            continue
        if name not in files:
            if data.strip() and (not _decoded(data) or _flat(data) not in archive):
                yield name
        elif not _holds(f"{texts[name]} {archive}", ClaimPage(_decoded(data))):
            yield f"evidence of {name}"
    for draft in legacy.convert(parts.topics, source.names):
        places = (text for name, text in texts.items() if is_page(name) and " ".join(draft.page.claim.split()) in text)
        if " ".join(draft.original.split()) not in archive and not any(_holds(text, draft.page) for text in places):
            yield f"the topic {draft.slug} of {INDEX}, or its evidence"


def _holds(text: str, page: ClaimPage) -> bool:
    """Word by word, because a link in an entry may have been pointed elsewhere."""
    words = (word for entry in page.evidence.entries for word in entry.text.split())
    return all(word in text for word in words if "[" not in word and "]" not in word)


def _decoded(data: bytes) -> str:
    try:
        return decode(data).text
    except Unreadable:
        return ""


def _flat(data: bytes) -> str:
    return " ".join(_decoded(data).split())
