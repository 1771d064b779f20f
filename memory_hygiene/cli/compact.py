"""Shrinks a store of claim pages to what a new conversation needs. It writes a proposal; --accept swaps that in.

examples:
  memory-hygiene compact             write memory.proposed/ and MEMORY.proposed.md; memory is not changed
  memory-hygiene compact --judge     also ask your language model about the classes that need judgement
  memory-hygiene compact --accept    snapshot, swap the proposal in, and commit those paths alone
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.changes import writer
from memory_hygiene.cli import options, output, prefect_session
from memory_hygiene.compaction import report
from memory_hygiene.compaction.source import locate
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report
from memory_hygiene.core.rules import RULES


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "directory", nargs="?", default="", metavar="DIR", help="the folder that holds MEMORY.md (default: the project)"
    )
    add("--accept", action="store_true", help="swap in the proposal that the last `compact` wrote, and commit it")
    add("--judge", action="store_true", default=None, help="also ask the language model named in your settings")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    if settings.format not in report.FORMATS:
        raise HygieneError(f"compact prints {', '.join(report.FORMATS)}, not {settings.format}")
    writer.recover(settings.state_dir)
    top = locate(given.directory, settings)  # a wrong folder need not wait for Prefect
    with prefect_session.connected("compact:compact") as (flow, _):
        result = flow(str(top), given.accept, settings.judge, settings.as_of, str(settings.state_dir))
    output.finish(Report(settings.as_of), settings, report.render(result, settings))
    return int(not given.accept and any(RULES[each.source].severity == "error" for each in result.about("finding")))
