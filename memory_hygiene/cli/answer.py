"""Checks answers to `questions` against the project, and keeps those whose evidence is there. No page is changed.

Exits with 2 if any is refused; the others stand. `memory-hygiene questions` prints the format.

examples:
  memory-hygiene answer answers.json
  echo '[{"id": "3fa85f6457c", "verdict": "no-claim"}]' | memory-hygiene answer - .claude/memory
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_hygiene.cli import options, output
from memory_hygiene.core import disk
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.pipeline import asking


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON list of answers; - reads it from standard input")
    options.add_roots(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    with disk.naming(Path(given.file), "read"):
        content = sys.stdin.buffer.read() if given.file == "-" else Path(given.file).read_bytes()
    try:
        answers = json.loads(content)
    except (ValueError, RecursionError) as error:
        name = "standard input" if given.file == "-" else given.file
        raise HygieneError(f"{name} is not valid JSON: {error}") from error
    with asking.memories_at(given.roots, settings) as memories, output.Progress("Checking the answers"):
        done = asking.answer(answers, memories, {})
    refused = [{"id": name, "cause": cause} for name, cause in done.refused]
    data = {"accepted": done.accepted, "refused": refused, "skipped": done.skipped}
    output.result(settings, f"{done}\n", data | {"proposals": [each.id for each in done.proposals]})
    return 2 if refused else 0
