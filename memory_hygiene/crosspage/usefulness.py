"""`unread`: which pages the agent really opens. Without read data nothing is called unread."""

import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Archive, Finding, Repair, Results, Severity
from memory_hygiene.crosspage import roles
from memory_hygiene.layouts import transcripts
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import SUFFIXES, Page
from memory_hygiene.pages.quoting import name_of
from memory_hygiene.state import reads
from memory_hygiene.text import dates, secrets


class Usage(NamedTuple):
    conversations: dict[str, int]  # each one's latest time
    pages: dict[Path, dict[str, int]]  # conversation -> when it last read the page; a lone recall counts as one


def check(memory: Memory) -> Results:
    if memory.layout.loaded_whole or memory.layout.virtual or not memory.pages:
        return Results()
    usage, settings = _usage(memory), memory.settings
    excess = len(memory.pages) - settings.max_pages if settings.max_pages else 0
    if not usage.pages:
        return Results(tuple(_over_cap(memory, excess, "no read data says which pages to archive")))
    recent = sorted(usage.conversations, key=usage.conversations.__getitem__, reverse=True)[: settings.conversations]
    since = usage.conversations[recent[-1]] if recent else 0
    opened = {
        path
        for path, times in usage.pages.items()
        if any(each in recent or (each not in usage.conversations and when >= since) for each, when in times.items())
    }
    leaving = _least_recently_read(memory, usage)[: max(excess, 0)]
    findings = [
        *_over_cap(memory, excess, f"{len(leaving)} can be archived"),
        *(_archival(memory, page, usage) for page in leaving),
    ]
    passed = opened | {page.path for page in leaving}
    days = [dates.of_timestamp(usage.conversations[each]) or date.min for each in recent]
    findings += filter(None, (_unread(memory, page, usage, days) for page in memory.pages if page.path not in passed))
    total = len(memory.pages)
    share = (
        f"{len(opened)} of {total} pages ({len(opened) / total:.0%}) in {memory.root.path} "
        f"were read in the last {_conversations(len(recent))}."
    )
    counts = tuple((path, len(times)) for path, times in usage.pages.items())
    return Results(tuple(findings), remarks=(share,) if recent else (), reads=counts)


def _usage(memory: Memory) -> Usage:
    root, usage = memory.root, Usage({}, defaultdict(dict))

    @cache
    def page_at(name: str) -> Path | None:
        if "\0" in name:
            return None
        spellings = (Path(os.path.normpath(root.path / name)), Path(os.path.realpath(root.path / name)))
        return next((path for path in spellings if path in memory.by_path and path != root.index), None)

    def note(when: int, conversation: str, name: str) -> None:
        if conversation:
            usage.conversations[conversation] = max(when, usage.conversations.get(conversation, 0))
        if name and (page := page_at(name)):
            times, key = usage.pages[page], conversation or f"at {when}"
            times[key] = max(when, times.get(key, 0))

    for row in reads.load(memory.settings.state_dir, root.path):
        note(*row)
    for transcript in transcripts.listing(root):
        for _, when, name in transcripts.extract(transcript, memory.cache, _READS):
            note(when, transcript.conversation, name)
    return usage


def _opened_files(record: transcripts.Record) -> Iterator[list[str]]:
    """An empty name stands for a person's message, which shows when the conversation went on."""
    names: list[object] = list(transcripts.tool_inputs(record, "Read", "file_path"))
    attachment = record.get("attachment", record)
    if isinstance(attachment, dict) and attachment.get("type") == "relevant_memories":
        shown = attachment.get("memories")
        for each in shown if isinstance(shown, list) else ():
            names.append(each.get("path") if isinstance(each, dict) else each)
    for name in names:
        if isinstance(name, str) and name.lower().endswith(SUFFIXES) and os.path.isabs(name):
            yield [secrets.mask(name)]
    if record.get("type") == "user" and next(transcripts.blocks(record, "text"), None):
        yield [""]


def _may_matter(line: bytes) -> bool:
    return b'"Read"' in line or b"relevant_memories" in line or (b'"user"' in line and b'"tool_result"' not in line)


_READS = transcripts.Extractor("transcript-reads", "", _may_matter, _opened_files)


def _written(memory: Memory, page: Page) -> date:
    """A stamp or a confirmation says only that the page was old by then."""
    entry = memory.entries[page.path].as_written if page.path in memory.entries else None
    return (
        entry.dated if entry and entry.dated and entry.age_source not in ("verified_at", "confirmation") else date.min
    )


def _last_read(usage: Usage, page: Page) -> date | None:
    times = usage.pages.get(page.path)
    return dates.of_timestamp(max(times.values())) if times else None


def _finding(
    memory: Memory, page: Page, usage: Usage, message: str, severity: Severity, repair: Repair | None = None
) -> Finding:
    last = _last_read(usage, page)
    evidence = f"last read on {last}" if last else "no read is on record"
    fix = "Archive it, or give it a description that says when to open it."
    return Finding(
        "unread", severity, page.path, None, name_of(page.path, memory.root), message, evidence, fix, repair=repair
    )


def _unread(memory: Memory, page: Page, usage: Usage, days: list[date]) -> Finding | None:
    """A warning takes the full count of conversations since it was written. A person's rule works from the index."""
    written = _written(memory, page)
    chances = sum(day >= written for day in days)
    if not chances or not roles.speaks_now(memory, page) or not memory.layout.may_archive(page):
        return None
    sure = chances == memory.settings.conversations and not roles.is_protected(memory, page)
    return _finding(
        memory, page, usage, f"it was not read in the last {_conversations(chances)}", "warning" if sure else "note"
    )


def _least_recently_read(memory: Memory, usage: Usage) -> list[Page]:
    """A page never read counts from the day it was written, so that a new one is not the first to go."""

    def last_use(page: Page) -> tuple[date, int]:
        times = usage.pages.get(page.path, {})
        return _last_read(usage, page) or _written(memory, page), max(times.values(), default=0)

    free = (page for page in memory.pages if not (page.problem or page.linked) and memory.layout.may_archive(page))
    return sorted(
        (page for page in free if not roles.is_protected(memory, page) and not roles.is_hub(page)), key=last_use
    )


def _archival(memory: Memory, page: Page, usage: Usage) -> Finding:
    message = f"it is among the least recently read, and the store is over its cap of {memory.settings.max_pages} pages"
    return _finding(memory, page, usage, message, "warning", Repair("archive", (Archive(page.path, page.digest),)))


def _over_cap(memory: Memory, excess: int, outlook: str) -> Iterator[Finding]:
    if excess > 0:
        root, cap = memory.root.path, memory.settings.max_pages
        message = f"it has {len(memory.pages)} pages, over the cap of {cap}; {outlook}"
        fix = "Archive pages, or raise the cap."
        yield Finding("over-size", "warning", root, None, root.name, message, f"max-pages = {cap}", fix)


def _conversations(count: int) -> str:
    return "conversation" if count == 1 else f"{count} conversations"
