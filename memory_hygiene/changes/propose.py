"""Turns findings into proposals, and drops every edit that a promise forbids."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from memory_hygiene.changes import growth, stamp, unindexing
from memory_hygiene.changes.diffs import diff_of
from memory_hygiene.changes.edits import anchored
from memory_hygiene.core import digests
from memory_hygiene.core.disk import has_hard_links
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import (
    PROTECTED_TYPES,
    SEVERITIES,
    Append,
    Archive,
    Edit,
    Entry,
    Finding,
    Proposal,
    Repair,
    Results,
    Root,
    Splice,
)
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import lifecycle, links
from memory_hygiene.pages.quoting import name_of
from memory_hygiene.repo.status import ignored_among
from memory_hygiene.state import dismissals
from memory_hygiene.state.ledger import Ledger, page_key
from memory_hygiene.text.secrets import MASKED, mask_known

# These repairs leave what a page says as it is, so they may touch a feedback or user page.
_MENDING = {"secret", "link-dangling", "link-moved", "frontmatter-broken"}
STAMP = "stamp"  # in place of a rule
_HELPED = "A model says that it holds: its quotations are real, but nothing checked its reasoning"
_REST = timedelta(days=14)
_ORDER = ("archive", "update", "merge", "index", "investigate", "confirm")


class Proposer:
    """Makes proposals for one classified root."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def make(self, finding: Finding, repair: Repair) -> Proposal:
        """Raises Refused if the repair breaks a promise or no longer fits the page."""
        memory = self.memory
        for edit in repair.edits:
            self.permit(edit, finding.rule)
            if not isinstance(edit, Append) and edit.digest != memory.by_path[edit.path].digest:
                raise Refused(f"{edit.path} changed during the run")
        if repair.action == "update" and finding.rule not in ("", STAMP, *_MENDING):
            for splice in (each for each in repair.edits if isinstance(each, Splice)):
                self._keep_anchor(splice)
                if mask_known(splice.text, memory.known_secrets) != splice.text:
                    raise Refused(f"it would copy a secret from the code into {splice.path}")
        if repair.action in ("merge", "index"):
            self._keep_private(finding.path, repair.edits)
        edits = self._bound([*repair.edits, *self._unindexing(repair.edits)])
        page = memory.by_path.get(finding.path)
        # An edit of the index is bound to its lines, but a confirmation is of the text that was shown.
        digest = page.digest if page and (page is not memory.index or repair.action == "confirm") else ""
        content = (repair.action, str(finding.path), digest, finding.rule, finding.subject, finding.evidence, edits)
        return Proposal(
            digests.of(content)[:10],
            repair.action,
            finding.path,
            memory.root.path,
            (repair.reason or finding.message) + _hard_links(edits) + self._overflow(edits),
            finding.evidence,
            diff_of(edits, memory.by_path, memory.root.folder),
            edits,
            digest,
            finding.rule,
            finding.severity,
            finding.commit,
            line=finding.line,
            cause=finding.cause,
            hunk=finding.hunk,
            way=repair.way,
            instead=self._bound(repair.instead),
            finding=dismissals.key_of(finding) if finding.rule not in ("", STAMP) else "",
        )

    def permit(self, edit: Edit, rule: str) -> None:
        """Raises Refused if the edit breaks a promise."""
        memory = self.memory
        page = memory.by_path.get(edit.path)
        entry = memory.entries.get(edit.path) if edit.path != memory.root.index else None  # the index is never archived
        if not memory.layout.writable:
            raise Refused(f"the {memory.layout.name} layout is only flagged, never edited")
        if not memory.root.holds(edit.path) or (page is None and not isinstance(edit, Append)):
            raise Refused(f"{edit.path} is not a page of {memory.root.path}")
        if page and (page.problem or page.linked):
            raise Refused(f"{edit.path} cannot be edited: {page.problem or 'it is a symlink'}")
        if isinstance(edit, Splice) and MASKED in edit.text and not edit.keep and rule != "secret":
            raise Refused(f"it would overwrite a secret in {edit.path} with its mask")
        if isinstance(edit, Archive) and not (entry and page and memory.layout.may_archive(page)):
            raise Refused(f"{edit.path} is of a kind that is never archived")
        if entry and entry.type in PROTECTED_TYPES:
            mends = isinstance(edit, Splice) and page and (rule in _MENDING or self._retargets(edit))
            if not mends:
                raise Refused(f"{edit.path} is a {entry.type} page: it is flagged, never rewritten or archived")

    def _overflow(self, edits: Iterable[Edit]) -> str:
        index = self.memory.index if self.memory.layout.cuts_index else None
        return f" ({said})" if index and (said := growth.warning(index, edits)) else ""

    def _keep_anchor(self, splice: Splice) -> None:
        """A heading's words are its address."""
        page = self.memory.by_path[splice.path]
        block = page.outline.block_at(max(splice.start - (splice.start == splice.end), 0))
        line = page.lines[page.line_of(block.start) - 1] if block and block.kind == "heading" else ""
        if not (title := line.strip("# \t")):
            return
        slug = re.sub(r"[^\w -]", "", title).replace(" ", "-")
        address = rf"#(?:{re.escape(slug)}|{re.escape(title)})(?![\w-])"
        # The whole pattern is too slow to run on every page of a warm scan.
        for other in (each for each in self.memory.by_path.values() if re.search(f"(?i){address}", each.text)):
            opening = rf"{re.escape(page.path.stem)}(?:\.\w+)?" + r"|\]\(|\[\[|\]: " * (other is page)
            if re.search(rf"(?i)(?:{opening}){address}", other.text):
                raise Refused(f"{other.path} links to this heading of {page.path}")

    def _keep_private(self, page: Path, edits: Iterable[Edit]) -> None:
        for edit in edits if page in self._ignored else ():
            adds = isinstance(edit, Append) or (isinstance(edit, Splice) and edit.start == edit.end)
            if adds and edit.path not in self._ignored:
                raise Refused(f"git ignores {page}, so its text is not added to {edit.path}")

    @cached_property
    def _ignored(self) -> set[Path]:
        root = self.memory.root
        return ignored_among(root.folder, [*self.memory.by_path, root.folder / INDEX])

    def _retargets(self, splice: Splice) -> bool:
        found = links.find(self.memory.by_path[splice.path])
        return any((link.target_start, link.target_end) == (splice.start, splice.end) for link in found)

    def _unindexing(self, edits: Sequence[Edit]) -> Iterator[Splice]:
        index = self.memory.index
        if index is None or index.linked:
            return
        edited = [edit for edit in edits if isinstance(edit, Splice) and edit.path == index.path]
        for path in (edit.path for edit in edits if isinstance(edit, Archive)):
            linking = self._index_links[path]
            left = [link for link in linking if not any(at.start < link.end and link.start < at.end for at in edited)]
            yield from unindexing.edits(index, left, self.memory.by_path[path])

    @cached_property
    def _index_links(self) -> dict[Path | None, list[links.Link]]:
        found: dict[Path | None, list[links.Link]] = defaultdict(list)
        if index := self.memory.index:
            resolver = links.Resolver(self.memory.pages)
            for link in links.find(index):
                found[resolver.resolve(index.path, link)].append(link)
        return found

    def _bound(self, edits: Iterable[Edit]) -> tuple[Edit, ...]:
        index = self.memory.index
        return tuple(
            anchored(index, edit) if index and isinstance(edit, Splice) and edit.path == index.path else edit
            for edit in edits
        )


def propose(
    memory: Memory, entries: Sequence[Entry], results: Results, ledger: Ledger
) -> tuple[list[Proposal], dict[Finding, str]]:
    """The proposals, and the id that each finding's repair was given."""
    dismissed = dismissals.load(memory.settings.state_dir) if results.findings else {}
    proposer, proposals, ids = Proposer(memory), list[Proposal](), dict[Finding, str]()
    for finding in (*results.findings, *_archive_candidates(memory, entries, results)):
        if finding.severity == "note":
            continue
        if finding.repair:
            with suppress(Refused):
                proposals.append(proposer.make(finding, finding.repair))
                ids[finding] = proposals[-1].id
                continue
        if finding.severity == "error":
            fix = f" {finding.fix}" if finding.repair and not finding.repair.way else ""
            proposals.append(proposer.make(finding, Repair("investigate", reason=fix and f"{finding.message}.{fix}")))
    proposals += _stamps(proposer, entries)
    busy = {edit.path for each in proposals for edit in each.edits if isinstance(edit, Archive)}
    busy |= {each.path for each in results.findings if each.severity == "error" or each.pending}
    confirms = _confirms(proposer, [entry for entry in entries if entry.path not in busy], results, ledger)
    unseen = (each for each in proposals if each.edits or each.finding not in dismissed)
    return [*{each.id: each for each in unseen if each.id not in ledger.dismissed}.values(), *confirms], ids


def rank(proposals: Iterable[Proposal], max_confirms: int) -> tuple[Proposal, ...]:
    """Worst first, with those that share a commit side by side."""

    def badness(each: Proposal) -> tuple[int, bool, int, str]:
        return SEVERITIES.index(each.severity), each.rule != "secret", _ORDER.index(each.action), each.commit

    ranked = sorted(proposals, key=badness)
    queues: dict[Path, list[Proposal]] = defaultdict(list)
    for each in ranked:
        if each.action == "confirm":
            queues[each.root].append(each)
    # The roots take turns, so that the first does not use up the questions.
    confirms = [each for turn in zip_longest(*queues.values()) for each in turn if each]
    return (*(each for each in ranked if each.action != "confirm"), *confirms[:max_confirms])


def mass_archive_warnings(proposals: Iterable[Proposal], roots: Iterable[Root]) -> tuple[str, ...]:
    """A warning for each root that would lose more than a third of its pages."""
    sizes = {root.path: root.entries or 0 for root in roots}
    leaving = {(each.root, edit.path) for each in proposals for edit in each.edits if isinstance(edit, Archive)}
    return tuple(
        f"This plan would archive more than a third of {root}: {count} of {sizes[root]} pages."
        for root, count in Counter(root for root, _ in sorted(leaving)).items()
        if count * 3 > sizes[root]
    )


def _hard_links(edits: Iterable[Edit]) -> str:
    names = sorted({edit.path.name for edit in edits if has_hard_links(edit.path)})
    return f" (the other hard links to {' and '.join(names)} will keep the old text)" if names else ""


def _archive_candidates(memory: Memory, entries: Sequence[Entry], results: Results) -> Iterator[Finding]:
    """Stale pages that are no longer needed; age alone is never enough.

    Expired pages and exact duplicates come with their own findings instead.
    """
    all_gone = {outcome.path: outcome.detail for outcome in results.outcomes if outcome.status == "all-gone"}
    offered = {each.path for each in results.findings if each.repair and each.repair.action == "archive"}
    for entry in (each for each in entries if each.freshness == "STALE" and each.path not in offered):
        if evidence := lifecycle.says_ended(memory.by_path[entry.path]):
            reason = "it is stale, and says that it is superseded, retired or closed"
        elif entry.type == "project" and (evidence := all_gone.get(entry.path, "")):
            reason = "it is stale, and all the code that it cites is gone"
        else:
            continue
        repair = Repair("archive", (Archive(entry.path, entry.digest),))
        yield Finding("", "warning", entry.path, None, "", reason, evidence, repair=repair)


def _stamps(proposer: Proposer, entries: Sequence[Entry]) -> Iterator[Proposal]:
    """One yes covers all of a root's pages that a model helped to verify. Those that take no stamp are confirmed."""
    memory = proposer.memory
    helped = [each for each in entries if stamp.is_due(each) and each.statements.answered]
    splices = {each.path: stamp.splice_for(memory, each) for each in helped}
    if stamped := [each for each in helped if splices[each.path]]:
        evidence = "\n".join(f"{name_of(each.path, memory.root)}: verified {each.reason}" for each in stamped)
        pages = "this page" if len(stamped) == 1 else f"these {len(stamped)} pages"
        question = Finding(STAMP, "note", stamped[0].path, None, "", f"stamp {pages}? {_HELPED}", evidence)
        with suppress(Refused):
            yield proposer.make(question, Repair("update", tuple(filter(None, splices.values()))))
    for entry in (each for each in helped if not splices[each.path]):
        question = Finding(STAMP, "note", entry.path, None, "", f"is this still true? {_HELPED}", entry.reason)
        yield proposer.make(question, Repair("confirm"))


def _confirms(proposer: Proposer, entries: list[Entry], results: Results, ledger: Ledger) -> list[Proposal]:
    """Asks first about the pages that are read most, then those whose code changed most, then the oldest.

    Recent answers count against the limit, and a page that was just repaired rests, or the queue would never empty.
    """
    memory = proposer.memory
    recently = memory.settings.as_of - _REST
    answered = {key.partition(" ")[2] for key, day in ledger.confirmed.items() if day > recently}
    left = memory.settings.max_confirms - len(answered)
    doubts = Counter(finding.path for finding in results.findings if finding.rule == "anchor-changed")
    reads = dict(results.reads)
    stale = [entry for entry in entries if entry.verdict == "UNVERIFIABLE" and entry.freshness != "FRESH"]
    stale.sort(key=lambda entry: (-reads.get(entry.path, 0), -doubts[entry.path], -(entry.age_days or 0)))
    confirms: list[Proposal] = []
    for entry in stale:
        if len(confirms) >= left:
            break
        if ledger.repaired_on.get(page_key(entry.path, entry.digest), recently) > recently:
            continue
        page = memory.by_path[entry.path]
        question = Finding("", "note", entry.path, None, "", "is this still true? Nothing could prove it", entry.reason)
        proposal = proposer.make(question, Repair("confirm"))
        if proposal.id in ledger.dismissed:
            left -= ledger.dismissed[proposal.id] > recently
        elif page.digest == entry.digest and not page.problem:
            confirms.append(proposal)
    return confirms[: max(0, left)]
