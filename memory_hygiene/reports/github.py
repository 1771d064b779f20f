"""GitHub Actions' workflow commands: an annotation on the code that made a statement false, and one on the page."""

import os
import re
from pathlib import Path

from memory_hygiene.core.model import Finding, Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import summary
from memory_hygiene.reports.culprits import Culprits, Place
from memory_hygiene.reports.summary import plural, printable
from memory_hygiene.text.secrets import mask

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_MOST = 10  # statements in one annotation


def render(report: Report, settings: Settings) -> str:
    top = summary.repository(report, settings)
    is_trial_merge = bool(re.fullmatch(r"refs/pull/\d+/merge", os.environ.get("GITHUB_REF", "")))
    culprits = Culprits(top, report.since or "", is_trial_merge)
    findings = [each for each in report.findings if settings.verbose or each.severity != "note"]
    blamed: dict[Place, list[Finding]] = {}
    for finding in findings:
        if finding.severity == "error" and (place := culprits.of(finding)):
            blamed.setdefault(place, []).append(finding)
    # The code comes first: GitHub shows ten errors of a step, and only the code is in the pull request's diff.
    lines = [_on_code(place, own, top) for place, own in blamed.items()]
    for finding in findings:
        is_inside = finding.path.is_relative_to(top)
        place = culprits.shown(_name(finding.path, top), finding.line or 1) if is_inside else None
        said = (_statement(finding, top), finding.evidence, finding.fix and f"Fix: {finding.fix}")
        lines.append(_command(_LEVELS[finding.severity], finding.rule, "\n".join(filter(None, said)), place))
    lines += [_command("error", "nothing was checked", each) for each in summary.unusable(report.roots)]
    if report.run and report.run.state == "failed":
        lines.append(_command("error", "the run failed", report.run.message))
    if skipped := report.skipped if report.roots else ["this repository has no memory"]:
        lines.append(_command("notice", "skipped", "\n".join(skipped)))
    errors, warnings = (sum(each.severity == level for each in findings) for level in ("error", "warning"))
    return "\n".join([*lines, f"memory-hygiene: {plural(errors, 'error')}, {plural(warnings, 'warning')}\n"])


def _on_code(place: Place, findings: list[Finding], top: Path) -> str:
    said = ["\n".join(filter(None, (_statement(each, top), each.words))) for each in findings[:_MOST]]
    said += [f"And {len(findings) - _MOST} more."] * (len(findings) > _MOST)
    return _command("error", f"this makes {plural(len(findings), 'statement')} false", "\n\n".join(said), place)


def _statement(finding: Finding, top: Path) -> str:
    """With its place, which the job's log would not show."""
    return f"{_name(finding.path, top)}{f':{finding.line}' if finding.line else ''}: {finding.message}"


def _name(path: Path, top: Path) -> str:
    return (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()


def _command(level: str, title: str, message: str, place: Place | None = None) -> str:
    given = {"file": mask(place.path), "line": str(place.line or "")} if place else {}
    given["title"] = f"memory-hygiene: {title}"
    properties = ",".join(f"{name}={printable(value).translate(_PROPERTY)}" for name, value in given.items() if value)
    return f"::{level} {properties}::{printable(message).translate(_MESSAGE)}"
