"""Writes the answers about committed memory to memory-hygiene-answers.jsonl, for you to commit.

Teammates are then spared those questions while the evidence stands. The file holds no statement, reason or rewrite.

example:
  memory-hygiene share && git add memory-hygiene-answers.jsonl
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.judge.sharing import share
from memory_hygiene.pipeline import asking
from memory_hygiene.reports.summary import plural
from memory_hygiene.state.answers import SHARED_FILE


def arguments(parser: ArgumentParser) -> None:
    options.add_roots(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    with asking.memories_at(given.roots, settings) as memories:
        own = (each.root.project for each in memories if not each.root.elsewhere)
        counts = {project / SHARED_FILE: share(project, memories) for project in dict.fromkeys(filter(None, own))}
    if not counts:
        raise HygieneError("this memory belongs to no project, so there is nowhere to share its answers")
    text = "".join(f"{file} holds {plural(count, 'answer')}.\n" for file, count in counts.items())
    output.result(settings, text, {"files": [{"path": file, "answers": count} for file, count in counts.items()]})
    return 0
