"""The report of a compaction, as text or JSON. It names pages and counts them, and quotes none."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from memory_hygiene.compaction.drafts import Remark
from memory_hygiene.compaction.outcome import Accepted, Compaction
from memory_hygiene.compaction.proposal import CANDIDATES, PROPOSED
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.claim_pages_shape import CEILING
from memory_hygiene.reports.as_json import SCHEMA
from memory_hygiene.reports.markdown import fence
from memory_hygiene.reports.summary import plural, printable
from memory_hygiene.text.secrets import mask

FORMATS = ("text", "json", "markdown")
_SHOWN = 20
_SECTIONS = {
    "finding": ("findings", "Findings"),
    "contradiction": ("contradictions", "Contradicted"),
    "exit check": ("exit_checks", "Exit checks"),
    "collision": ("collisions", "Name collisions"),
    "overlap": ("overlaps", "Overlaps"),
    "index": ("index_disagreements", "Index lines that disagreed with their page"),
    "note": ("notes", "Notes"),
    "unassessed": ("not_assessed", "Not assessed (they need --judge)"),
}


def render(result: Compaction | Accepted, settings: Settings) -> str:
    if settings.format == "json":
        data = _document(result) if isinstance(result, Compaction) else {"accepted": asdict(result)}
        return json.dumps({"schema": SCHEMA} | data, default=str) + "\n"
    text = as_text(result, settings)
    return f"{fence(text) if settings.format == 'markdown' else text}\n"


def as_text(result: Compaction | Accepted, settings: Settings) -> str:
    lines = _proposed(result, settings) if isinstance(result, Compaction) else _accepted(result)
    return printable(mask("\n".join(lines)))


def _document(compaction: Compaction) -> dict[str, Any]:
    top = compaction.top

    def absolute(item: dict[str, Any]) -> dict[str, Any]:
        return {"path": top / item.pop("page")} | item

    def remark(each: Remark) -> dict[str, Any]:
        return {
            "path": top / each.page,
            "message": each.message,
            "rule" if each.topic == "finding" else "source": each.source,
        }

    return {
        "as_of": compaction.as_of,
        "path": top,
        "source": compaction.commit or None,
        "changes": compaction.changes,
        "before": compaction.before._asdict(),
        "after": compaction.after._asdict(),
        "within_ceiling": compaction.fits,
        "classes": compaction.classes,
        "pages": [absolute(row._asdict()) for row in compaction.rows],
        "skill_candidates": [absolute(each._asdict()) for each in compaction.candidates],
        **{key: list(map(remark, compaction.about(topic))) for topic, (key, _) in _SECTIONS.items()},
        "files": [top / name for name in compaction.files],
    }


def _proposed(compaction: Compaction, settings: Settings) -> Iterator[str]:
    before, after = compaction.before, compaction.after
    yield f"{before.pages} → {plural(after.pages, 'page')} in {compaction.top}"
    sizes = zip(("pages", "index", "archive"), before[1:], after[1:], strict=True)
    yield ", ".join(f"{what} {old / 1024:.1f} → {new / 1024:.1f} KB" for what, old, new in sizes)
    yield ", ".join(f"{kind} {count}" for kind, count in compaction.classes.items() if count)
    if not compaction.fits:
        yield f"The ceiling of {CEILING} cannot be met without losing current pages."

    def section(title: str, lines: Iterable[str]) -> list[str]:
        items = [f"  {line}" for line in lines]
        more = [f"  … and {len(items) - _SHOWN} more (--verbose lists all)"] * (len(items) > _SHOWN)
        return ["", title, *(items if settings.verbose else items[:_SHOWN] + more)] if items else []

    for fate, title in (("archived", "To the archive"), ("rewritten", "Rewritten")):
        alike: dict[str, list[str]] = {}
        for row in (each for each in compaction.rows if each.fate == fate):
            alike.setdefault(row.reason, []).append(row.page)
        folded = {
            why: [f"{len(pages)} pages"] for why, pages in alike.items() if len(pages) > 5 and not settings.verbose
        }
        yield from section(title, (f"{page}: {why}" for why, pages in (alike | folded).items() for page in pages))
    stale = (row.page for row in compaction.rows if "stale" in row.classes)
    yield from section("Stale or undated, and marked so in the index", stale)
    promotions = (
        f"{page} ({count} occurrences): {f'extend {skill}' if skill else 'a new skill'}"
        for page, count, skill in compaction.candidates
    )
    yield from section(f"Skill candidates, in {CANDIDATES}", promotions)
    for topic, (_, title) in _SECTIONS.items():
        yield from section(title, map(_remark, compaction.about(topic)))
    yield ""
    yield from _next_steps(compaction, settings.cwd) if compaction.changes else ["There is nothing to change."]


def _remark(remark: Remark) -> str:
    return f"{remark.page}: " * bool(remark.page) + remark.message + f" [{remark.source}]" * bool(remark.source)


def _next_steps(compaction: Compaction, cwd: Path) -> Iterator[str]:
    def shown(name: str) -> str:
        path = compaction.top / name
        return shlex.quote(os.path.relpath(path, cwd) if path.is_relative_to(cwd) else str(path))

    yield "Memory is unchanged. Read the proposal, and edit it if you like:"
    written = {name.rstrip("/") for name in compaction.files}
    yield from (f"  diff -ruN {shown(old)} {shown(new)}" for old, new in PROPOSED.items() if new in written)
    yield "Then swap it in and commit it:"
    yield " ".join(["  memory-hygiene compact", *[shown("")] * (compaction.top != cwd), "--accept"])


def _accepted(accepted: Accepted) -> Iterator[str]:
    if not accepted.commit:
        yield "The proposal changes nothing, so nothing was committed."
        return
    yield f"SNAPSHOT OK: {accepted.snapshot}"
    yield f"Committed {accepted.commit[:10]}: {accepted.before} → {accepted.after} pages in {accepted.top}"
    yield f"To undo it: git revert {accepted.commit[:10]}, or `memory-hygiene restore` for the files alone."
