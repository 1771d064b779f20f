"""Brings the pending plans up to date from a scan, so that a review needs no run before it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from memory_hygiene.changes import archive, writer
from memory_hygiene.changes.propose import STAMP
from memory_hygiene.core import places
from memory_hygiene.core.model import Proposal, Report, Root, Splice
from memory_hygiene.core.rules import RULES
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.roots import is_at_hand, list_roots, relist
from memory_hygiene.pipeline import pending
from memory_hygiene.pipeline.scan import scan_roots
from memory_hygiene.state import plans
from memory_hygiene.state.plans import Plan

_OF_THE_WEB = {"link-dead", "link-moved", "status-changed", "content-changed"}
_ANY_RULE = {*RULES, STAMP, ""}


class Scope(NamedTuple):
    roots: tuple[Root, ...]
    elsewhere: list[Plan]  # pending, but for other projects
    has_run: bool  # a run made a plan for one of the roots


def scope(paths: Sequence[str], settings: Settings) -> Scope:
    """The named roots; else this project's, and memory of no project that has a plan. Outside any project, all."""
    stored = {plan.root.path: plan for plan in pending.load(settings)}
    listed = list_roots(paths, settings)

    def is_here(root: Root) -> bool:
        return bool(root.project and is_at_hand(root.project, settings))

    in_a_project = places.project_repository_of(projects.started_in(settings)) is not None
    planned = [] if paths else [plan.root for plan in stored.values()]
    if not paths and (in_a_project or any(map(is_here, listed))):
        listed = tuple(filter(is_here, listed))
        planned = [root for root in planned if is_here(root) or not root.project]
    roots = {root.path: root for root in listed if paths or root.state == "EXISTS"}
    for path in roots.keys() & stored.keys():
        # The run may have been told the project, or have known more secrets.
        root, earlier = roots[path], stored[path].root
        if root.state == "EXISTS" and not settings.project and earlier.project and earlier.project.is_dir():
            roots[path] = replace(root, project=earlier.project)
    more = [root for root in planned if root.path not in roots]
    roots |= {root.path: root for root in relist(more, settings) if root.state == "EXISTS"}
    own = {*roots, *(root.path for root in planned)}
    return Scope(
        tuple(roots.values()),
        [plan for path, plan in stored.items() if path not in own and not paths],
        any(plan.log for path, plan in stored.items() if path in own),
    )


def refresh(roots: Sequence[Root], settings: Settings, progress: Callable[[str], None] = lambda _: None) -> Report:
    """A scan of these roots as they are now, with all that is pending for them as its proposals."""
    # Each is listed alone: roots that overlap, as a folder and one of its files may, each have a plan.
    now = [replace(new, problem=new.problem or old.problem) for old in roots for new in relist([old], settings)]
    report = scan_roots(now, settings, progress)
    fresh_pages = {each.path for each in report.entries if each.freshness == "FRESH" and not settings.all}
    waiting: dict[str, Proposal] = {}
    with writer.locked(settings.state_dir):
        for root in (each for each in report.roots if each.state == "EXISTS" and not each.problem):
            plan = plans.load(settings.state_dir, root)
            if not plan.foreign:  # the run may have known the secrets of more pages
                root = replace(root, secret_pages=tuple({*root.secret_pages, *plan.root.secret_pages}))
            earlier = pending.lasting(root, settings, _ANY_RULE)
            kept = [each for each in earlier if _lasts(each, root, settings.offline or each.path in fresh_pages)]
            made = [each for each in report.proposals if each.root == root.path]
            own = _merged(kept, made, earlier)
            plans.save(settings.state_dir, Plan(root, own, None if plan.foreign else plan.log, plan.counts))
            waiting |= {each.id: each for each in own}
    # The scan's order is the worst first, over all roots.
    order = {_what(each): at for at, each in enumerate(report.proposals)}
    return replace(report, proposals=tuple(sorted(waiting.values(), key=lambda each: order.get(_what(each), -1))))


def _lasts(proposal: Proposal, root: Root, unchecked: bool) -> bool:
    """What this scan could not have proposed: an agent's, the owner's own edit, and what the web showed to a run."""
    if proposal.author == "agent" or proposal.path.is_relative_to(archive.folder_of(root)):
        return True
    fits = bool(proposal.diff) or (proposal.action == "investigate" and proposal.path.exists())
    is_own_edit = not proposal.rule and any(isinstance(edit, Splice) for edit in proposal.edits)
    return fits and ((is_own_edit and proposal.action == "update") or (unchecked and proposal.rule in _OF_THE_WEB))


def _merged(kept: Sequence[Proposal], made: Iterable[Proposal], earlier: Iterable[Proposal]) -> tuple[Proposal, ...]:
    """A proposal that does just what an earlier one did keeps that one's id, which a waiting form may hold."""
    ids = {_what(each): each.id for each in earlier}
    settled = {each.finding for each in kept if each.finding}
    new = (replace(each, id=ids.get(_what(each), each.id)) for each in made if each.finding not in settled)
    return tuple({each.id: each for each in (*kept, *new)}.values())


def _what(proposal: Proposal) -> tuple[object, ...]:
    return proposal.action, proposal.path, proposal.digest, proposal.finding, proposal.edits
