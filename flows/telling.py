"""What a run's page opens on: its name, and what the check found."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime

from prefect.client.schemas.objects import FlowRun
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from memory_hygiene.core.model import Report
from memory_hygiene.flows import links
from memory_hygiene.flows.ending import NAMED, listing
from memory_hygiene.reports import causes, markdown, summary
from memory_hygiene.reports.summary import Names, plural, printable
from memory_hygiene.tasks.artifacts import publish

PROPOSALS = 500  # with their diffs, and so with a switch in the form


def run_name(word: str) -> Callable[[], str]:
    """Prefect asks again at each Resume and Retry."""

    def name() -> str:
        now = flow_run.name or ""
        return now if re.fullmatch(rf"{word} [\d: -]+", now) else f"{word} {datetime.now():%Y-%m-%d %H:%M}"

    return name


def found(report: Report, run: FlowRun) -> str:
    """Logs and publishes the result of the check. Returns the id of the proposals' artifact, if there are any."""
    assert report.run
    name = Names(report.roots)
    errors = Counter(name(each.path) for each in report.findings if each.severity == "error")
    warnings = sum(each.severity == "warning" for each in report.findings)
    where = f" on {plural(len(errors), 'page')}" if errors else ""
    headline = (
        f"{summary.checked(report)}: {plural(errors.total(), 'error')}{where}, {plural(warnings, 'warning')}, "
        f"{plural(len(report.proposals), 'proposal')}."
    )
    lists = {
        "Pages with errors": [f"{page} ({count})" for page, count in errors.most_common()],
        "Stamped": [*map(name, report.run.stamped)],
    }
    lines = [listing(label, pages, NAMED) for label, pages in lists.items() if pages]
    get_run_logger().info(printable("\n".join([headline, *lines])))

    page = links.review_page(run) if report.run.state == "pending" else ""
    link = page and f"[Open the review page]({page})"
    groups = causes.of(report.proposals, name)
    by_cause = [f"- {markdown.prose(each.title)}: {plural(len(each.proposals), 'proposal')}" for each in groups]
    parts = [link, markdown.overview(report), *map(markdown.prose, lines), "\n".join(by_cause[:PROPOSALS])]
    title = f"{plural(errors.total(), 'error')}, {plural(len(report.proposals), 'proposal')}"
    publish("summary", title, "\n\n".join(filter(None, parts)))
    if not report.proposals:
        return ""
    text = f"{link}\n\n{markdown.proposals(report, PROPOSALS)}".lstrip()
    return publish("proposals", "Each proposal's diff and evidence", text)
