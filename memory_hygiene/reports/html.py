"""One self-contained HTML file. Its policy allows its own style and script, by hash, and nothing else."""

import base64
import hashlib
from collections import Counter
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from memory_hygiene.core.model import SEVERITIES, Report, Verdict
from memory_hygiene.core.rules import RULES
from memory_hygiene.core.settings import Settings
from memory_hygiene.core.version import VERSION
from memory_hygiene.reports import charts, summary, text
from memory_hygiene.reports.summary import Names, plural, printable

_MEANINGS: dict[Verdict, str] = {
    "DRIFTED": "a claim is false or disputed",
    "UNVERIFIABLE": "could be neither proved nor refuted",
    "VERIFIED": "every checked claim holds",
    "NOT-CHECKED": "fresh, and nothing found",
}


def render(report: Report, settings: Settings) -> str:
    style, script = _template("report.css"), _template("report.js")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"printable": lambda value: printable(str(value)), "plural": plural}
    verdicts = Counter(entry.verdict for entry in report.entries)
    existing = [root for root in report.roots if root.state == "EXISTS"]
    return environment.from_string(_template("report.html")).render(
        report=report,
        version=VERSION,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        projects=list(dict.fromkeys((root.project or root.path).name for root in existing)),
        headline=_headline(report, verdicts["DRIFTED"]),
        verdicts=[(name, verdicts[name], meaning) for name, meaning in _MEANINGS.items()],
        counts=summary.counts(report),
        severities=Counter(finding.severity for finding in report.findings),
        ages=charts.ages(report.entries),
        trend=charts.trend(report, settings),
        outcome=list(filter(None, text.outcome(report.run))) if report.run else [],
        state_of=summary.state_of,
        data=_rows(report),
    )


def _headline(report: Report, drifted: int) -> str:
    errors = sum(finding.severity == "error" for finding in report.findings)
    if report.run and report.run.state == "failed":
        return "The run failed"
    if any(root.state == "UNREADABLE" for root in report.roots):
        return "Some memory could not be read"
    if not any(root.state == "EXISTS" for root in report.roots):
        return "No memory was found"
    if drifted:
        return f"{drifted} of {plural(len(report.entries), 'page')} {'has' if drifted == 1 else 'have'} drifted"
    if errors:
        return f"{plural(errors, 'error')} to fix"
    return "All fresh" if report.entries and summary.all_fresh(report) else "No drift was found"


def _rows(report: Report) -> dict[str, Any]:
    """The three lists travel as data, and the script shows a screenful at a time: 10,000 rows would stall a browser."""
    name, new = Names(report.roots), summary.new_ids(report)
    repairs = {each.id: at for at, each in enumerate(report.proposals) if each.diff}
    findings = [
        _row(
            kind=each.severity,
            rule=each.rule,
            place=name.place(each),
            text=each.message,
            proof=each.evidence,
            fix=each.fix,
            commit=each.commit[:10],
            new=id(each) in new,
            proposal=repairs.get(each.proposal),
        )
        for severity in SEVERITIES
        for each in summary.ranked(report, severity)
    ]
    applied = set(report.run.applied if report.run else ())
    proposals = [
        _row(
            kind=each.action,
            id=each.id,
            place=name(each.path),
            text=each.reason,
            proof=each.evidence,
            diff=each.diff,
            commit=each.commit[:10],
            applied=each.id in applied,
        )
        for each in report.proposals
    ]
    order: dict[str | None, int] = {verdict: position for position, verdict in enumerate(_MEANINGS)}
    pages = [
        _row(
            kind=each.verdict or "NOT-CHECKED",
            place=name(each.path),
            type=each.type,
            age=each.age_days,
            source=each.age_source,
            threshold=each.threshold,
            freshness=each.freshness,
            statements=summary.statements(each),
            text=each.reason,
        )
        for each in sorted(report.entries, key=lambda each: (order.get(each.verdict, 9), -(each.age_days or 0)))
    ]
    rules = {each.rule: RULES[each.rule].fires for each in report.findings}
    return {"findings": findings, "proposals": proposals, "pages": pages, "rules": rules}


def _row(**fields: str | int | None) -> dict[str, str | int]:
    kept = ((key, value) for key, value in fields.items() if value not in (None, "") and value is not False)
    return {key: printable(value) if isinstance(value, str) else value or 0 for key, value in kept}


def _template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
