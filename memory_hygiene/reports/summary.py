"""What every format says about a report, worked out once."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.model import Archive, Counts, Entry, Finding, Proposal, Report, Root, Severity
from memory_hygiene.core.settings import Settings

ALL_FRESH = "memory-hygiene: all fresh"
# Control characters, the marks that reorder text, and bytes of a file name that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or hide part of a line."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def tally(labels: Iterable[str]) -> str:
    """For example "3 path-gone, 1 orphan"."""
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).most_common())


def checked(report: Report) -> str:
    return f"Checked {plural(len(report.entries), 'entry', 'entries')} as of {report.as_of}"


def statements(*entries: Entry) -> str:
    """For example "3 proven, 1 false, 2 open". Empty where no statement was counted."""
    counted = [entry.statements for entry in entries if entry.statements != Counts()]
    totals = (f"{sum(getattr(each, name) for each in counted)} {name}" for name in ("proven", "false", "open"))
    return ", ".join(totals) if counted else ""


def counts(report: Report) -> dict[str, int]:
    verdicts = Counter(entry.verdict for entry in report.entries)
    leaving = {edit.path for each in report.proposals for edit in each.edits if isinstance(edit, Archive)}
    return {
        "VERIFIED": verdicts["VERIFIED"],
        "UPDATED": len(report.run.stamped) if report.run else 0,
        "DRIFTED": verdicts["DRIFTED"],
        "UNVERIFIABLE": verdicts["UNVERIFIABLE"],
        "ARCHIVE CANDIDATE": len(leaving),
    }


def all_fresh(report: Report) -> bool:
    return (
        bool(report.entries)
        and not report.proposals
        and not (report.run and (report.run.state != "completed" or report.run.applied or report.run.refused))
        and all(not root.problem and not root.unlisted for root in report.roots)
        and all(entry.freshness == "FRESH" for entry in report.entries)
        and all(finding.severity == "note" for finding in report.findings)
    )


def unusable(roots: Sequence[Root]) -> list[str]:
    """Why the job could not be done, or not for every root."""
    problems = [f"{root.path} cannot be read: {root.problem}" for root in roots if root.state == "UNREADABLE"]
    problems += dict.fromkeys(root.problem for root in roots if root.state == "EXISTS" and root.problem)
    if roots and all(root.state == "ABSENT" for root in roots):
        looked = str(roots[0].path) if len(roots) == 1 else f"any of {len(roots)} places"
        problems.append(f"no memory exists at {looked}; name a folder or file as ROOT")
    return problems


def repository(report: Report, settings: Settings) -> Path:
    """The working folder's repository if it holds memory, else the first repository that does."""
    here = places.checkout_or_folder(settings.cwd)
    holders = [places.repository_of(root.path) for root in report.roots if root.state == "EXISTS"]
    return here if here in holders else next(filter(None, holders), here)


def state_of(root: Root) -> str:
    return f"EXISTS(n={root.entries})" if root.state == "EXISTS" else root.state


def roster(report: Report) -> list[Entry]:
    """Stale pages: the drifted first, then by how far past their threshold they are."""
    order = {"DRIFTED": 0, "UNVERIFIABLE": 1}
    stale = (entry for entry in report.entries if entry.freshness == "STALE")
    return sorted(
        stale, key=lambda each: (order.get(each.verdict or "", 2), (each.threshold or 0) - (each.age_days or 0))
    )


def of_unknown_age(report: Report) -> list[Entry]:
    return [entry for entry in report.entries if entry.freshness == "AGE-UNKNOWN"]


def new_ids(report: Report) -> set[int]:
    """The `id` of each finding that the last run did not have. Two findings can be equal, and only one new."""
    return {id(report.findings[position]) for position in report.new}


def selected(report: Report, rules: Collection[str]) -> Report:
    """With the findings and proposals of these rules alone. No rules means all."""
    if not rules:
        return report
    new, findings = new_ids(report), tuple(each for each in report.findings if each.rule in rules)
    return replace(
        report,
        findings=findings,
        proposals=tuple(each for each in report.proposals if each.rule in rules),
        new=tuple(position for position, each in enumerate(findings) if id(each) in new),
    )


def ranked(report: Report, severity: Severity) -> list[Finding]:
    """What is new comes first, then the rare rules, which a flood of one kind would bury."""
    findings, new = [each for each in report.findings if each.severity == severity], new_ids(report)
    frequency = Counter(each.rule for each in findings)
    return sorted(findings, key=lambda each: (id(each) not in new, frequency[each.rule]))


def errors_by_commit(report: Report) -> list[list[Finding]]:
    """Errors in their order, except that those caused by one commit stand together."""
    groups: dict[str | int, list[Finding]] = {}
    for position, finding in enumerate(report.findings):
        if finding.severity == "error":
            groups.setdefault(finding.commit or position, []).append(finding)
    return list(groups.values())


class Names:
    """Short names for pages: relative to their root, and with as much of its path as tells the roots apart.

    Where one repository has several roots, their pages go by their paths in it.
    """

    def __init__(self, roots: Iterable[Root]) -> None:
        folders = {root.folder for root in roots if root.state == "EXISTS"}
        depth = 0
        while len({folder.parts[len(folder.parts) - depth :] for folder in folders}) < len(folders) and depth < 9:
            depth += 1
        self._prefixes = {folder: folder.parts[max(0, len(folder.parts) - depth) :] for folder in folders}
        tops = {folder: top for folder in folders if (top := places.project_repository_of(folder))}
        if len(tops) > 1 and len({*tops.values()}) == 1:
            inside = {folder: folder.relative_to(top).parts for folder, top in tops.items()}
            self._prefixes |= (
                inside if {*inside.values()}.isdisjoint(self._prefixes[each] for each in folders - {*tops}) else {}
            )

    def __call__(self, path: Path) -> str:
        for folder in path.parents:
            if folder in self._prefixes:
                return Path(*self._prefixes[folder], *path.parts[len(folder.parts) :]).as_posix()
        return str(path)

    def root(self, root: Root) -> str:
        return self(root.path) if root.single_file else "/".join(self._prefixes[root.folder] or [root.path.name])

    def place(self, finding: Finding | Proposal) -> str:
        return self(finding.path) + (f":{finding.line}" if finding.line else "")
