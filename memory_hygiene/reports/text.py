"""The terminal report: one screen that says where to start, then each project's findings."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from memory_hygiene.core import places
from memory_hygiene.core.model import Entry, Finding, Proposal, Report, Root, Run, Severity
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import projects, proof, summary
from memory_hygiene.reports.projects import Project, short
from memory_hygiene.reports.style import Span, Style
from memory_hygiene.reports.summary import Names, plural
from memory_hygiene.text import dates

T = TypeVar("T")
# "screen" stops after the opening; "findings" leaves out what is about pages, not findings.
Depth = Literal["screen", "all", "findings"]
PLAIN = Style()
_SHOWN = 10
_FIRST = 3
_HUNK = 3  # lines
_LOOKS = {"error": "red", "warning": "yellow", "note": "dim"}
_DONE = {
    "update": "updated",
    "strike": "struck into the archive",
    "mark": "marked as past",
    "archive": "archived",
    "merge": "merged and archived",
    "index": "indexed",
    "confirm": "confirmed",
    "investigate": "marked as seen",
}


def render(report: Report, settings: Settings, style: Style = PLAIN) -> str:
    if summary.all_fresh(report) and not settings.verbose:
        return f"{summary.ALL_FRESH}\n"
    return full(report, settings, style)


def full(report: Report, settings: Settings, style: Style = PLAIN, depth: Depth = "all") -> str:
    checked = report.roots and (report.entries or not report.run or report.run.state in ("completed", "pending"))
    listed = "\n".join(_report(report, settings, style, depth)) + "\n" if checked else ""
    ended = ending(report.run, report.proposals, report.roots, style) if report.run else ""
    return "\n".join(filter(None, (listed, ended))) or "\n"


def is_long(report: Report) -> bool:
    return sum(each.severity != "note" for each in report.findings) > _SHOWN or len(summary.roster(report)) > _SHOWN


def bare(findings: Iterable[Finding]) -> str:
    """A line for each, with a path that an editor can open."""
    here = Path.cwd()

    def line(each: Finding) -> str:
        path = each.path.relative_to(here) if each.path.is_relative_to(here) else each.path
        return PLAIN.line(f"{path}:{each.line or 1}: {each.rule}: {each.message}") + "\n"

    return "".join(map(line, findings))


def ending(run: Run, proposals: Iterable[Proposal], roots: Iterable[Root], style: Style = PLAIN) -> str:
    return "".join(f"{line}\n" for line in outcome(run, proposals, roots, style))


def outcome(
    run: Run, proposals: Iterable[Proposal] = (), roots: Iterable[Root] = (), style: Style = PLAIN
) -> Iterator[str]:
    """What a run did. The `proposals` give the pages that its ids stand for."""
    known, name = {each.id: each for each in proposals}, Names(roots)
    if run.snapshot:
        yield style.whole(f"SNAPSHOT OK: {short(run.snapshot)}", "dim")
    if run.stamped:
        named = ", ".join(path.name for path in run.stamped[:5]) + (", …" if len(run.stamped) > 5 else "")
        yield style.line(f"Stamped verified_at on {plural(len(run.stamped), 'page')}: {named}")
    done: dict[str, list[str]] = defaultdict(list)
    for proposal in (known[each] for each in run.applied if each in known):
        done[name(proposal.path)].append(_DONE[proposal.way or proposal.action])
    if run.applied:
        yield style.line((f"Applied {plural(len(run.applied), 'proposal')}{':' if done else '.'}", "green"))
    for page, verbs in sorted(done.items()):
        yield style.line(f"{page}: {verbs[0] if len(verbs) == 1 else summary.tally(verbs)}", indent=2)
    for refusal in run.refused:
        which, _, why = refusal.partition(": ")
        said = f"to {known[which].action} {name.place(known[which])}: {why}" if which in known else refusal
        yield style.line(("Refused ", "red"), said)
    if run.log:
        yield style.whole(f"Log: {short(run.log)}", "dim")
    if run.state == "failed" or run.message:
        yield style.line("The run failed." if run.state == "failed" else run.message, hang=0)


def _report(report: Report, settings: Settings, style: Style, depth: Depth) -> Iterator[str]:
    found = projects.of(report, settings.cwd)
    yield style.line((summary.checked(report), "bold"))
    yield style.line("  ".join(f"{label} {count}" for label, count in summary.counts(report).items()))
    if totals := summary.statements(*report.entries):
        yield f"Statements: {totals}"
    yield from _section("Projects", _table(found, style), style)
    tasks = projects.tasks(found)
    if depth == "screen" or len(tasks) > _FIRST:
        yield from _section("Do first", _first(tasks, len(found) > 1, style), style)
    for project in found if depth != "screen" else ():
        lines = [*_Listing(project.report, settings.verbose, style, depth).all()]
        if lines and len(found) > 1:
            where = f" ({short(project.folder)})" if project.folder else ""
            yield from ("", style.line((f"== {project.name}{where}", "bold")))
        yield from lines
    for title, said in (("Skipped", report.skipped), ("Remarks", report.remarks if depth == "all" else ())):
        yield from _section(title, (style.line(line, indent=2) for line in said), style)
    roots = [root for root in report.roots if depth == "all" or root.problem]
    yield from _section("Roots", _roots(roots, settings.verbose, style), style)


def _section(title: str, lines: Iterable[str], style: Style) -> Iterator[str]:
    if own := [*lines]:
        yield from ("", style.line((title, "bold")), *own)


def _table(found: Sequence[Project], style: Style) -> Iterator[str]:
    rows = []
    for name, _, report in found:
        levels = Counter(each.severity for each in report.findings)
        counts = len(report.entries), levels["error"], levels["warning"], len(summary.roster(report))
        rows.append([name, *map(plural, counts, ("page", "error", "warning")), f"{counts[3]} stale"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        spans: list[Span] = [name.ljust(widths[0])]
        for cell, width, look in zip(cells, widths[1:], ("", "red", "yellow", ""), strict=True):
            spans.append((cell.rjust(width + 2), "dim" if cell.startswith("0 ") else look))
        yield style.line(*spans, indent=2)


def _first(tasks: Sequence[projects.Task], with_project: bool, style: Style) -> Iterator[str]:
    for number, (project, findings, is_loaded) in enumerate(tasks[:_FIRST], 1):
        worst, errors = findings[0], sum(each.severity == "error" for each in findings)
        page = f"{project.name}: " * with_project + Names(project.report.roots)(worst.path)
        about = [plural(errors, "error")] * bool(errors) + ["loaded into every conversation"] * is_loaded
        yield style.line(f"{number}. {page} ", (f"({'; '.join(about)})", "yellow" * is_loaded), indent=2, hang=3)
        yield style.cut(f"line {worst.line}: " * bool(worst.line) + worst.message, "dim", indent=5)
    if rest := tasks[_FIRST:]:
        yield style.line((f"… and {plural(len(rest), 'more page')}", "dim"), indent=2)


def _roots(roots: Sequence[Root], verbose: bool, style: Style) -> Iterator[str]:
    absent = [root.path for root in roots if root.state == "ABSENT"]
    folded = len(absent) > 3 and not verbose
    for root in sorted(roots, key=lambda root: root.state == "ABSENT"):
        if folded and root.state == "ABSENT":
            yield style.line((f"ABSENT {', '.join(map(short, absent))}", "dim"), indent=2)
            break
        about = f" ({root.layout}, project {root.project or 'unknown'})" if root.state == "EXISTS" else ""
        yield style.line(f"{summary.state_of(root)} {root.path}{about}{root.problem and ': ' + root.problem}", indent=2)


class _Listing:
    """One project's sections. Errors are all listed, and the rest is folded into counts."""

    def __init__(self, report: Report, verbose: bool, style: Style, depth: Depth) -> None:
        self.report, self.verbose, self.style = report, verbose, style
        self.name, self.new = Names(report.roots), summary.new_ids(report)
        self.is_whole, self.folds = depth == "all", depth == "all" and not verbose

    def all(self) -> Iterator[str]:
        for title, lines in (
            ("Stale", self._stale() if self.is_whole else ()),
            ("Age unknown", self._of_unknown_age() if self.is_whole else ()),
            ("Proposals", self._proposals() if self.is_whole or self.verbose else ()),
            ("Errors", self._errors()),
            ("Warnings", self._lesser("warning")),
            ("Notes", () if self.folds else self._lesser("note")),
        ):
            yield from _section(title, lines, self.style)

    def _cut(self, items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
        return (items[:_SHOWN], items[_SHOWN:]) if self.folds and len(items) > _SHOWN + 1 else (items, ())

    def _line(self, *spans: Span) -> str:
        return self.style.line(*spans, indent=2, hang=4)

    def _more(self, labels: Iterable[str]) -> Iterator[str]:
        if counted := summary.tally(labels):
            yield self._line((f"… {counted} (--verbose lists all)", "dim"))

    def _stale(self) -> Iterator[str]:
        shown, rest = self._cut(summary.roster(self.report))
        for entry in shown:
            head = f"{self.name(entry.path)} [{entry.type}, {entry.age_days}d]"
            yield self._line(f"{head} {entry.verdict}: {entry.reason}", _statements(entry))
        yield from self._more(f"more {entry.verdict}" for entry in rest)

    def _of_unknown_age(self) -> Iterator[str]:
        shown, rest = self._cut(summary.of_unknown_age(self.report))
        for entry in shown:
            head = f"{self.name(entry.path)} [{entry.type}] {entry.verdict}"
            yield self._line(f"{head}: {self._why_no_age(entry)}", _statements(entry))
        yield from self._more("more" for _ in rest)

    def _why_no_age(self, entry: Entry) -> str:
        if any(each.rule == "unreadable" and each.path == entry.path for each in self.report.findings):
            return "it cannot be read, so neither can its date"
        top = places.repository_of(entry.path)
        if top and os.path.exists(top / ".git" / "shallow"):
            return "this clone is too shallow to date it; `git fetch --unshallow` mends that"
        changed = dates.of_timestamp(os.path.getmtime(entry.path)) if os.path.exists(entry.path) else None
        if changed and changed > self.report.as_of:
            return f"its file is dated {changed}, after the day of this check; see the clock, or --as-of"
        return "neither the page, git nor the file gives a usable date; confirming it in `review` starts its clock"

    def _proposals(self) -> Iterator[str]:
        shown, rest = self._cut(self.report.proposals)
        for number, proposal in enumerate(shown, 1):
            head = f"{proposal.action} {self.name(proposal.path)}: {proposal.reason}"
            yield self._line(f"{number}. ", (f"[{proposal.id}] ", "dim"), head)
            if self.verbose:
                yield from proof.evidence(proposal.evidence, self.style, 6)
                yield from (self.style.whole(line, indent=6) for line in proposal.diff.split("\n") if line)
        yield from self._more(f"more to {proposal.action}" for proposal in rest)

    def _errors(self) -> Iterator[str]:
        loaded = projects.Loaded(self.report.roots)

        def is_idle(group: list[Finding]) -> bool:
            return not any(each.path in loaded for each in group)

        for group in sorted(summary.errors_by_commit(self.report), key=is_idle):
            if len(group) == 1:
                yield from self._finding(group[0], 2)
                continue
            yield self._line((f"{len(group)} errors from commit {group[0].cause or group[0].commit[:10]}", "bold"))
            hunks = set()
            for finding in group:
                yield from self._finding(finding, 4, self.verbose or finding is group[0], finding.hunk not in hunks)
                hunks.add(finding.hunk)

    def _lesser(self, severity: Severity) -> Iterator[str]:
        shown, rest = self._cut(summary.ranked(self.report, severity))
        for finding in shown:
            yield from self._finding(finding, 2)
        yield from self._more(f"more {finding.rule}" for finding in rest)

    def _finding(self, finding: Finding, indent: int, with_proof: bool = True, with_code: bool = True) -> Iterator[str]:
        style, inner = self.style, indent + 4
        mark = ("NEW " * (id(finding) in self.new), "bold")
        rule = (finding.rule, _LOOKS[finding.severity])
        yield style.line(mark, f"{self.name.place(finding)} ", rule, f": {finding.message}", indent=indent, hang=4)
        yield from proof.words(finding.words, finding.subject, style, inner)
        yield from proof.code(finding.hunk * with_code, style, inner, None if self.verbose else _HUNK)
        if with_proof and finding.evidence not in finding.message:
            yield from proof.evidence(finding.evidence, style, inner)
        if with_proof and finding.fix:
            yield style.line(f"Fix: {finding.fix}", indent=inner)


def _statements(entry: Entry) -> Span:
    counted = summary.statements(entry)
    return counted and f" [{counted}]", "dim"
