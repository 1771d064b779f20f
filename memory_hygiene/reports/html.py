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
from memory_hygiene.reports import charts, summary, text, word_diff
from memory_hygiene.reports.summary import Names, plural, printable

_MEANINGS: dict[Verdict, str] = {
    "DRIFTED": "a claim is false or disputed",
    "UNVERIFIABLE": "could be neither proved nor refuted",
    "VERIFIED": "every checked claim holds",
    "NOT-CHECKED": "fresh, and nothing found",
}


def render(report: Report, settings: Settings) -> str:
    style, script = source("report.css"), source("drawing.js", "report.js")
    verdicts = Counter(entry.verdict for entry in report.entries)
    existing = [root for root in report.roots if root.state == "EXISTS"]
    return filled(
        "report.html",
        report=report,
        version=VERSION,
        style=style,
        script=script,
        policy=policy(style, script),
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
        row(
            kind=each.severity,
            rule=each.rule,
            place=name.place(each),
            page=name(each.path),
            text=each.message,
            words=each.words,
            subject=each.subject if each.words else "",
            hunk=each.hunk,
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
        row(
            kind=each.action,
            id=each.id,
            place=name(each.path),
            text=each.reason,
            proof=each.evidence,
            diff=marked(each.diff),
            commit=each.commit[:10],
            applied=each.id in applied,
        )
        for each in report.proposals
    ]
    order: dict[str | None, int] = {verdict: position for position, verdict in enumerate(_MEANINGS)}
    found = Counter(each.path for each in report.findings)
    pages = [
        row(
            kind=each.verdict or "NOT-CHECKED",
            place=name(each.path),
            findings=found.get(each.path),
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


def row(**fields: object) -> dict[str, Any]:
    """What a script draws. Empty fields are left out."""
    kept = ((key, value) for key, value in fields.items() if value not in (None, "", []) and value is not False)
    return {key: printable(value) if isinstance(value, str) else value for key, value in kept}


def marked(diff: str) -> list[list[word_diff.Piece]]:
    return [[(sign, printable(words)) for sign, words in line] for line in word_diff.lines(diff, context=90)]


def source(*names: str) -> str:
    return "\n".join((files(__package__) / "templates" / name).read_text(encoding="utf-8") for name in names)


def filled(template: str, **values: object) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"printable": lambda value: printable(str(value)), "plural": plural}
    return environment.from_string(source(template)).render(values)


def policy(style: str, script: str) -> str:
    own = f"style-src {_hash(style)}; script-src {_hash(script)}"
    return f"default-src 'none'; {own}; base-uri 'none'; form-action 'none'"


def _hash(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
