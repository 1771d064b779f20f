"""The judge as the second checker of a scan or a run: its opinions become findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Finding, Repair, Results, Severity
from memory_hygiene.judge.batches import SOURCE_CHARS, Judge
from memory_hygiene.judge.endpoint import family_warning
from memory_hygiene.judge.opinions import Kind, Opinion
from memory_hygiene.judge.sources import CitedSources
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.reports.summary import Names, plural


@dataclass(frozen=True, kw_only=True)
class _Objection(Kind):
    says: str
    rule: str = "disputed"
    severity: Severity = "note"


# Only the first makes a page DRIFTED: a `disputed` note proves nothing.
_OBJECTIONS = {
    "outdated": _Objection(
        "the page says something about the code, and a source shows otherwise.",
        against="source",
        says="finds that {other} says otherwise",
        severity="warning",
    ),
    "contradiction": _Objection(
        "two pages state things that cannot both be true.",
        against="page",
        says="finds that this contradicts {other}",
        rule="conflict",
        severity="warning",
    ),
    "mergeable": _Objection(
        "two pages teach the same thing.",
        against="page",
        says="would merge this with {other}",
        rule="duplicate",
        severity="warning",
    ),
    "wrong-scope": _Objection(
        "the page is about another project, or is kept for more readers or projects than it applies to.",
        says="finds the scope wrong",
        rule="scope-leak",
        severity="warning",
    ),
    "vague": _Objection("the page is too vague to act on or to check.", says="finds this vague"),
    "transient": _Objection(
        "the page is the working state of one task, not lasting knowledge.", says="finds this transient"
    ),
    "wrong-type": _Objection(
        "the stated type does not fit (user: who the user is; feedback: how they want work done; "
        "project: facts and decisions; reference: where to look things up).",
        says="finds the type wrong",
    ),
    "wrong-importance": _Objection(
        "the stated importance does not fit the content.", says="finds the importance wrong"
    ),
    "wrong-confidence": _Objection(
        "a guess is stated as certain, or the stated confidence does not fit the evidence.",
        says="finds the confidence wrong",
    ),
}


def examine(roots: Sequence[tuple[Memory, Sequence[Entry]]]) -> Results:
    """Takes the mechanical verdicts and never raises. It returns no outcome, so it cannot verify a page."""
    rows = [(memory, memory.by_path[entry.path], entry) for memory, entries in roots for entry in entries]
    rows = [row for row in rows if _is_worth_reading(*row)]
    if not rows:
        return Results()
    settings = roots[0][0].settings
    try:
        judge = Judge(settings, "objections", _OBJECTIONS, CitedSources(SOURCE_CHARS))
    except HygieneError as error:
        return Results(skipped=(f"The judge was not asked: {error}",))
    rows.sort(key=lambda row: (not _awaits_stamp(row[2]), row[2].verdict == "DRIFTED", row[2].freshness == "FRESH"))
    judge.read((memory, page) for memory, page, _ in rows)

    name = Names(memory.root for memory, _ in roots)
    findings = {
        (finding.path, finding.line, finding.rule, opinion.kind): finding
        for opinion in judge.opinions
        for finding in _findings(opinion, name)
    }
    skipped = judge.skipped(name)
    if alone := sum(_awaits_stamp(entry) and entry.path in judge.left_out for _, _, entry in rows):
        skipped.append(f"{plural(alone, 'stale page')} stayed VERIFIED on the mechanical checks alone")
    read = len(rows) - len(judge.left_out)
    account = (
        f"The judge ({settings.judge_model}) has read {read} of {plural(len(rows), 'page')}, "
        f"with {plural(judge.client.calls, 'call')} in this run: {plural(len(findings), 'finding')}; "
        f"{plural(judge.discarded, 'opinion')} thrown away for want of real quotations."
    )
    remarks = tuple(filter(None, (account, family_warning(settings))))
    return Results(tuple(findings.values()), skipped=tuple(skipped), remarks=remarks)


def _is_worth_reading(memory: Memory, page: Page, entry: Entry) -> bool:
    is_current = _awaits_stamp(entry) or not memory.layout.is_journal(page)
    return is_current and bool(page.body.strip()) and page.digest == entry.digest


def _awaits_stamp(entry: Entry) -> bool:
    return entry.verdict == "VERIFIED" and entry.freshness != "FRESH"


def _findings(opinion: Opinion, name: Names) -> Iterator[Finding]:
    objection = _OBJECTIONS[opinion.kind]
    if opinion.kind in ("outdated", "contradiction") and opinion.quote == opinion.other_quote:
        return  # the same words cannot disagree
    sides = [(opinion.page, opinion.line, opinion.quote)]
    if opinion.other:
        sides.append((Path(opinion.other), opinion.other_line, opinion.other_quote))
    if objection.against == "page":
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
