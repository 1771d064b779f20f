"""The pending plans as they are shown and applied. A plan's file is trusted for its edits alone."""

import logging
from collections.abc import Container
from dataclasses import replace

from memory_hygiene.changes import archive
from memory_hygiene.changes.compose import Composition, redacted_values
from memory_hygiene.changes.diffs import diff_of
from memory_hygiene.changes.edits import is_strike
from memory_hygiene.changes.propose import Proposer
from memory_hygiene.core import places
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import UNFIT, Action, Archive, Proposal, Root, Splice, Way
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import roots
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory, opened
from memory_hygiene.pages import page as pages
from memory_hygiene.pipeline.asking import standing_among
from memory_hygiene.pipeline.scan import scan
from memory_hygiene.state import plans, redacted
from memory_hygiene.state.plans import Plan

log = logging.getLogger(__name__)


def load(settings: Settings) -> list[Plan]:
    found = plans.stored(settings.state_dir)
    kept = [plan for each in found if (plan := _confined(each, settings) if each.foreign else each)]
    shown = (_shown(plan, settings) for plan in kept if plan.proposals)
    return [plan for plan in shown if plan.proposals]


def lasting(root: Root, settings: Settings, rules: Container[str] = ()) -> tuple[Proposal, ...]:
    """What no run proposes again, so it stays until settled: agents' proposals, redactions in the archive.

    Those of the `rules` are added.
    """
    plan = plans.load(settings.state_dir, root)
    folder = archive.folder_of(root)
    kept = (
        each
        for each in plan.proposals
        if each.author == "agent" or each.path.is_relative_to(folder) or each.rule in rules
    )
    plan = replace(plan, root=root, proposals=tuple(kept))
    if plan.foreign and plan.proposals:
        plan = _confined(plan, settings) or Plan(root)
    return _shown(plan, settings).proposals if plan.proposals else ()


def _confined(plan: Plan, settings: Settings) -> Plan | None:
    """A plan that came with the project may do what we could have proposed, and only to this project's memory."""
    path = plan.root.path
    # Without git, the user's own plan for a folder that they named looks no different.
    is_allowed = not places.repository_of(settings.state_dir) or any(
        map(path.is_relative_to, roots.own_places(settings))
    )
    found = roots.enumerate_roots([path], settings) if is_allowed else ()
    root = next((each for each in found if each.path == path), None)
    if root is None or root.state != "EXISTS":
        log.warning("Passed over a plan that came with the project: %r is not this project's memory", str(path))
        return None
    # An id that the checks give too stands for the checks' edits, which `scan` may have shown.
    checked = {each.id: each for each in scan([path], replace(settings, offline=True, judge=False)).proposals}
    with opened([root], settings) as (memory,):
        classify(memory)
        kept = [
            checked.get(each.id, each) for each in plan.proposals if each.id in checked or _is_permitted(each, memory)
        ]
    return replace(plan, root=root, proposals=tuple(kept))


def _is_permitted(proposal: Proposal, memory: Memory) -> bool:
    try:
        for edit in proposal.edits:
            Proposer(memory).permit(edit, proposal.rule)
    except Refused as refusal:
        log.warning("Passed over proposal %r, which came with the project: %r", proposal.id, str(refusal))
        return False
    return proposal.path in memory.by_path


def _shown(plan: Plan, settings: Settings) -> Plan:
    holders = dict.fromkeys((*plan.root.secret_pages, *redacted.pages(settings.state_dir)))
    plan = replace(plan, root=replace(plan.root, secret_pages=tuple(holders)))
    with opened(roots.relist([plan.root], settings), settings) as memories:
        if not memories:
            return replace(plan, proposals=tuple(replace(each, diff="") for each in plan.proposals))
        memory = memories[0]
        # Once its label is edited away, only the pending redaction knows a bare secret for one.
        memory.known_secrets |= redacted_values(plan.proposals, memory.root, memory.cache)
        return replace(plan, proposals=tuple(_derived(each, memory) for each in standing_among(plan.proposals, memory)))


def _derived(proposal: Proposal, memory: Memory) -> Proposal:
    root = memory.root
    proposal = replace(proposal, action=_action(proposal), way=_way(proposal))
    if not proposal.edits:
        return replace(proposal, diff="")
    paths = {edit.path for edit in proposal.edits}
    try:
        Composition({root.path: root}, memory.cache).add(proposal)
        shown = {path: pages.read(path, memory.cache, known=memory.known_secrets) for path in paths}
        return replace(proposal, diff=diff_of(proposal.edits, shown, root.folder))
    except Refused as refusal:
        return replace(proposal, diff="", evidence=f"{UNFIT}{refusal}")


def _action(proposal: Proposal) -> Action:
    if any(isinstance(edit, Archive) for edit in proposal.edits):
        return "merge" if proposal.action == "merge" else "archive"
    if proposal.edits:
        return "index" if proposal.action == "index" else "update"
    return "confirm" if proposal.action == "confirm" else "investigate"


def _way(proposal: Proposal) -> Way:
    strikes = any(isinstance(edit, Splice) and is_strike(edit) for edit in proposal.edits)
    return proposal.way and ("strike" if strikes else "mark")
