"""Applies pending proposals, behind a snapshot. `restore` undoes it.

An id stands for the bytes that were shown: if its page has changed since, that item is refused and the rest go ahead.

example:
  memory-hygiene review < /dev/null         list the pending proposals with their ids and diffs
  memory-hygiene apply 3fa2c81b07 9d41e6a5c2
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.cli import options, output, prefect_session
from memory_hygiene.core import settings as configuration
from memory_hygiene.pipeline import pending
from memory_hygiene.reports import text
from memory_hygiene.state import plans


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="a proposal's id, as `run` and `review` print it")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    waiting = pending.load(settings)
    chosen = plans.select(waiting, given.ids)
    report = prefect_session.apply_ids([each.id for each in chosen], settings)
    if not report.run or settings.format != "text":
        return output.finish(report, settings)
    roots = [plan.root for plan in waiting if any(each.root == plan.root.path for each in chosen)]
    return output.finish(report, settings, text.ending(report.run, chosen, roots, output.style(settings)))
