"""Runs the Prefect flow: checks memory, stamps what it can prove, proposes repairs and records the run.

On a terminal it asks about each proposal; otherwise the plan stays pending for `review` or `apply`.
It uses the server at PREFECT_API_URL, else the one that `serve` runs, else an embedded one.

examples:
  memory-hygiene run                        every usual place
  memory-hygiene run .claude/memory --offline
  memory-hygiene run --if-due               for cron: does nothing within a week of the last run
"""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from memory_hygiene.changes import writer
from memory_hygiene.cli import options, output, prefect_session, prompts
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import text


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    parser.add_argument("--dry-run", action="store_true", help="report only: write no stamp, plan or log")
    parser.add_argument("--if-due", action="store_true", help="skip if these roots were checked in the last 7 days")
    options.add_checks(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    if not given.dry_run:
        writer.recover(settings.state_dir)
    shown: list[Report] = []

    def ask(report: Report) -> list[str]:
        session.progress("")
        # The report comes before the questions; another format keeps standard output to itself.
        (sys.stdout if settings.format == "text" else sys.stderr).write(text.full(report, settings.verbose))
        shown.append(report)
        return prompts.walk(report.proposals, report.roots, settings)

    with prefect_session.prefect() as (flows, session):
        session.ask = ask if prompts.is_interactive() else None
        asked = parameters(given.roots, settings) | {"dry_run": given.dry_run, "if_due": given.if_due}
        report = prefect_session.reported(session, settings, lambda: flows.hygiene(**asked))
    if shown and report.run and settings.format == "text":
        said = shown[0].run
        news = replace(
            report.run,
            stamped=(),
            snapshot=None if said and said.snapshot == report.run.snapshot else report.run.snapshot,
        )
        return output.finish(report, settings, text.full(Report(report.as_of, run=news), verbose=False))
    return output.finish(report, settings)


def parameters(roots: list[str], settings: Settings) -> dict[str, Any]:
    return {
        "roots": [str(settings.cwd / os.path.expanduser(root)) for root in roots],
        "offline": settings.offline,
        "check_all": settings.all,
        "judge": settings.judge,
        "as_of": settings.as_of,
        "project": str(settings.project or ""),
        "state_dir": str(settings.state_dir),
        "allow_host": list(settings.allow_host),
    }
