"""Proposals as one decision for each cause."""

from collections.abc import Iterable
from typing import NamedTuple

from memory_hygiene.core.model import Proposal
from memory_hygiene.reports.summary import Names


class Cause(NamedTuple):
    title: str
    proposals: list[Proposal]


def of(proposals: Iterable[Proposal], name: Names) -> list[Cause]:
    """In the order of each cause's first proposal."""
    groups: dict[str, list[Proposal]] = {}
    for proposal in proposals:
        groups.setdefault(_title(proposal, name), []).append(proposal)
    return [Cause(*each) for each in groups.items()]


def what(proposal: Proposal) -> str:
    """A yes does this."""
    ways = {"strike": "strike into the archive", "mark": "mark as past"}
    return ways.get(proposal.way) or {"investigate": "mark as seen"}.get(proposal.action, proposal.action)


def may_be_history(proposal: Proposal) -> bool:
    """Only a false statement can be excused as one about the past."""
    return bool(proposal.finding) and proposal.severity == "error" and proposal.rule != "secret"


def _title(proposal: Proposal, name: Names) -> str:
    """What takes a page away, repairs nothing or rests on someone's word is never folded in with a commit."""
    if proposal.author == "agent":
        return f"An agent's proposal for {name(proposal.path)}"
    if proposal.action == "investigate":
        return f"To mend by hand in {name(proposal.path)}"
    if proposal.action == "confirm":
        return "Old pages that nothing could prove"
    if proposal.action in ("archive", "merge"):
        return "Pages that are no longer needed" if proposal.action == "archive" else "Pages that say the same"
    if proposal.commit:
        return f"Commit {proposal.cause or proposal.commit[:7]}"
    if proposal.rule == "disputed":
        return f"A model's objections to {name(proposal.path)}"
    titles = {
        "secret": "Secrets",
        "stamp": "Pages that a model helped to verify",
        "orphan": "Pages that no index lists",
    }
    return titles.get(proposal.rule) or ("Links" if "link" in proposal.rule else f"In {name(proposal.path)}")
