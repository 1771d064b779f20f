"""Runs every check and reports what memory claims that is no longer true. Changes nothing.

examples:
  memory-hygiene scan                       every usual place, for every project
  memory-hygiene scan .claude/memory -v     one folder, with all evidence and diffs
  memory-hygiene scan --offline --format json
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from memory_hygiene import settings as configuration
from memory_hygiene.cli import options, output
from memory_hygiene.pipeline.scan import scan


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    options.add_checks(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    with output.progress("Looking for memory") as progress:
        report = scan(given.roots, settings, progress)
    return output.finish(report, settings)
