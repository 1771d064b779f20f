"""Gives every page its classes, and writes the proposal. Memory itself is only read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memory_hygiene.compaction import (
    archive_rules,
    contents,
    index,
    judged,
    legacy,
    mending,
    overlap,
    passing,
    proposal,
    rewriting,
    unchanged,
)
from memory_hygiene.compaction import source as sources
from memory_hygiene.compaction.context import Context
from memory_hygiene.compaction.drafts import CLASSES, Draft, Remark, in_play
from memory_hygiene.compaction.outcome import Candidate, Compaction, Row, Size
from memory_hygiene.compaction.source import Source, is_page
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.claim_pages_shape import is_claim_file
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.text.encoding import decode
from memory_hygiene.text.secrets import mask

_ROUNDS = 100
_RECURS = 3


def propose(top: Path, settings: Settings) -> Compaction:
    source, context = sources.read(top), Context(top, settings)
    parts = index.take_apart(source.text(INDEX))
    drafts, remarks = _drafts(source)
    remarks += index.reconcile(parts, drafts, {*source.files, *source.closed})
    drafts += legacy.convert(parts.topics, [*source.files, *source.closed])
    remarks += _classify(drafts, parts, source, context)
    candidates = list(_candidates(drafts, context))
    files = contents.of(source, drafts, parts, settings.as_of)
    remarks += (*context.collisions(), *_notes(source, parts, context))
    compaction = Compaction(
        top,
        settings.as_of,
        context.checkout.head if context.checkout else "",
        _size(dict(source.files), len(drafts)),
        _size(files, sum(not draft.leaves for draft in drafts)),
        tuple(Row(each.name, _classes(each), each.fate, mask(each.why) * each.changed) for each in drafts),
        tuple(candidates),
        tuple(dict.fromkeys(remark._replace(message=mask(remark.message)) for remark in remarks)),
        files != {INDEX: b""} | dict(source.files),
    )
    promotions = contents.promotions(candidates, drafts)
    return replace(compaction, files=proposal.write(compaction, source, files, promotions))


def _drafts(source: Source) -> tuple[list[Draft], list[Remark]]:
    drafts, remarks = [], []
    for name in sorted(filter(is_page, (*source.files, *source.closed))):
        if not is_claim_file(name.rpartition("/")[2]):
            continue
        problem = source.closed.get(name) or pages.parse(Path(name), source.exact[name]).problem
        drafts.append(draft := Draft.of(name, "" if problem else decode(source.files[name]).text))
        if problem:
            draft.held, draft.classes = True, {"malformed"}
            remarks.append(Remark("finding", name, f"{problem}; it stays as it is", "unreadable"))
    return drafts, remarks


def _classify(drafts: list[Draft], parts: index.Parts, source: Source, context: Context) -> Iterator[Remark]:
    settings, archive = context.settings, source.text(ARCHIVE)
    yield from archive_rules.by_status(drafts, archive)
    known = overlap.passages(context, archive)
    dates = {line.name: line.confirmed for line in parts.lines}

    def settle() -> Iterator[Remark]:
        """One change can bring on another, and the next compaction must find nothing left to do."""
        for _ in range(_ROUNDS):
            changes = sum(len(draft.reasons) for draft in drafts)
            for draft in in_play(drafts):
                mending.mend(draft, dates.get(draft.name))
            for draft in (each for each in in_play(drafts) if each.page.status != "superseded"):
                archive_rules.by_enforcement(draft, context)
                if not draft.leaves:
                    yield from passing.test(draft, context.top, settings.as_of)
                if not draft.leaves:
                    archive_rules.by_content(draft)
            overlap.merge_same_claims(drafts)
            yield from overlap.said_elsewhere(drafts, known)
            rewriting.follow_links(drafts)
            if changes == sum(len(draft.reasons) for draft in drafts):
                return

    yield from settle()
    with Cache() as cache:
        memory = Memory(source.root(), settings, cache)
        yield from judged.by_the_code(drafts, memory)
        if settings.judge:
            yield from judged.by_the_judge(drafts, memory, context)
            yield from settle()
        else:
            yield from (Remark("unassessed", "", kind) for kind in judged.NOT_ASSESSED)
    yield from mending.trace_evidence(in_play(drafts), context)
    for draft in (each for each in drafts if not each.leaves and (each.original or not each.held)):
        yield from mending.faults(draft)
        if draft.is_stale(settings.as_of, settings.thresholds["claim"]):
            draft.classes.add("stale")


def _candidates(drafts: list[Draft], context: Context) -> Iterator[Candidate]:
    for draft in in_play(drafts):
        page, count = draft.page, draft.page.occurrences or 0
        by_judgement = page.get("Enforced by").lower().strip("`*").startswith(("judgement", "judgment"))
        barred = draft.classes & {"promoted", "contradicted", judged.NARROW} or archive_rules.is_link(page)
        if count >= _RECURS and by_judgement and page.status == "active" and not barred:
            draft.classes.add("skill candidate")
            skill = overlap.skill_to_extend(draft, context.skills)
            yield Candidate(draft.name, count, skill.name if skill else "")


def _notes(source: Source, parts: index.Parts, context: Context) -> Iterator[Remark]:
    if lines := sum(bool(line.strip()) for piece in parts.other for line in piece.split("\n")):
        yield Remark(
            "note", INDEX, f"{lines} of its lines are neither a topic nor in the new index, and go to the archive"
        )
    if count := len(source.veil):
        message = f"the store holds secrets ({count}). The proposal has placeholders, which accepting fills in again"
        yield Remark("finding", "", f"{message}; `memory-hygiene scan` says where they are. Rotate them", "secret")
    if not (context.checkout and context.checkout.head):
        yield Remark("note", "", "--accept needs the store to be committed in git")
    elif differing := unchanged.differences(source, context.checkout.head, filters=False):
        yield Remark("note", differing[0], "it is not committed, so --accept will refuse: commit, then compact again")


def _classes(draft: Draft) -> tuple[str, ...]:
    return tuple(kind for kind in CLASSES if kind in draft.classes) or ("active",)


def _size(files: dict[str, bytes], count: int) -> Size:
    in_pages = sum(len(data) for name, data in files.items() if is_page(name))
    return Size(count, in_pages, len(files.get(INDEX, b"")), len(files.get(ARCHIVE, b"")))
