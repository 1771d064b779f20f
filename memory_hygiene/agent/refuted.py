"""Checks a note against the project before it is written."""

import time
from collections.abc import Iterator

from memory_hygiene.agent import notices, wording
from memory_hygiene.agent.note import Note
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Finding, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.facts.examine import examine
from memory_hygiene.facts.record import PageRecord
from memory_hygiene.pages import page as pages
from memory_hygiene.pipeline.verdicts import refutes
from memory_hygiene.repo import repository
from memory_hygiene.repo.repository import Repository
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.text import dates

_LINES = 5


def remarks_on(note: Note, root: Root, settings: Settings) -> list[str]:
    """Raises Refused where the code refutes it. A correction is the owner's word, which the code may yet follow."""
    with Cache() as cache:
        if not (repo := repository.of(root, settings, cache)):
            return []
        shared = bool(repo.shared_pages(root)) or repo.relative(root.path) is None
        branch = repo.unmerged_into if shared else ""
        found = [*_findings(note.text, root, settings, repo, shared)]
        has_ended = bool(note.false_if and repo.disk.evaluate(note.false_if, "")[0])
    # What is false only once this branch merges is still true for the other branches that share the memory.
    false = [each for each in found if refutes(each) or (each.pending and not branch)]
    if false and not note.corrects:
        advice = "Say what is true now, or tell it in the past tense. A user's correction has the trigger `corrected`."
        raise Refused(
            "\n".join(["the code refutes this, so nothing was written:", *wording.finding_lines(false, _LINES), advice])
        )
    lines = wording.finding_lines((notices.once_merged(each, branch * each.pending) for each in found), _LINES)
    ended = ["Warning: its false-if condition is met already, so it counts as expired."] * has_ended
    return ["Warning: the code says otherwise.", *lines] * bool(found) + ended


def _findings(text: str, root: Root, settings: Settings, repo: Repository, shared: bool) -> Iterator[Finding]:
    record = PageRecord(
        root=root.path,
        project=root.project,
        dated=settings.as_of,
        age_source="modified",
        freshness="FRESH",
        written_at=min(time.time(), dates.end_of(settings.as_of)),
        due=False,
        journal=False,
        condition="",
        shared=shared,
        first_seen=(),
    )
    page = pages.parse(root.folder / "note.md", f"{text}\n".encode())
    for each in examine(page, record, Surroundings(repo, settings.as_of)).findings:
        is_on = settings.rules.get(each.rule, "error") == "error" and each.rule != "expired"
        if is_on and (notices.is_false(each) or notices.is_perhaps_history(each)):
            yield each
