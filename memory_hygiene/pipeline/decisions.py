"""What the owner can do with a proposal short of applying it. The terminal and the review page share these."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from memory_hygiene.changes import edits, writer
from memory_hygiene.changes.propose import Proposer
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Finding, Proposal, Repair, Root, Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import opened
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pages.page import Page
from memory_hygiene.reports.word_diff import shared_ends
from memory_hygiene.state import dismissals, plans
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state.dismissals import Dismissal, Why
from memory_hygiene.text.secrets import MASKED


def dismiss(proposals: Sequence[Proposal], why: Why, settings: Settings) -> None:
    """A finding stays settled until its evidence changes. Any other proposal stays away until its page does."""
    state_dir, today = settings.state_dir, settings.as_of
    with writer.locked(state_dir):
        if said := {each.finding: Dismissal(each.path, why, today) for each in proposals if each.finding}:
            dismissals.save(state_dir, dismissals.load(state_dir) | said)
        for root in {each.root for each in proposals}:
            ledger = ledgers.load(state_dir, root)
            ledger.dismissed |= {each.id: today for each in proposals if each.root == root}
            ledgers.save(state_dir, ledger)
        plans.drop(state_dir, proposals)


def reopen(roots: Sequence[Root], settings: Settings) -> None:
    """Forgets all that was dismissed or seen in these roots."""
    state_dir = settings.state_dir
    with writer.locked(state_dir):
        said = dismissals.load(state_dir).items()
        dismissals.save(
            state_dir, {key: each for key, each in said if not any(root.holds(each.page) for root in roots)}
        )
        for root in roots:
            ledgers.save(state_dir, replace(ledgers.load(state_dir, root.path), dismissed={}))


def the_other_way(proposal: Proposal, root: Root, settings: Settings) -> Proposal:
    """Puts in its place the proposal that marks what it would strike, or the reverse."""
    if not proposal.instead:
        raise Refused("there is no other way to make this repair")
    with _opened(proposal, root, settings) as (proposer, page):
        own, other = (_located(page, each) for each in (proposal.edits, proposal.instead))
        repair = Repair("update", other, way="mark" if proposal.way == "strike" else "strike", instead=own)
        return _replaced(proposal, proposal.reason, repair, proposer, settings)


def page_text(proposal: Proposal, root: Root, settings: Settings) -> str:
    """The masked page as it is now."""
    with _opened(proposal, root, settings) as (_, page):
        return page.text


def text_to_edit(proposal: Proposal, root: Root, settings: Settings) -> tuple[str, str]:
    """The masked page as the proposal would leave it, and the digest to hand to `edited`."""
    with _opened(proposal, root, settings) as (proposer, page):
        proposer.permit(page.splice(0, 0, ""), "")
        return edits.spliced(page.text, _located(page, proposal.edits)), page.digest


def edited(proposal: Proposal, root: Root, text: str, digest: str, settings: Settings) -> Proposal:
    """Puts in its place a proposal that turns the page into this text. That still needs a yes."""
    with _opened(proposal, root, settings) as (proposer, page):
        if page.digest != digest:
            raise Refused(f"{page.path} changed while you were editing it")
        if not (splices := edits.rewriting(page, text)):
            raise Refused("the page is as it was")
        if any(MASKED in splice.text for splice in splices):
            raise Refused("a changed line holds a masked secret; leave that line as it is, or drop the secret from it")
        pending = plans.load(settings.state_dir, root).proposals
        if any(each.path == page.path and each.id != proposal.id for each in pending):
            splices = tuple(_narrowed(page, each) for each in splices)
        return _replaced(replace(proposal, rule=""), "your own edit", Repair("update", splices), proposer, settings)


@contextmanager
def _opened(proposal: Proposal, root: Root, settings: Settings) -> Iterator[tuple[Proposer, Page]]:
    with opened(relist([root], settings), settings) as memories:
        if not memories or not (page := memories[0].by_path.get(proposal.path)) or page.problem:
            raise Refused(f"{proposal.path} is not a page that can be edited")
        classify(memories[0])
        yield Proposer(memories[0]), page


def _located(page: Page, own: Iterable[object]) -> tuple[Splice, ...]:
    return tuple(edits.located(page, each) for each in own if isinstance(each, Splice) and each.path == page.path)


def _narrowed(page: Page, splice: Splice) -> Splice:
    """Only the words that differ: a line is often a whole paragraph, which other proposals want to repair too."""
    old, new = (re.findall(r"\S+|\s", each) for each in (page.text[splice.start : splice.end], splice.text))
    head, tail = shared_ends(old, new)
    before, after = len("".join(old[:head])), len("".join(old[len(old) - tail :]))
    text = splice.text[before : len(splice.text) - after]
    return replace(splice, start=splice.start + before, end=splice.end - after, text=text)


def _replaced(old: Proposal, reason: str, repair: Repair, proposer: Proposer, settings: Settings) -> Proposal:
    finding = Finding(old.rule, old.severity, old.path, old.line, "", reason, old.evidence, commit=old.commit)
    new = replace(
        proposer.make(finding, repair), author=old.author, cause=old.cause, hunk=old.hunk, finding=old.finding
    )
    with writer.locked(settings.state_dir):
        plans.swap(settings.state_dir, proposer.memory.root, old, new)
    return new
