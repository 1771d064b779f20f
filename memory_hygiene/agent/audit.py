"""The checks as an agent asks for them: on all the memory that it may see, or on one page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene.agent import wording
from memory_hygiene.agent.successors import Successors
from memory_hygiene.agent.view import View, existing, locate
from memory_hygiene.changes.propose import STAMP
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Finding, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pages.page import Page
from memory_hygiene.pipeline import pending
from memory_hygiene.reports.summary import plural

_PAGES = 25
_PAGE_CHARS = 40_000


def check(name: str, roots: Sequence[Root], settings: Settings) -> str:
    """With no name, every page."""
    settings = replace(settings, all=True, offline=True)
    with Cache() as cache:
        views = [View.of(root, settings, cache) for root in existing(roots)]
        lines = list(_page(*locate(views, name))) if name else [line for view in views for line in _root(view)]
    return "\n".join([*lines, "Links were not checked; `memory-hygiene scan` does that.", wording.DATA])


def _page(view: View, page: Page) -> Iterator[str]:
    _, entries, results = view.checked([page.path])
    yield from map(wording.verdict_line, entries) if entries else [f"The index {page.path}"]
    if entries and (current := Successors(view).current(page)) is not page:
        yield f"It is superseded by {current.path}." if current else "It is superseded or retired."
    yield from wording.finding_lines((each for each in results.findings if each.path == page.path), 30)
    yield from _pending(view, page.path)
    yield wording.block(page.text[:_PAGE_CHARS].rstrip("\n"))
    if len(page.text) > _PAGE_CHARS:
        yield "(The page goes on; read the file.)"


def _root(view: View) -> Iterator[str]:
    _, entries, results = view.checked()
    successors = Successors(view)
    past = {path for path, page in view.pages.items() if successors.current(page) is not page}
    rows = {entry.path: entry for entry in entries if entry.path not in past}
    counts = Counter(str(entry.verdict) for entry in rows.values()) + Counter(superseded=len(past))
    tally = "".join(f", {count} {verdict}" for verdict, count in sorted(counts.items()))
    yield f"{view.whole.root.path}: {plural(len(entries), 'page')}{tally}"
    flagged: dict[Path, list[Finding]] = defaultdict(list)
    for finding in results.findings:  # worst first
        if finding.severity != "note" and (finding.path not in past or finding.rule == "secret"):
            flagged[finding.path].append(finding)
    for path, findings in list(flagged.items())[:_PAGES]:
        yield wording.verdict_line(replace(rows[path], reason="")) if path in rows else f"FLAGGED {path}"
        yield from wording.finding_lines(findings, 3)
    if len(flagged) > _PAGES:
        errors = sum(findings[0].severity == "error" for findings in list(flagged.values())[_PAGES:])
        yield f"{len(flagged) - _PAGES} more pages are flagged, {errors} of them with errors."
    yield from _pending(view)


def _pending(view: View, path: Path | None = None) -> Iterator[str]:
    for proposal in pending.lasting(view.whole.root, view.whole.settings, ("disputed", STAMP)):
        if proposal.path in view.pages and path in (None, proposal.path):
            yield f"Already proposed, and waiting for the owner: {proposal.id} {proposal.action} {proposal.path}"
