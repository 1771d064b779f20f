"""The judge as the second checker of a scan or a run: its opinions become findings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Finding, Repair, Results, Severity
from memory_hygiene.judge.client import Client
from memory_hygiene.judge.endpoint import family_warning
from memory_hygiene.judge.hearing import SOURCE_CHARS, Hearing
from memory_hygiene.judge.opinions import Kind, Opinion
from memory_hygiene.judge.sources import CitedSources
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.reports.summary import Names, plural


class _Objection(NamedTuple):
    kind: Kind
    rule: str
    severity: Severity
    says: str


# Only the first makes a page DRIFTED: a `disputed` note proves nothing.
_OBJECTIONS = {
    "outdated": _Objection(
        Kind("the page says something about the code, and a source shows otherwise.", "source"),
        "disputed", "warning", "finds that {other} says otherwise",
    ),
    "contradiction": _Objection(
        Kind("two pages state things that cannot both be true.", "page"),
        "conflict", "warning", "finds that this contradicts {other}",
    ),
    "mergeable": _Objection(
        Kind("two pages teach the same thing.", "page"), "duplicate", "warning", "would merge this with {other}"
    ),
    "wrong-scope": _Objection(
        Kind("the page is about another project, or is kept for more readers or projects than it applies to."),
        "scope-leak", "warning", "finds the scope wrong",
    ),
    "vague": _Objection(Kind("the page is too vague to act on or to check."), "disputed", "note", "finds this vague"),
    "transient": _Objection(
        Kind("the page is the working state of one task, not lasting knowledge."),
        "disputed", "note", "finds this transient",
    ),
    "wrong-type": _Objection(
        Kind(
            "the stated type does not fit (user: who the user is; feedback: how they want work done; "
            "project: facts and decisions; reference: where to look things up)."
        ),
        "disputed", "note", "finds the type wrong",
    ),
    "wrong-importance": _Objection(
        Kind("the stated importance does not fit the content."), "disputed", "note", "finds the importance wrong"
    ),
    "wrong-confidence": _Objection(
        Kind("a guess is stated as certain, or the stated confidence does not fit the evidence."),
        "disputed", "note", "finds the confidence wrong",
    ),
}  # fmt: skip


def examine(roots: Sequence[tuple[Memory, Sequence[Entry]]]) -> Results:
    """Takes the mechanical verdicts and never raises. It returns no outcome, so it cannot verify a page."""
    rows = [(memory, memory.by_path[entry.path], entry) for memory, entries in roots for entry in entries]
    rows = [
        (memory, page, entry)
        for memory, page, entry in rows
        if page.body.strip() and page.digest == entry.digest and (_is_next(entry) or not memory.layout.is_journal(page))
    ]
    if not rows:
        return Results()
    settings = roots[0][0].settings
    try:
        client = Client(settings)
    except HygieneError as error:
        return Results(skipped=(f"The judge was not asked: {error}",))
    rows.sort(key=lambda row: (not _is_next(row[2]), row[2].verdict == "DRIFTED", row[2].freshness == "FRESH"))
    hearing = Hearing(
        client, "objections", {name: each.kind for name, each in _OBJECTIONS.items()}, CitedSources(SOURCE_CHARS)
    )
    hearing.hear((memory, page) for memory, page, _ in rows)

    name = Names(memory.root for memory, _ in roots)
    findings = {
        (finding.path, finding.line, finding.rule, opinion.kind): finding
        for opinion in hearing.opinions
        for finding in _findings(opinion, name)
    }
    skipped = hearing.skipped(name, settings.verbose)
    if alone := sum(_is_next(entry) and entry.path in hearing.left_out for _, _, entry in rows):
        skipped.append(f"{plural(alone, 'stale page')} stayed VERIFIED on the mechanical checks alone")
    read = len(rows) - len(hearing.left_out)
    account = (
        f"The judge ({settings.judge_model}) has read {read} of {plural(len(rows), 'page')}, "
        f"with {plural(client.calls, 'call')} in this run: {plural(len(findings), 'finding')}; "
        f"{plural(hearing.discarded, 'opinion')} thrown away for want of real quotations."
    )
    remarks = tuple(filter(None, (account, family_warning(settings))))
    return Results(tuple(findings.values()), skipped=tuple(skipped), remarks=remarks)


def _is_next(entry: Entry) -> bool:
    """Whether the page is about to be stamped."""
    return entry.verdict == "VERIFIED" and entry.freshness != "FRESH"


def _findings(opinion: Opinion, name: Names) -> Iterator[Finding]:
    objection = _OBJECTIONS[opinion.kind]
    if opinion.kind in ("outdated", "contradiction") and opinion.quote == opinion.other_quote:
        return  # the same words cannot disagree
    between_pages = objection.kind.against == "page"
    sides = [(opinion.page, opinion.line, opinion.quote)]
    if opinion.other:
        sides.append((Path(opinion.other), opinion.other_line, opinion.other_quote))
    if between_pages:
        sides.sort()  # the model may tell of one pair from both sides
    # Nothing says which of two pages is wrong, so neither may be stamped.
    for pair in [sides, sides[::-1]] if objection.rule == "conflict" else [sides]:
        (path, line, quote), other = pair[0], name(pair[-1][0])
        disputes = opinion.kind == "outdated"
        yield Finding(
            objection.rule,
            objection.severity,
            path,
            line,
            quote,
            f"the judge {objection.says.format(other=other)}{opinion.reason and ': ' + opinion.reason}",
            "\n".join(f'{name(file)}:{number} says "{words}"' for file, number, words in pair),
            "Read both quotations, then rewrite the line or dismiss the proposal." if disputes else "",
            repair=Repair("investigate") if disputes else None,
        )
