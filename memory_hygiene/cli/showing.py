"""Draws one cause's proposals, and words the question about them."""

from collections.abc import Iterator, Sequence

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.pages import page as pages
from memory_hygiene.pages import secret_pages
from memory_hygiene.pages.quoting import excerpt
from memory_hygiene.reports import causes, proof
from memory_hygiene.reports.style import Style
from memory_hygiene.reports.summary import Names, plural, tally

# A long list scrolls its heading away, so the question names the page again.
_QUESTIONS = {
    "archive": "Archive {}",
    "update": "Update {}",
    "strike": "Strike this from {} into the archive",
    "mark": "Mark this as past in {}",
    "confirm": "Is {} still true",
    "index": "Index {}",
    "merge": "Merge and archive {}",
    "investigate": "Mark {} as seen",
}
_HINTS = {
    "confirm": "Yes restarts a page's clock, and does not change it.",
    "investigate": "Only you can mend this: e opens the page at the line. What is only seen still counts as an error.",
}
_INDENT = 4


def question(proposals: Sequence[Proposal], name: Names) -> str:
    first, paths = proposals[0], {each.path for each in proposals}
    if len(proposals) == 1 or first.action == "investigate":
        return _QUESTIONS[first.way or first.action].format(name(first.path)) + "?"
    if first.action == "confirm":
        return f"Are all {len(proposals)} pages still true?"
    where = name(first.path) if len(paths) == 1 else plural(len(paths), "page")
    ways = [f"to {causes.what(each)}" for each in proposals]
    return f"Approve all {len(proposals)} in {where} ({tally(ways) if len({*ways}) > 1 else ways[0]})?"


def lines(proposals: Sequence[Proposal], roots: Sequence[Root], style: Style, *, ids: bool = False) -> Iterator[str]:
    """One alone is shown in full. Of several, every change is shown, but no proof twice."""
    name, is_alone = Names(roots), len(proposals) == 1
    hunks, commits = set[str](), set[str]()
    for each in proposals:
        label = f"[{each.id}] {each.action} " * ids
        author = " (proposed by an agent)" * (each.author == "agent")
        reason = "" if each.action == "confirm" and not each.rule else f": {each.reason}"
        yield style.line((label, "dim"), (name.place(each), "bold"), author, reason, indent=2)
        yield from proof.changes(each.diff, style, _INDENT, context=is_alone)
        if not each.edits:
            yield from _quoted(each, roots, style, 12 if is_alone else 3)
        if each.hunk not in hunks:
            yield from proof.code(each.hunk, style, _INDENT, None if is_alone else 3)
        if not each.commit or each.commit not in commits:
            yield from proof.evidence(each.evidence, style, _INDENT, command_only=bool(each.cause) and not is_alone)
        hunks.add(each.hunk)
        commits.add(each.commit)
    if hint := _HINTS.get(proposals[0].action):
        yield style.line(hint, hang=0)


def _quoted(proposal: Proposal, roots: Sequence[Root], style: Style, most: int) -> Iterator[str]:
    """With no diff to show: the line in question, or how the page opens."""
    with Cache() as cache:
        known = secret_pages.values({path for root in roots for path in root.secret_pages}, cache)
        page = pages.read(proposal.path, cache, [proposal.root], known)
    if proposal.action == "confirm":
        body = [line for line in page.body.split("\n") if line.strip()]
        yield from (style.cut(f"| {line[:300]}", indent=_INDENT) for line in body[:most])
    elif proposal.line and proposal.line <= len(page.lines):
        subject = proposal.reason.partition("`")[2].partition("`")[0]
        offset = page.line_starts[proposal.line - 1] + max(0, page.lines[proposal.line - 1].find(subject))
        yield from proof.words(excerpt(page, offset), subject, style, _INDENT)
