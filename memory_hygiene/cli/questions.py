"""Lists the statements that no check settles, for an agent that can search the code. Changes nothing.

By default it asks about stale pages, files that the agent loads unasked, and statements whose code changed.

examples:
  memory-hygiene questions                      page by page, with the guide to answering
  memory-hygiene questions .claude/memory --limit 50 --format json
"""

import shlex
from argparse import ArgumentParser, Namespace

from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge import sheet as sheets
from memory_hygiene.pipeline import asking

_HOW = "Save the answers in a file outside the project, and run `{}`. The owner approves the rewrites."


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
        how = _HOW.format(shlex.join(["memory-hygiene", "answer", "FILE", *given.roots]))
        if settings.format == "json":
            data = sheets.as_data(sheet)
            output.print_json(data | {"guide": f"{data['guide']}\n{how}"})
        else:
            print(sheets.as_text(sheet) + f"{how}\n" * bool(sheet.pages), end="")
    return 0
