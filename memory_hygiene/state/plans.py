"""Pending proposals, one plan per root. Writing one needs the state lock."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from memory_hygiene import disk
from memory_hygiene.errors import HygieneError
from memory_hygiene.model import Proposal, Root
from memory_hygiene.settings import Settings
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state import records


@dataclass(frozen=True)
class Plan:
    root: Root  # without its listing
    proposals: tuple[Proposal, ...] = ()
    log: Path | None = None  # of the run that made it
    counts: dict[str, int] = field(default_factory=dict)  # as that run measured them


def load(state_dir: Path, root: Root) -> Plan:
    return records.load(Plan, _file(state_dir, root.path)) or Plan(root)


def pending(state_dir: Path) -> list[Plan]:
    found = (records.load(Plan, file) for file in sorted((state_dir / "plans").glob("*.json")))
    return [plan for plan in found if plan and plan.proposals]


def save(state_dir: Path, plan: Plan) -> None:
    file = _file(state_dir, plan.root.path)
    if plan.proposals:
        records.save(file, replace(plan, root=replace(plan.root, pages=(), unlisted=(), listed_at=0.0)))
    else:
        with disk.naming(file, "removed"):
            file.unlink(missing_ok=True)


def from_agents(state_dir: Path, root: Root) -> tuple[Proposal, ...]:
    """These stay in the plan, run after run, until they are settled."""
    return tuple(each for each in load(state_dir, root).proposals if each.author == "agent")


def add(state_dir: Path, root: Root, proposal: Proposal) -> None:
    """Puts a proposal in the root's plan, once."""
    plan = load(state_dir, root)
    save(state_dir, replace(plan, proposals=(*(each for each in plan.proposals if each.id != proposal.id), proposal)))


def drop(state_dir: Path, proposal: Proposal) -> None:
    for plan in pending(state_dir):
        if plan.root.path == proposal.root:
            save(state_dir, replace(plan, proposals=tuple(each for each in plan.proposals if each.id != proposal.id)))


def dismiss(settings: Settings, proposal: Proposal) -> None:
    """It stays away until the page or the evidence changes, because its id derives from both."""
    ledger = ledgers.load(settings.state_dir, proposal.root)
    ledger.dismissed[proposal.id] = settings.as_of
    ledgers.save(settings.state_dir, ledger)
    drop(settings.state_dir, proposal)


def select(plans: Iterable[Plan], ids: Iterable[str]) -> list[Proposal]:
    known = {each.id: each for plan in plans for each in plan.proposals}
    ids = list(dict.fromkeys(ids))
    if unknown := [each for each in ids if each not in known]:
        advice = (
            "`memory-hygiene review` lists them" if known else "nothing is pending; `memory-hygiene run` makes a plan"
        )
        raise HygieneError(f"no pending proposal has the id {', '.join(unknown)}; {advice}")
    return [known[each] for each in ids]


def _file(state_dir: Path, root: Path) -> Path:
    return state_dir / "plans" / f"{records.key_of(root)}.json"
