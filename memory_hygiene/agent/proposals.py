"""An agent's proposals. They join the pending plan; nothing here can approve one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene.agent import note as notes
from memory_hygiene.agent.filing import description_of
from memory_hygiene.agent.view import View, existing, locate
from memory_hygiene.changes import edits, writer
from memory_hygiene.changes.propose import Proposer
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Archive, Finding, Proposal, Repair, Root, Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.classify import classify
from memory_hygiene.pages import fields
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state import plans
from memory_hygiene.text.secrets import MASKED
from memory_hygiene.text.unfit import refuse_unfit


def propose(
    name: str, text: str | None, reason: str, evidence: str, roots: Sequence[Root], settings: Settings
) -> Proposal:
    """A rewrite to this text, or with None the page's removal to the archive."""
    if not reason.strip():
        raise Refused("a proposal needs its reason")
    with Cache() as cache:
        view, page = locate([View.of(root, settings, cache) for root in existing(roots)], name)
        for each in (text or "", reason, evidence):
            refuse_unfit(each.replace(MASKED, " "), view.whole.known_secrets)
        classify(view.memory)
        if text is None:
            repair = Repair("archive", (Archive(page.path, page.digest),))
        else:
            repair = Repair("update", _rewriting(view, page, text))
        finding = Finding("", "warning", page.path, None, "", notes.one_line(reason), evidence.strip())
        proposal = replace(Proposer(view.memory).make(finding, repair), author="agent")
    with writer.locked(settings.state_dir):
        if proposal.id in ledgers.load(settings.state_dir, proposal.root).dismissed:
            raise Refused(f"the owner has dismissed this very proposal for {page.path}")
        plans.add(settings.state_dir, view.whole.root, proposal)
    return proposal


def _rewriting(view: View, page: Page, text: str) -> tuple[Splice, ...]:
    """Text without frontmatter replaces the body alone."""
    text = text.replace("\r\n", "\n").strip("\n") + "\n"
    if not text.strip():
        raise Refused("a rewrite needs the new text; to be rid of the page, propose its removal")
    if page.body_start and not _parsed(page.path, text).body_start:
        # A description that only repeats the body follows it.
        old, new = (f"\ndescription: {fields.scalar(description_of(body.strip()))}\n" for body in (page.body, text))
        text = page.text[: len(page.text) - len(page.body.lstrip("\n"))].replace(old, new) + text
    after = _parsed(page.path, text)
    if any(view.field(after, key) != view.field(page, key) for key in ("scope", "readers")):
        raise Refused("a rewrite must keep the page's scope and readers as they are")
    splices = edits.rewriting(page, text)
    if any(MASKED in splice.text for splice in splices):
        raise Refused("a changed line holds a masked secret; leave that line as it is, or drop the secret from it")
    if not splices:
        raise Refused(f"{page.path} already has this text")
    return splices


def _parsed(path: Path, text: str) -> Page:
    page = pages.parse(path, text.encode())
    if page.problem:
        raise Refused(f"the new text cannot be read: {page.problem}")
    return page
