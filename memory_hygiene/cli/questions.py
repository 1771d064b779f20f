"""Lists the statements that no check settles, for an agent that can search the code. Changes nothing.

By default it asks about stale pages, files that are loaded into every conversation, and statements whose code changed.

examples:
  memory-hygiene questions                      page by page, with the guide to answering
  memory-hygiene questions .claude/memory --limit 50 --format json
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge import sheet as sheets
from memory_hygiene.pipeline import asking


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    parser.add_argument("--limit", type=int, default=sheets.LIMIT, metavar="N", help="at most N (default: %(default)s)")
    parser.add_argument("--all", action="store_true", default=None, help="ask about fresh pages too")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    if given.limit < 0:
        raise HygieneError("--limit must be zero or more")
    with asking.memories_at(given.roots, settings) as memories:
        with output.Progress("Looking for open statements"):
            known, skipped = asking.questions_about(memories, {})
        sheet = sheets.choose(known, given.limit, skipped)
        if settings.format == "json":
            output.print_json(sheets.as_data(sheet))
        else:
            print(sheets.as_text(sheet), end="")
    return 0
