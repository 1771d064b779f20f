"""Pending proposals, one plan per root. Writing one needs the state lock."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.state import folder, records


@dataclass(frozen=True)
class Plan:
    root: Root  # without its listing
    proposals: tuple[Proposal, ...] = ()
    log: Path | None = None  # of the run that made it
    counts: dict[str, int] = field(default_factory=dict)  # as that run measured them
    foreign: bool = False  # it came with the project; that holds until a run replaces it


def load(state_dir: Path, root: Root) -> Plan:
    plan = _read(_file(state_dir, root.path))
    return plan if plan and plan.root.path == root.path else Plan(root)


def stored(state_dir: Path) -> list[Plan]:
    """As the files have them. What is shown or applied comes from `pipeline.pending`."""
    found = {file: _read(file) for file in sorted((state_dir / "plans").glob("*.json"))}
    return [plan for file, plan in found.items() if plan and plan.proposals and _is_current(plan, file)]


def save(state_dir: Path, plan: Plan) -> None:
    if plan.proposals:
        root = replace(plan.root, pages=(), unlisted=(), listed_at=0.0)
        records.save_for(state_dir / "plans", root.path, replace(plan, root=root))
    else:
        with disk.naming(file := _file(state_dir, plan.root.path), "removed"):
            file.unlink(missing_ok=True)


def add(state_dir: Path, root: Root, proposal: Proposal) -> None:
    """Puts a proposal in the root's plan, once."""
    plan = load(state_dir, root)
    save(state_dir, replace(plan, proposals=(*(each for each in plan.proposals if each.id != proposal.id), proposal)))


def swap(state_dir: Path, root: Root, old: Proposal, new: Proposal) -> None:
    """The new proposal takes the old one's place in the order."""
    plan = load(state_dir, root)
    proposals = [new if each.id == old.id else each for each in plan.proposals]
    save(state_dir, replace(plan, proposals=tuple({each.id: each for each in (*proposals, new)}.values())))


def drop(state_dir: Path, proposals: Iterable[Proposal]) -> None:
    ids = {each.id for each in proposals}
    for plan in stored(state_dir):
        if len(left := tuple(each for each in plan.proposals if each.id not in ids)) < len(plan.proposals):
            save(state_dir, replace(plan, proposals=left))


def select(plans: Iterable[Plan], ids: Iterable[str]) -> list[Proposal]:
    known = {each.id: each for plan in plans for each in plan.proposals}
    ids = list(dict.fromkeys(ids))
    if unknown := [each for each in ids if each not in known]:
        missing = f"no pending proposal has the id {', '.join(unknown)}"
        if known:
            raise HygieneError(f"{missing}; `memory-hygiene review` lists them")
        raise HygieneError(f"{missing}; nothing is pending; `memory-hygiene run` makes a plan")
    return [known[each] for each in ids]


def _read(file: Path) -> Plan | None:
    if not (plan := records.load(Plan, file)):
        return None
    log = plan.log
    is_ours = log and log.parent == file.parents[1] and log.match("memory_hygiene_*.md") and not log.is_symlink()
    return replace(
        plan,
        proposals=tuple(each for each in plan.proposals if each.root == plan.root.path),
        log=log if is_ours else None,
        foreign=plan.foreign or folder.is_foreign(file),
    )


def _is_current(plan: Plan, file: Path) -> bool:
    own = records.file_of(file.parent, plan.root.path)
    return own == file or not own.exists()


def _file(state_dir: Path, root: Path) -> Path:
    return records.file_of(state_dir / "plans", root)
