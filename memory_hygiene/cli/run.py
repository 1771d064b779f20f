"""Runs the Prefect flow: checks memory, stamps what it can prove, proposes repairs and records the run.

On a terminal it asks as `review` does; otherwise the plan stays pending for `review` or `apply`.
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
from memory_hygiene.changes.propose import mass_archive_warnings
from memory_hygiene.cli import options, output, prefect_session, prompts, review
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Proposal, Report
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pipeline.scan import scan_roots
from memory_hygiene.reports import text
from memory_hygiene.state import plans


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
    known: list[Proposal] = []

    def ask(report: Report) -> list[str]:
        # The report comes before the questions; another format keeps standard output to itself.
        stream = sys.stdout if settings.format == "text" else sys.stderr
        depth: text.Depth = "screen" if text.is_long(report) and not settings.verbose else "all"
        stream.write(text.full(report, settings, output.style(settings, stream), depth))
        for warning in mass_archive_warnings(report.proposals, report.roots) if depth == "screen" else ():
            output.say(warning)
        shown.append(report)
        ids = prompts.walk(report.proposals, report.roots, settings)
        # The plan also has what the owner has just edited.
        known.extend(each for plan in plans.stored(settings.state_dir) for each in plan.proposals)
        known.extend(report.proposals)
        later = review.overlapping([*{each.id: each for each in known if each.id in ids}.values()], report.roots)
        return [each for each in ids if all(each != other.id for other in later)]

    report = prefect_session.run_hygiene(
        given.roots, settings, ask if prompts.is_interactive() else None, dry_run=given.dry_run, if_due=given.if_due
    )
    if not shown or not report.run or settings.format != "text":
        return output.finish(report, settings)
    # The stamps and their snapshot were in the report before the questions.
    news = replace(report.run, stamped=())
    if shown[0].run and shown[0].run.snapshot == news.snapshot:
        news = replace(news, snapshot=None)
    style = output.style(settings)
    print("\n" + text.ending(news, known, report.roots, style), end="")
    # The exit status is that of the memory as the answers have left it.
    with output.Progress("Checking again") as progress:
        now = scan_roots(relist(report.roots, settings), replace(settings, judge=False), progress)
    closing = style.line((review.left(now), "bold"), hang=0) + "\n"
    return output.finish(replace(report, findings=now.findings), settings, closing)
