"""The review page of `serve`, and the queue that it draws. It shares the HTML report's style and drawing."""

from collections.abc import Sequence
from typing import Any

from memory_hygiene.changes.propose import mass_archive_warnings
from memory_hygiene.core.model import SEVERITIES, UNFIT, Proposal
from memory_hygiene.reports import causes, html
from memory_hygiene.reports.summary import Names, printable
from memory_hygiene.state.plans import Plan


def render() -> tuple[str, str]:
    """The page, and the policy to send with it."""
    style, script = html.source("report.css", "review.css"), html.source("drawing.js", "review.js")
    policy = f"{html.policy(style, script)}; connect-src 'self'; img-src data:; frame-ancestors 'none'"
    return html.filled("review.html", style=style, script=script), policy


def queue(plans: Sequence[Plan]) -> dict[str, Any]:
    roots = [plan.root for plan in plans]
    name = Names(roots)
    # Plans from different runs may overlap, and so share a proposal.
    unique = {each.id: each for plan in plans for each in plan.proposals}
    proposals = sorted(unique.values(), key=lambda each: (each.path, each.line or 0))
    warnings = mass_archive_warnings(proposals, roots)
    return {
        "projects": [*dict.fromkeys(printable((root.project or root.path).name) for root in roots)],
        "warnings": [*map(printable, warnings)],
        "causes": [
            {"title": printable(cause.title), "rows": [_row(each, name) for each in cause.proposals]}
            for cause in sorted(causes.of(proposals, name), key=_urgency)
        ],
    }


def _urgency(cause: causes.Cause) -> tuple[int, bool, bool, int]:
    """The worst first; among those, secrets and then the decision that settles most."""
    own = cause.proposals
    worst = min(SEVERITIES.index(each.severity) for each in own)
    return worst, own[0].rule != "secret", not any(each.edits for each in own), -len(own)


def _row(proposal: Proposal, name: Names) -> dict[str, Any]:
    page, is_unfit = name(proposal.path), proposal.evidence.startswith(UNFIT)
    return html.row(
        id=proposal.id,
        kind=proposal.action,
        what=causes.what(proposal),
        page=page,
        line=proposal.line,
        text=proposal.reason,
        proof="" if is_unfit else proposal.evidence,
        unfit=is_unfit and proposal.evidence.replace(str(proposal.path), page),
        hunk=proposal.hunk,
        diff=html.marked(proposal.diff),
        file=proposal.action == "investigate" and str(proposal.path),
        other=bool(proposal.instead) and ("Mark as past" if proposal.way == "strike" else "Strike"),
        finding=bool(proposal.finding),
        history=causes.may_be_history(proposal),
    )
