"""The gates. Each measures the disk again, runs its suite, publishes the result, and fails the run if it must."""

from collections.abc import Mapping, Sequence

from memory_hygiene.changes.apply import Applied, about_to_change
from memory_hygiene.changes.snapshot import Snapshot
from memory_hygiene.core.model import Entry, Proposal, Report, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.expectations import counts, roots, roster, snapshot, verdicts
from memory_hygiene.expectations.gate import Gate, enforce
from memory_hygiene.pipeline import measure
from memory_hygiene.pipeline.recording import Account
from memory_hygiene.pipeline.verdicts import refutes
from memory_hygiene.reports.markdown import code, fence, table
from memory_hygiene.tasks.artifacts import publish
from memory_hygiene.tasks.stage import stage


@stage("G1 roots")
def gate_roots(listed: Sequence[Root], settings: Settings) -> None:
    check(roots.gate(listed, measure.recount(listed, settings)))


@stage("G2 roster")
def gate_roster(listed: Sequence[Root], entries: Sequence[Entry], settings: Settings) -> None:
    check(roster.gate(entries, measure.recount(listed, settings)))


@stage("G3 verdicts")
def gate_verdicts(report: Report, tasks: Sequence[tuple[str, str]], settings: Settings) -> tuple[str, ...]:
    """Returns a line for each page that appeared or vanished since the listing."""
    fresh = measure.recount(report.roots, settings)
    check(verdicts.gate(report.entries, tasks, fresh))
    return tuple(
        f"{path}: it appeared or vanished during the run, and is set aside" for each in fresh for path in each.set_aside
    )


@stage("G4 snapshot")
def gate_snapshot(taken: Snapshot | None, listed: Sequence[Root], proposals: Sequence[Proposal]) -> None:
    check(snapshot.gate(taken, listed, about_to_change(proposals, listed)))


@stage("G5 counts")
def gate_run_counts(to_log: Mapping[str, int], report: Report, stamped: Applied, settings: Settings) -> None:
    left = measure.departures(stamped, report.roots, settings.state_dir)
    refuted = {finding.path for finding in report.findings if refutes(finding)}
    pages = measure.rostered(measure.recount(report.roots, settings), report.entries)
    measured = {"entries_checked": len(pages), "drifted": len(refuted.intersection(pages))}
    check(counts.gate([counts.Counts(None, to_log, measured | measure.changes(stamped, report.roots, left))], left))


@stage("G5 counts")
def gate_change_counts(accounts: Sequence[Account], applied: Applied, settings: Settings) -> None:
    logs, departures = [], []
    for account in accounts:
        left = measure.departures(applied, account.roots, settings.state_dir)
        measured = dict(account.checked)
        for name, count in measure.changes(applied, account.roots, left).items():
            earlier = account.before[name]
            measured[name] = count + (earlier if isinstance(earlier, int) and name != "hard_deleted" else 0)
        logs.append(counts.Counts(account.log, account.after, measured))
        departures += left
    check(counts.gate(logs, departures))


def check(gate: Gate) -> None:
    results = gate.validate()
    rows = [("passed" if each.passed else "**FAILED**", each.says, code(each.kind)) for each in results]
    offenders = "\n".join(row for each in results for row in each.offenders)
    shown = table(("Result", "Expected that", "Expectation"), rows) + (offenders and f"\n\n{fence(offenders)}")
    publish(gate.name.lower().replace(" ", "-"), f"Gate {gate.name}", shown)
    enforce(gate.name, results)
