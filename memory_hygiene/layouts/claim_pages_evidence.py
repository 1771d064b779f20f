"""Splits a claim page's Evidence into occurrences. People separate them by lines, `·` or commas."""

import re
from collections.abc import Iterable
from typing import NamedTuple

UNRECORDED = "not recorded"  # as an entry, it stands for an occurrence that is counted but has no source
Span = tuple[int, int]
_REFERENCE = re.compile(
    r"(?:(?:commit|run) )?[`\[]*(?:\./)?(?:\.workflow/)?([a-z0-9](?:[\w.-]*\w)?)(?=$|[\s`/\],;:.(])"
)
_BARE = re.compile(r"(?:(?:commit|run) )?\S+(?: \(.*\))?\.?", re.S)


class Occurrence(NamedTuple):
    text: str
    start: int
    end: int


class Split(NamedTuple):
    entries: tuple[Occurrence, ...]
    ambiguous: bool  # another split is as plausible, so the count cannot be checked

    @property
    def total(self) -> int:
        return sum(weight(entry.text) for entry in self.entries)


def weight(entry: str) -> int:
    found = re.fullmatch(rf"{UNRECORDED} ×(\d{{1,6}})", entry)
    return int(found[1]) if found else 1


def reference(entry: str) -> str:
    """The run slug or commit that an entry opens with, or an empty string."""
    found = _REFERENCE.match(entry)
    return found[1] if found and not entry.startswith(UNRECORDED) else ""


def split(text: str, spans: Iterable[Span], stated: int | None) -> Split:
    """Where there is more than one reading, the one that fits the stated count is taken."""
    parts = [part for span in spans for part in _cut(text, span, "\n·")]
    if [text[slice(*part)].lower() for part in parts] == [UNRECORDED]:
        return Split((), False)
    plain: list[Span] = []
    fine: list[Span] = []
    for part in parts:
        pieces = _cut(text, part, ",")
        plain += pieces if all(_BARE.fullmatch(text, *piece) for piece in pieces) else [part]
        fine += pieces
    # "run-a C1 · C2" lists two findings of one run.
    glued = plain[:1]
    for start, end in plain[1:]:
        continues = re.match(r"[A-Z]\w{0,3}-?\d", text[start:end]) and reference(text[slice(*glued[-1])])
        glued.append((glued.pop()[0] if continues else start, end))
    readings = [Split(tuple(Occurrence(text[a:b], a, b) for a, b in each), False) for each in (plain, glued, fine)]
    fitting = next((reading for reading in readings if reading.total == stated), readings[0])
    return Split(fitting.entries, readings[0].total != stated and not plain == glued == fine)


def as_one(text: str) -> str:
    """The same words on one line, joined so that they count as a single entry."""
    entries = split(text, [(0, len(text))], None).entries
    prose = any(not _BARE.fullmatch(entry.text) for entry in entries) and not re.match(r"[-*+] ", text)
    return " ".join((text.replace("·", ";") if prose else "; ".join(entry.text for entry in entries)).split())


def _cut(text: str, span: Span, separators: str) -> list[Span]:
    """Never inside brackets or backticks, nor before an indented line that only continues the one above."""
    (start, end), cuts = span, list[Span]()
    token = (
        rf"`[^`\n]*`|\((?:[^()]|\([^()]*\)){{0,1000}}+\)|(?<=[^\s,·])\n[ \t]+(?=\S+ [a-z])(?![-*+] )|([{separators}])"
    )
    for found in re.compile(token).finditer(text, start, end):
        if found[1]:
            cuts.append((start, found.start()))
            start = found.end()
    trimmed = (
        re.compile(r"\s*(?:(?:[-*+]|\d+\.) +)?(.*[^\s,])?", re.S).match(text, *cut) for cut in [*cuts, (start, end)]
    )
    return [found.span(1) for found in trimmed if found and found[1]]
