"""The bytes of the compacted store, and the text of the list of skill candidates."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import quote

from memory_hygiene.changes.edits import changed_lines
from memory_hygiene.compaction import index
from memory_hygiene.compaction.drafts import PageDraft
from memory_hygiene.compaction.outcome import Candidate
from memory_hygiene.compaction.source import Source
from memory_hygiene.core.errors import Refused, Unreadable
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.text.encoding import decode


def of(source: Source, drafts: Sequence[PageDraft], parts: index.Parts, today: date) -> dict[str, bytes]:
    """Every file that the store would hold. What does not change keeps its bytes."""
    files = dict(source.files)
    for draft in drafts:
        if draft.leaves:
            files.pop(draft.name, None)
        elif draft.changed:
            files[draft.name] = _encoded(draft.text, files.get(draft.name, b""))
    claims = {draft.name for draft in drafts if draft.is_readable}
    others = [line for line in parts.lines if line.name not in claims and line.name in {*files, *source.unreadable}]
    listed = {line.name for line in others}
    lines = index.rebuilt([draft for draft in drafts if draft.name not in listed], others)
    files[INDEX] = _encoded(lines, files.get(INDEX, b""))
    archived = (draft for draft in drafts if draft.leaves or draft.trimmed)
    entries = [_entry(draft, today) for draft in sorted(archived, key=lambda each: each.slug)]
    if parts.other:
        other = _fenced("\n\n".join(parts.other))
        entries.append(f"## Other text from {INDEX}\n\nArchived {today}: the index holds one line a page.\n\n{other}")
    if entries:
        earlier = source.text(ARCHIVE) or "# Memory archive\n\nCold storage, by topic. Search it; do not load it.\n"
        gap = "\n" * (2 - min(2, len(earlier) - len(earlier.rstrip("\n"))))
        files[ARCHIVE] = _encoded(earlier + gap + "\n".join(entries), files.get(ARCHIVE, b""))
    return files


def promotions(candidates: Sequence[Candidate], drafts: Sequence[PageDraft]) -> str:
    if not candidates:
        return ""
    pages = {draft.name: draft.page for draft in drafts}
    blocks = [
        f"## {pages[name].claim}\n\nPrinciple: {pages[name].get('Fix') or pages[name].claim}\n\n"
        f"Page: [{name}]({quote(name)}), {count} occurrences\n\n"
        f"Target skill: {f'extend `{skill}`' if skill else 'a new one, since none is near'}\n"
        for name, count, skill in candidates
    ]
    reminder = "Accepting one takes a line in `SKILL-IMPACT.md` and a trial. No skill has been edited."
    return "\n".join([f"# Skill promotion candidates\n\n{reminder}\n", *blocks])


def _encoded(text: str, like: bytes) -> bytes:
    """The text in the form of an earlier file: its encoding, its BOM, and the line ends of the lines that stay."""
    earlier = decode(like)
    # Comparing lines can take quadratic time, and only a file with mixed line ends needs it.
    mixed = 0 < earlier.raw.count("\r") != earlier.raw.count("\n")
    try:
        data = earlier.spliced(changed_lines(earlier.text, text) if mixed else [(0, len(earlier.text), text)])
        return data if decode(data).text == text else text.encode()
    except (Refused, Unreadable):
        return text.encode()


def _entry(draft: PageDraft, today: date) -> str:
    about = f"Archived {today} from {INDEX if draft.inline else draft.name}: {draft.why}."
    if successor := draft.replaced_by:
        target = f"#{successor.slug}" if successor.leaves else successor.name
        about += f" See [{successor.slug}]({quote(target, safe='/#')})."
    if draft.leaves and draft.summary not in ("", draft.page.claim):
        about += f"\nIts index line said: {draft.summary}"
    return f"## {draft.slug}\n\n{about}\n\n{_fenced(draft.original)}"


def _fenced(text: str) -> str:
    """Word for word: unlike a report, the archive escapes nothing."""
    bar = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{bar}markdown\n{text.rstrip()}\n{bar}\n"
