"""Writes a four-tier agent's new state to working.md with a new stamp, and logs what happened in events.log.

It does not ask for confirmation; `memory-hygiene restore` undoes it.

example:
  memory-hygiene save scout --state 'Feed import is green' --event 'fixed: the parser takes empty titles'
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.agent import tiers
from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration


def arguments(parser: ArgumentParser) -> None:
    options.add_agent(parser)
    add = parser.add_argument
    add("--state", metavar="TEXT", action="append", required=True, help="a line of the new state (up to five)")
    add("--event", metavar="TEXT", required=True, help="what happened, as `verb: text`")
    add("--pending", metavar="TEXT", action="append", default=[], help="an item to add to Pending / Deferred")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    root = tiers.root_of(given.agent, given.root, settings)
    receipt = tiers.save(root, given.state, given.event, given.pending, settings)
    output.result(settings, f"{receipt}\n", vars(receipt))
    return 0
