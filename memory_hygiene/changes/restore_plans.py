"""What a restore undoes is pending again. Everything here needs the state lock."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.changes import journal, swap, writer
from memory_hygiene.changes.apply import Applied, EditedPage
from memory_hygiene.changes.compose import Composition
from memory_hygiene.changes.edits import changed_lines
from memory_hygiene.changes.journal import Record
from memory_hygiene.changes.writer import Write
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.pages import page as pages
from memory_hygiene.state import dismissals, plans, records
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state.folder import is_foreign
from memory_hygiene.state.plans import Plan

Versions = Mapping[Path, tuple[bytes | None, bytes | None]]  # a file's bytes, earlier and now


@dataclass(frozen=True)
class Settled:
    """The proposals that a change took out of the plans or moved, as they were before it."""

    plans: tuple[Plan, ...]
    approved: tuple[str, ...]


def keep(state_dir: Path, affected: Sequence[Plan], applied: Applied) -> None:
    if not applied.record:
        return
    before = []
    for plan in affected:
        left = {each.id: each for each in applied.remaining(plan.proposals)}
        # A diff is derived again whenever it is shown.
        moved = tuple(replace(each, diff="") for each in plan.proposals if left.get(each.id) != each)
        before.append(replace(plan, root=replace(plan.root, pages=(), unlisted=()), proposals=moved))
    settled = Settled(tuple(before), tuple(each.id for each in applied.accepted))
    records.save(journal.settled_file(state_dir, applied.record), settled)


def unmark(state_dir: Path, approved: Sequence[Proposal], record: Record | None) -> None:
    """Forgets that these were seen, confirmed or repaired. What the owner has dismissed stays so."""
    said, seen = dismissals.load(state_dir), {each.finding for each in approved if each.action == "investigate"}
    if len(left := {key: each for key, each in said.items() if key not in seen or each.why != "seen"}) < len(said):
        dismissals.save(state_dir, left)
    written = {ledgers.page_key(step.path, step.after) for step in (record.steps if record else ())}
    confirmed = written | {ledgers.page_key(each.path, each.digest) for each in approved if each.action == "confirm"}
    for root in {each.root for each in approved}:
        ledger = ledgers.load(state_dir, root)
        bare = replace(
            ledger,
            confirmed={key: day for key, day in ledger.confirmed.items() if key not in confirmed},
            repaired={key: age for key, age in ledger.repaired.items() if key not in written},
            repaired_on={key: day for key, day in ledger.repaired_on.items() if key not in written},
        )
        if bare != ledger:
            ledgers.save(state_dir, bare)


def reopen(state_dir: Path, roots: Collection[Path], writes: Sequence[Write], undone: Record | None) -> int:
    """Call once the writes are made; `undone` is None for a snapshot. Returns how many proposals came back."""
    now = {plan.root.path: plan for plan in plans.stored(state_dir) if plan.root.path in roots}
    earlier = _undone(state_dir, roots, undone) if undone else _brought_back(state_dir, roots, writes)
    written = {write.path: (write.before, write.after) for write in writes}
    said, count = dismissals.load(state_dir), 0
    for path, plan in ({each.root.path: replace(each, proposals=()) for each in earlier} | now).items():
        own = [each for each in earlier if each.root.path == path]
        dismissed = ledgers.load(state_dir, path).dismissed
        back = [each for old in own for each in old.proposals if each.id not in dismissed and each.finding not in said]
        proposals = _merged(plan, back, written)
        count += len({*map(_key, proposals)} - {*map(_key, plan.proposals)})
        foreign = plan.foreign or any(each.foreign for each in own)
        plans.save(state_dir, replace(plan, proposals=proposals, foreign=foreign))
    return count


def _settled(state_dir: Path, record: Record, roots: Collection[Path]) -> Settled:
    """Empty for a change that applied no plan."""
    settled = records.load(Settled, file := journal.settled_file(state_dir, record)) or Settled((), ())
    own = (replace(plan, foreign=plan.foreign or is_foreign(file)) for plan in settled.plans if plan.root.path in roots)
    return replace(settled, plans=tuple(own))


def _undone(state_dir: Path, roots: Collection[Path], record: Record) -> list[Plan]:
    settled = _settled(state_dir, record, roots)
    if not settled.plans:
        return []
    approved = [each for plan in settled.plans for each in plan.proposals if each.id in settled.approved]
    unmark(state_dir, approved, record)
    copies = writer.images(state_dir, record)
    since = _edits({step.path: (copies.get(step.before), swap.current(step.path)) for step in record.steps})

    def followed(proposal: Proposal) -> Proposal:
        """On a page that someone has edited since it gets a new id, for an old yes was to other bytes."""
        (moved,) = since.remaining([proposal])
        renamed = hashlib.sha256(f"{proposal.id} {moved.digest}".encode()).hexdigest()[: len(proposal.id)]
        return proposal if moved == proposal else replace(moved, id=renamed)

    dismissed = {each for root in roots for each in ledgers.load(state_dir, root).dismissed}
    return [
        replace(plan, proposals=tuple(followed(each) for each in plan.proposals if each.id not in dismissed))
        for plan in settled.plans
    ]


def _brought_back(state_dir: Path, roots: Collection[Path], writes: Sequence[Write]) -> list[Plan]:
    """What was pending when a page last had the bytes that it now has again."""
    digests, found = {write.path: journal.digest_of_file(write.after) for write in writes}, []
    for record in (each for each in journal.history(state_dir) if each.kind == "apply"):
        if again := {step.path for step in record.steps if digests.get(step.path) == step.before}:
            digests = {path: digest for path, digest in digests.items() if path not in again}
            for plan in _settled(state_dir, record, roots).plans:
                own = (each for each in plan.proposals if again & {each.path, *(edit.path for edit in each.edits)})
                found.append(replace(plan, proposals=tuple(own)))
    return found


def _merged(plan: Plan, back: Iterable[Proposal], written: Versions) -> tuple[Proposal, ...]:
    """One proposal for each finding: the plan's own, which the owner may have edited, unless it no longer fits."""
    with Cache() as cache:

        def stands(proposal: Proposal) -> bool:
            return proposal.author == "agent" or _fits(proposal, plan.root, cache)

        chosen = {_key(each): each for each in back if stands(each)}
        earlier = {each.id for each in chosen.values()}
        for each in _edits(written).remaining(plan.proposals):
            if each.id not in earlier and (each.path not in written or stands(each)):
                chosen[_key(each)] = each
    return tuple(chosen.values())


def _key(proposal: Proposal) -> str:
    return proposal.finding or proposal.id


def _fits(proposal: Proposal, root: Root, cache: Cache) -> bool:
    try:
        Composition({root.path: root}, cache).add(proposal)
    except Refused:
        return False
    return True


def _edits(versions: Versions) -> Applied:
    """The changed lines, as a change that proposals can follow."""
    edited = {}
    for path, (earlier, now) in versions.items():
        if earlier and now and earlier != now:
            old, new = pages.parse(path, earlier), pages.parse(path, now)
            splices = tuple(old.splice(*change) for change in changed_lines(old.text, new.text))
            edited[path] = EditedPage(old.digest, new.digest, splices, 1)
    return Applied(edited=edited)
