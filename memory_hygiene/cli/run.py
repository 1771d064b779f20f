"""Runs the Prefect flow: checks memory, stamps what it can prove, proposes repairs and records the run.

On a terminal it asks about each proposal; otherwise the plan stays pending for `review` or `apply`.
It uses the server at PREFECT_API_URL, else the one that `serve` runs, else an embedded one.

examples:
  memory-hygiene run                        every usual place
  memory-hygiene run .claude/memory --offline
  memory-hygiene run --if-due               for cron: does nothing within a week of the last run
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from memory_hygiene.changes import writer
from memory_hygiene.cli import options, output, prefect_session, prompts
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Report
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
        # The report comes before the questions; another format keeps standard output to itself.
        (sys.stdout if settings.format == "text" else sys.stderr).write(text.full(report, settings.verbose))
        shown.append(report)
        return prompts.walk(report.proposals, report.roots, settings)

    report = prefect_session.run_hygiene(
        given.roots, settings, ask if prompts.is_interactive() else None, dry_run=given.dry_run, if_due=given.if_due
    )
    if shown and report.run and settings.format == "text":
        # The stamps and their snapshot were in the report before the questions.
        news = replace(report.run, stamped=())
        if shown[0].run and shown[0].run.snapshot == news.snapshot:
            news = replace(news, snapshot=None)
        return output.finish(report, settings, text.full(Report(report.as_of, run=news), verbose=False))
    return output.finish(report, settings)
