"""Writes down a run, or what was applied from its plan. Needs the state lock."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.changes import restore_plans
from memory_hygiene.changes.apply import Applied
from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Archive, Report, Root, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import markdown
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state import plans, runlog
from memory_hygiene.state.plans import Plan

_LOGGED_ROWS = 1000


@dataclass(frozen=True)
class Account:
    """What one log will hold once a change is recorded."""

    log: Path | None  # None: no run made these plans, or its log is gone
    plans: tuple[Plan, ...]
    checked: Mapping[str, int]  # the run's own counts, as its plan kept them
    before: Mapping[str, int | str]  # as the log has them; text where that is no integer
    after: Mapping[str, int | str]

    @property
    def roots(self) -> list[Root]:
        return [plan.root for plan in self.plans]


def run_counts(report: Report) -> dict[str, int]:
    drifted = sum(entry.verdict == "DRIFTED" for entry in report.entries)
    return dict.fromkeys(runlog.COUNTS, 0) | {"entries_checked": len(report.entries), "drifted": drifted}


def record_run(report: Report, run: Run, trigger: str, exports: Mapping[str, str], settings: Settings) -> Report:
    """The log comes last: it arms the cadence guard, which a failed run must not."""
    state_dir, log = settings.state_dir, runlog.free_name(settings)
    roots = [root for root in report.roots if root.state == "EXISTS"]
    report = replace(report, run=replace(run, log=log))
    for name, text in exports.items():
        disk.write(state_dir / name, text)
    for root in roots:
        own = tuple(each for each in report.proposals if each.root == root.path)
        plans.save(state_dir, Plan(root, own, log, run.counts))
        ledger = ledgers.load(state_dir, root.path)
        ledger.seen = tuple(ledgers.finding_key(each) for each in report.findings if root.holds(each.path))
        ledgers.save(state_dir, ledger)
    written = "".join(f"- Wrote {markdown.code(state_dir / name)}\n" for name in exports)
    head = f"# Memory hygiene, {settings.as_of}\n\n- Trigger: {trigger}\n{written}\n"
    body = f"{head}{markdown.full(report, _LOGGED_ROWS, diffs=False)}\n"
    runlog.create(log, settings, (root.path for root in roots), run.counts, body)
    with suppress(HygieneError):  # another root's damaged plan, which may need any log, does not fail this run
        runlog.prune(settings, {log, *(plan.log for plan in plans.stored(state_dir) if plan.log)})
    return report


def accounts(affected: Sequence[Plan], applied: Applied) -> list[Account]:
    found, zeros = [], dict.fromkeys(runlog.COUNTS, 0)
    for path in dict.fromkeys(plan.log for plan in affected):
        own = tuple(plan for plan in affected if plan.log == path)
        log = runlog.read(path) if path else None
        before: dict[str, int | str] = {**log.written, **log.counts} if log else {**zeros}
        added = _tally(applied, {plan.root.path for plan in own})
        after = {name: count + added[name] if isinstance(count, int) else count for name, count in before.items()}
        found.append(Account(path if log else None, own, own[0].counts if log else zeros, before, after))
    return found


def _tally(applied: Applied, roots: set[Path]) -> Counter[str]:
    """What the proposals that were applied to these roots add to their run's log."""
    added: Counter[str] = Counter()
    for each in (each for each in applied.accepted if each.root in roots):
        moved = sum(isinstance(edit, Archive) and applied.archived.get(edit.path) == each.id for edit in each.edits)
        added["demoted_to_archive"] += moved
        added["merged"] += moved if each.action == "merge" else 0
        added["orphans_indexed"] += each.action == "index" and each.path not in applied.archived
    return added


def record_change(affected: Sequence[Plan], applied: Applied, logs: Sequence[Account], settings: Settings) -> Run:
    try:
        restore_plans.keep(settings.state_dir, affected, applied)
        for plan in affected:
            plans.save(settings.state_dir, replace(plan, proposals=applied.remaining(plan.proposals)))
        return _log_change(applied, logs, settings)
    except HygieneError:
        # The change is about to be taken back, so its proposals are pending again.
        for plan in affected:
            with suppress(HygieneError):
                plans.save(settings.state_dir, plan)
        raise


def _log_change(applied: Applied, logs: Sequence[Account], settings: Settings) -> Run:
    total: Counter[str] = Counter()
    log = None
    for account in logs:
        counts = {name: int(count) for name, count in account.after.items()}
        total.update(counts)
        log = account.log or runlog.free_name(settings)
        if account.log:
            runlog.update(log, counts, _log_section(account, applied, settings))
        else:  # it names no roots, so it holds back no run
            runlog.create(log, settings, (), counts, _log_section(account, applied, settings))
    return Run(
        "completed",
        log,
        applied.record.snapshot if applied.record else None,
        dict(total),
        applied=tuple(each.id for each in applied.accepted),
        refused=tuple(f"{name}: {why}" for name, why in applied.refused.items()),
        message=" ".join([*applied.warnings, "`memory-hygiene restore` undoes this change."]) if applied.record else "",
    )


def _log_section(account: Account, applied: Applied, settings: Settings) -> str:
    accepted, lines = {each.id for each in applied.accepted}, []
    for each in (each for plan in account.plans for each in plan.proposals):
        what = f"{each.action} {markdown.code(each.path)} ({markdown.code(each.id)})"
        if each.id in accepted:
            lines.append(f"- Applied {what}: {markdown.prose(each.reason)}\n")
        elif each.id in applied.refused:
            lines.append(f"- Refused {what}: {markdown.prose(applied.refused[each.id])}\n")
    if applied.record and applied.record.snapshot:
        lines.append(f"- Snapshot: {markdown.code(applied.record.snapshot)}\n")
    return f"\n## Approved on {settings.as_of}\n\n{''.join(lines)}"
