"""Gives every page its classes, and writes the proposal. Memory itself is only read."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from memory_hygiene.compaction import (
    archive_rules,
    contents,
    exit_checks,
    index,
    judged,
    legacy,
    malformed,
    overlap,
    proposal,
    rewriting,
)
from memory_hygiene.compaction import source as sources
from memory_hygiene.compaction.context import ProjectContext
from memory_hygiene.compaction.drafts import CLASSES, PageDraft, Remark, editable
from memory_hygiene.compaction.outcome import Candidate, Compaction, PageRow, Size
from memory_hygiene.compaction.source import Source, is_claim_page, is_page
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.text.encoding import decode
from memory_hygiene.text.secrets import mask

_ROUNDS = 100
_RECURS = 3  # occurrences that make a skill candidate


def propose(top: Path, settings: Settings) -> Compaction:
    source, context = sources.read(top), ProjectContext(top, settings)
    parts = index.take_apart(source.text(INDEX))
    drafts, remarks = _drafts(source)
    remarks += index.reconcile(parts, drafts, set(source.names))
    drafts += legacy.convert(parts.topics, source.names)
    remarks += _classify(drafts, parts, source, context)
    candidates = list(_candidates(drafts, context))
    files = contents.of(source, drafts, parts, settings.as_of)
    remarks += (*context.collisions(), *_notes(source, parts, context))
    compaction = Compaction(
        top,
        settings.as_of,
        context.checkout.head if context.checkout else "",
        _size(source.files, len(drafts)),
        _size(files, sum(not draft.leaves for draft in drafts)),
        tuple(PageRow(each.name, _classes(each), each.fate, mask(each.why) * each.changed) for each in drafts),
        tuple(candidates),
        tuple(dict.fromkeys(remark._replace(message=mask(remark.message)) for remark in remarks)),
        files != {INDEX: b""} | dict(source.files),
    )
    promotions = contents.promotions(candidates, drafts)
    return replace(compaction, files=proposal.write(compaction, source, files, promotions))


def _drafts(source: Source) -> tuple[list[PageDraft], list[Remark]]:
    drafts, remarks = [], []
    for name in sorted(filter(is_claim_page, source.names)):
        problem = source.unreadable.get(name) or pages.parse(Path(name), source.exact[name]).problem
        drafts.append(draft := PageDraft.of(name, "" if problem else decode(source.files[name]).text))
        if problem:
            draft.untouched, draft.classes = True, {"malformed"}
            remarks.append(Remark("finding", name, f"{problem}; it stays as it is", "unreadable"))
    return drafts, remarks


def _classify(drafts: list[PageDraft], parts: index.Parts, source: Source, context: ProjectContext) -> Iterator[Remark]:
    settings, archive = context.settings, source.text(ARCHIVE)
    yield from archive_rules.by_status(drafts, archive)
    known = overlap.passages(context, archive)
    dates = {line.name: line.confirmed for line in parts.lines}

    def settle() -> Iterator[Remark]:
        """One change can bring on another, and the next compaction must find nothing left to do."""
        for _ in range(_ROUNDS):
            changes = sum(len(draft.reasons) for draft in drafts)
            for draft in editable(drafts):
                malformed.mend(draft, dates.get(draft.name))
            for draft in (each for each in editable(drafts) if each.page.status != "superseded"):
                archive_rules.by_enforcement(draft, context)
                if not draft.leaves:
                    yield from exit_checks.evaluate(draft, context.top, settings.as_of)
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
    yield from malformed.trace_evidence(editable(drafts), context)
    for draft in (each for each in drafts if not each.leaves and each.is_readable):
        yield from malformed.faults(draft)
        if draft.is_stale(settings.as_of, settings.thresholds["claim"]):
            draft.classes.add("stale")


def _candidates(drafts: list[PageDraft], context: ProjectContext) -> Iterator[Candidate]:
    for draft in editable(drafts):
        page, count = draft.page, draft.page.occurrences or 0
        by_judgement = page.get("Enforced by").lower().strip("`*").startswith(("judgement", "judgment"))
        barred = draft.classes & {"promoted", "contradicted", judged.NARROW} or archive_rules.is_link(page)
        if count >= _RECURS and by_judgement and page.status == "active" and not barred:
            draft.classes.add("skill candidate")
            skill = overlap.skill_to_extend(draft, context.skills)
            yield Candidate(draft.name, count, skill.name if skill else "")


def _notes(source: Source, parts: index.Parts, context: ProjectContext) -> Iterator[Remark]:
    if lines := sum(bool(line.strip()) for piece in parts.other for line in piece.split("\n")):
        message = f"{lines} of its lines are neither a topic nor in the new index, and go to the archive"
        yield Remark("note", INDEX, message)
    if count := len(source.placeholders):
        message = f"the store holds secrets ({count}). The proposal has placeholders, which accepting fills in again"
        yield Remark("finding", "", f"{message}; `memory-hygiene scan` says where they are. Rotate them", "secret")
    if not (context.checkout and context.checkout.head):
        yield Remark("note", "", "--accept needs the store to be committed in git")
    elif differing := source.differences(context.checkout.head, filters=False):
        yield Remark("note", differing[0], "it is not committed, so --accept will refuse: commit, then compact again")


def _classes(draft: PageDraft) -> tuple[str, ...]:
    return tuple(kind for kind in CLASSES if kind in draft.classes) or ("active",)


def _size(files: Mapping[str, bytes], count: int) -> Size:
    in_pages = sum(len(data) for name, data in files.items() if is_page(name))
    return Size(count, in_pages, len(files.get(INDEX, b"")), len(files.get(ARCHIVE, b"")))
