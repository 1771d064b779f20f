"""Runs every check and reports what memory claims that is no longer true. Changes nothing.

examples:
  memory-hygiene scan                       every usual place, for every project
  memory-hygiene scan .claude/memory -v     one folder, with all evidence and diffs
  memory-hygiene scan --offline --format json
  memory-hygiene scan --since origin/main   only the drift that this branch causes
  memory-hygiene scan --format html > report.html
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Report
from memory_hygiene.pipeline.scan import scan
from memory_hygiene.reports import summary


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    options.add_checks(parser)
    parser.add_argument(
        "--since", metavar="REF", help="report only the drift caused by the commits since REF and by uncommitted work"
    )
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    with output.Progress("Looking for memory") as progress:
        if given.since is None:
            report = scan(given.roots, settings, progress)
        else:
            from memory_hygiene.pipeline.since import scan_since

            report = scan_since(given.roots, given.since, settings, progress)
    if given.since is not None and settings.format in ("text", "markdown") and _clean(report, settings.verbose):
        # Not "all fresh": older drift may well be there.
        print(f"memory-hygiene: no drift since {summary.printable(given.since)}")
        for line in report.skipped if report.roots else ["this repository has no memory"]:
            output.say(f"Skipped: {line}")
        return 0
    return output.finish(report, settings)


def _clean(report: Report, verbose: bool) -> bool:
    shown = any(verbose or finding.severity != "note" for finding in report.findings)
    return not shown and not summary.unusable(report.roots)
