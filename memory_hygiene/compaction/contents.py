"""The bytes of the compacted store, and the text of the list of skill candidates."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import quote

from memory_hygiene.compaction import index
from memory_hygiene.compaction.drafts import Draft
from memory_hygiene.compaction.outcome import Candidate
from memory_hygiene.compaction.source import Source, encoded
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE


def of(source: Source, drafts: Sequence[Draft], parts: index.Parts, today: date) -> dict[str, bytes]:
    """Every file that the store would hold. What does not change keeps its bytes."""
    files = dict(source.files)
    for draft in drafts:
        if draft.leaves:
            files.pop(draft.name, None)
        elif draft.changed:
            files[draft.name] = encoded(draft.text, files.get(draft.name, b""))
    claims = {draft.name for draft in drafts if draft.original or not draft.held}
    others = [line for line in parts.lines if line.name not in claims and line.name in {*files, *source.closed}]
    listed = {line.name for line in others}
    lines = index.rebuilt([draft for draft in drafts if draft.name not in listed], others)
    files[INDEX] = encoded(lines, files.get(INDEX, b""))
    entries = [
        _entry(draft, today) for draft in sorted(drafts, key=lambda each: each.slug) if draft.leaves or draft.trimmed
    ]
    if parts.other:
        other = _fenced("\n\n".join(parts.other))
        entries.append(f"## Other text from {INDEX}\n\nArchived {today}: the index holds one line a page.\n\n{other}")
    if entries:
        earlier = source.text(ARCHIVE) or "# Memory archive\n\nCold storage, by topic. Search it; do not load it.\n"
        gap = "\n" * (2 - min(2, len(earlier) - len(earlier.rstrip("\n"))))
        files[ARCHIVE] = encoded(earlier + gap + "\n".join(entries), files.get(ARCHIVE, b""))
    return files


def promotions(candidates: Sequence[Candidate], drafts: Sequence[Draft]) -> str:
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


def _entry(draft: Draft, today: date) -> str:
    about = f"Archived {today} from {INDEX if draft.inline else draft.name}: {draft.why}."
    if heir := draft.heir:
        about += f" See [{heir.slug}]({quote(f'#{heir.slug}' if heir.leaves else heir.name, safe='/#')})."
    if draft.leaves and draft.summary not in ("", draft.page.claim):
        about += f"\nIts index line said: {draft.summary}"
    return f"## {draft.slug}\n\n{about}\n\n{_fenced(draft.original)}"


def _fenced(text: str) -> str:
    """Word for word: unlike a report, the archive escapes nothing."""
    bar = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{bar}markdown\n{text.rstrip()}\n{bar}\n"
