"""The terminal report: the worst first, and the rest folded into counts."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from memory_hygiene.core.model import Entry, Finding, Report, Run, Severity
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import summary
from memory_hygiene.reports.summary import Names, plural

T = TypeVar("T")
_SHOWN = 10


def render(report: Report, settings: Settings) -> str:
    if summary.all_fresh(report) and not settings.verbose:
        return f"{summary.ALL_FRESH}\n"
    return full(report, settings.verbose)


def full(report: Report, verbose: bool) -> str:
    checked = report.roots and (report.entries or not report.run or report.run.state in ("completed", "pending"))
    lines = [*(_Sections(report, verbose).all() if checked else ()), *(outcome(report.run) if report.run else ())]
    return summary.printable("\n".join(lines).strip("\n")) + "\n"


def outcome(run: Run) -> Iterator[str]:
    yield ""
    if run.snapshot:
        yield f"SNAPSHOT OK: {run.snapshot}"
    if run.stamped:
        named = ", ".join(path.name for path in run.stamped[:5]) + (", …" if len(run.stamped) > 5 else "")
        yield f"Stamped verified_at on {plural(len(run.stamped), 'page')}: {named}"
    if run.applied:
        yield f"Applied {plural(len(run.applied), 'proposal')}: {' '.join(run.applied)}"
    yield from (f"Refused {refusal}" for refusal in run.refused)
    if run.log:
        yield f"Log: {run.log}"
    if run.state == "failed":
        yield "The run failed."
    elif run.message:
        yield run.message


class _Sections:
    def __init__(self, report: Report, verbose: bool) -> None:
        self.report, self.verbose, self.name = report, verbose, Names(report.roots)
        self.new = summary.new_ids(report)

    def all(self) -> Iterator[str]:
        report = self.report
        yield summary.checked(report)
        yield "  ".join(f"{label} {count}" for label, count in summary.counts(report).items())
        if totals := summary.statements(*report.entries):
            yield f"Statements: {totals}"
        for title, lines in (
            ("Stale", self._stale()),
            ("Age unknown", self._of_unknown_age()),
            ("Proposals", self._proposals()),
            ("Errors", self._errors()),
            ("Warnings", self._lesser("warning")),
            ("Notes", self._lesser("note") if self.verbose else ()),
            ("Skipped", report.skipped),
            ("Remarks", report.remarks),
            ("Roots", self._roots()),
        ):
            if indented := ["  " + line.replace("\n", "\n      ") for line in lines]:
                yield from ("", title, *indented)

    def _cut(self, items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
        return (items, ()) if self.verbose or len(items) <= _SHOWN + 1 else (items[:_SHOWN], items[_SHOWN:])

    def _stale(self) -> Iterator[str]:
        shown, rest = self._cut(summary.roster(self.report))
        for entry in shown:
            head = f"{self.name(entry.path)} [{entry.type}, {entry.age_days}d]"
            yield f"{head} {entry.verdict}: {entry.reason}{_statements(entry)}"
        yield from _more(f"more {entry.verdict}" for entry in rest)

    def _of_unknown_age(self) -> Iterator[str]:
        shown, rest = self._cut(summary.of_unknown_age(self.report))
        yield from (f"{self.name(entry.path)} [{entry.type}] {entry.verdict}{_statements(entry)}" for entry in shown)
        yield from _more("more" for _ in rest)

    def _proposals(self) -> Iterator[str]:
        shown, rest = self._cut(self.report.proposals)
        for number, proposal in enumerate(shown, 1):
            yield f"{number}. [{proposal.id}] {proposal.action} {self.name(proposal.path)}: {proposal.reason}"
            if self.verbose:
                yield from (f"    {line}" for line in f"{proposal.evidence}\n{proposal.diff}".split("\n") if line)
        yield from _more(f"more to {proposal.action}" for proposal in rest)

    def _errors(self) -> Iterator[str]:
        for group in summary.errors_by_commit(self.report):
            if len(group) == 1:
                yield self._finding(group[0])
                continue
            yield f"{len(group)} errors from commit {group[0].commit[:10]}"
            for finding in group:
                yield "  " + self._finding(finding, proof=self.verbose or finding is group[0])

    def _lesser(self, severity: Severity) -> Iterator[str]:
        shown, rest = self._cut(summary.ranked(self.report, severity))
        yield from map(self._finding, shown)
        yield from _more(f"more {finding.rule}" for finding in rest)

    def _finding(self, finding: Finding, proof: bool = True) -> str:
        mark = "NEW " if id(finding) in self.new else ""
        head = f"{mark}{self.name.place(finding)} {finding.rule}: {finding.message}"
        details = [finding.evidence, finding.fix and f"Fix: {finding.fix}"] if proof else []
        return "\n".join([head, *(line for line in details if line and line not in head)])

    def _roots(self) -> Iterator[str]:
        absent = [root.path for root in self.report.roots if root.state == "ABSENT"]
        folded = len(absent) > 3 and not self.verbose
        for root in sorted(self.report.roots, key=lambda root: root.state == "ABSENT"):
            if folded and root.state == "ABSENT":
                yield f"ABSENT {', '.join(map(_short, absent))}"
                break
            about = f" ({root.layout}, project {root.project or 'unknown'})" if root.state == "EXISTS" else ""
            yield f"{summary.state_of(root)} {root.path}{about}{root.problem and ': ' + root.problem}"


def _short(path: Path) -> str:
    bases = (("./", Path.cwd()), ("~/", Path.home()))
    return next((f"{mark}{path.relative_to(base)}" for mark, base in bases if path.is_relative_to(base)), str(path))


def _statements(entry: Entry) -> str:
    counted = summary.statements(entry)
    return counted and f" [{counted}]"


def _more(labels: Iterable[str]) -> Iterator[str]:
    if counted := summary.tally(labels):
        yield f"… {counted} (--verbose lists all)"
