"""Serves check, recall, remember, supersede and propose over MCP, on standard input and output.

The roots and the scope are fixed now: no tool can widen them, and none can approve a proposal.

example:
  claude mcp add memory-hygiene -- memory-hygiene mcp
"""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from memory_hygiene.agent.server import build
from memory_hygiene.agent.view import roots_for
from memory_hygiene.cli import options
from memory_hygiene.core import settings as configuration
from memory_hygiene.layouts import scope


def arguments(parser: ArgumentParser) -> None:
    options.add_root_option(parser)
    options.add_scope(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    cwd = Path(os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd())
    fixed = configuration.load(vars(given), cwd)
    scope.of_caller(roots_for(given.root, fixed)[0], fixed)  # a bad scope stops the server, not each call
    build(given.root, lambda: replace(fixed, as_of=configuration.load(vars(given), cwd).as_of)).run("stdio")
    return 0
