"""Prints a four-tier agent's core.md, then its working.md, and nothing more. A new agent gets the empty sections.

example:
  memory-hygiene load scout
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.agent import tiers
from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.reports.summary import printable


def arguments(parser: ArgumentParser) -> None:
    options.add_agent(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    text, remarks = tiers.load(tiers.root_of(given.agent, given.root, settings), settings)
    print(printable(text), end="")
    for remark in remarks:
        output.say(remark)
    return 0
