"""The questions that are put at one time, and how they are shown."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from memory_hygiene.judge import keys
from memory_hygiene.judge.guide import GUIDE
from memory_hygiene.judge.questions import Question, Side, ranked
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip
from memory_hygiene.reports.summary import plural, printable
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import secrets

LIMIT = 200
_WHOLE, _NEAR = 20_000, 10  # of a page with more characters, only so many lines around each question are shown
_LEFT = {
    "limit": "more beyond the limit: answer these and ask again",
    "fresh": "on fresh pages whose code has not changed: --all asks them",
    "unknown": "answered unknown in the last month",
}


@dataclass(frozen=True)
class Sheet:
    pages: list[list[Question]]
    left: dict[str, int]
    skipped: Sequence[str] = ()

    @property
    def questions(self) -> list[Question]:
        return [each for own in self.pages for each in own]


def choose(questions: Sequence[Question], limit: int, skipped: Sequence[str] = ()) -> Sheet:
    """Whole pages, up to the first that does not fit. Only a first page that is longer than the limit is cut."""
    left = Counter(dict.fromkeys(_LEFT, 0))
    left["unknown"] = sum(
        not each.is_open and bool(each.earlier and each.earlier.answer.verdict == "unknown") for each in questions
    )
    left["fresh"] = sum(each.is_open and not each.is_due for each in questions)
    due, pages, room = [each for each in questions if each.is_open and each.is_due], list[list[Question]](), limit
    for own in ranked(due):
        if not room or (pages and len(own) > room):
            break
        pages.append(own[:room])
        room -= len(pages[-1])
    left["limit"] = len(due) - (limit - room)
    return Sheet(pages, dict(left), skipped)


def left_line(sheet: Sheet) -> str:
    parts = "; ".join(f"{sheet.left[key]} {what}" for key, what in _LEFT.items() if sheet.left[key])
    asked = f"{plural(len(sheet.questions), 'question')} on {plural(len(sheet.pages), 'page')}."
    return f"{asked} Left out: {parts}." if parts else f"{asked} None is left out."


def as_data(sheet: Sheet) -> dict[str, Any]:
    rows = [row for own in sheet.pages for row in _rows(own)]
    return {"questions": rows, "left_out": sheet.left, "skipped": sheet.skipped, "guide": GUIDE}


def _rows(questions: Sequence[Question]) -> Iterator[dict[str, Any]]:
    statements, root = Statements(questions[0].own.page), questions[0].own.standing.memory.root
    for each in questions:
        above = keys.context(statements, statements.at(each.own.keyed.start))
        yield {
            "id": each.id,
            **_place(each.own),
            "project": root.project,
            "context": [clip(text, 200) for text in reversed(above) if not each.about.hidden_lines],
            "why": each.why() or [_plain_why(each)],
            "code": [{"path": path, "changed": changed} for path, changed in _leads(each)],
            "diff": each.diff(),
            "other": each.other and _place(each.other),
        }


def _place(side: Side) -> dict[str, Any]:
    return {"path": side.page.path, "line": side.line, "text": side.text}


def _plain_why(question: Question) -> str:
    if any(each.changed for each in question.leads.files):
        return "its code has changed since it was written"
    return "the agent loads it unasked" if question.is_loaded else "no check settles it"


def _leads(question: Question) -> list[tuple[str, str]]:
    repo = question.own.standing.repo
    prefix = f"{repo.prefix}/" if repo else ""
    return [(secrets.mask(each.path.removeprefix(prefix)), each.changed) for each in question.leads.files]


def as_text(sheet: Sheet) -> str:
    blocks = [page_text(own, own[0].own.page.path, own[0].own.standing.memory.root.project) for own in sheet.pages]
    ending = [*(f"Skipped: {line}" for line in sheet.skipped), left_line(sheet)]
    return "\n\n".join([*[GUIDE] * bool(blocks), *blocks, "\n".join(ending)]) + "\n"


def page_text(questions: Sequence[Question], name: Path | str, project: Path | None = None, whole: int = _WHOLE) -> str:
    """The page, with each question under the line where it ends. A page's line begins with its number."""
    page, about = questions[0].own.page, max((each.about for each in questions), key=lambda each: len(each.refuted))
    ordered = sorted(questions, key=lambda each: each.own.keyed.start)
    by_line = {line: [*own] for line, own in groupby(ordered, lambda each: _last_line(each.own))}
    lines = [f"PAGE {name}" + (f", about the project {project}" if project else "")]
    changed = dict(pair for each in ordered if "named" in each.leads.signs for pair in _leads(each)[:1] if pair[1])
    lines += [f"  since it was written, {path} has had {what}" for path, what in list(changed.items())[:8]]
    shown: set[str] = set()
    for number in _shown_lines(page, [*by_line], whole, about.hidden_lines):
        lines.append(f"{number:>3}| {page.lines[number - 1]}" if number else "  …")
        lines += [
            f"   ! already refuted: {clip(said, 240)}" for line, said in about.refuted if number and line == number
        ][:3]
        for each in by_line.get(number, ()):
            lines += _question_lines(each, shown)
    return printable("\n".join(lines))


def _last_line(side: Side) -> int:
    return side.page.line_of(keys.trimmed(side.page, side.keyed)[1])


def _shown_lines(page: Page, asked: Sequence[int], whole: int, hidden: frozenset[int]) -> Iterator[int]:
    """0 stands for a gap."""
    wanted = {at for line in (1, *asked) for at in range(line - _NEAR, line + 1 + _NEAR)}
    wanted |= {at for at, line in enumerate(page.lines, 1) if len(page.text) <= whole or line.startswith("#")}
    wanted -= hidden
    last = 0
    for number in sorted(wanted.intersection(range(1, len(page.lines) + 1))):
        yield from [0] * (number > last + 1)
        yield from [number] * bool(page.lines[number - 1].strip())
        last = number


def _question_lines(question: Question, shown: set[str]) -> Iterator[str]:
    side = question.own
    is_whole_line = side.line == _last_line(side) and len(side.page.lines[side.line - 1].strip()) - len(side.text) < 5
    words = "" if is_whole_line else " " + json.dumps(_ends(side.text), ensure_ascii=False)
    paths = [path for path, _ in _leads(question) if path not in shown and path not in side.text][:2]
    paths = paths if "named" in question.leads.signs else []  # a guess is no use to one who can search
    shown.update(paths)
    notes = [*question.why(), *[f"see {', '.join(paths)}"] * bool(paths)]
    if other := question.other:
        notes = [f"can this and {other.page.path.name}:{other.line} both be followed? {json.dumps(other.text)}"]
    yield f"   ? {question.id}{words}" + (f"  ({' '.join('; '.join(notes).split())})" if notes else "")
    yield from (f"     > {line}" for line in question.diff().split("\n") if line)


def _ends(text: str) -> str:
    """Enough to tell where a statement begins and ends in the lines above."""
    words = text.split(" ")
    return text if len(words) <= 9 else f"{' '.join(words[:4])} … {' '.join(words[-3:])}"
