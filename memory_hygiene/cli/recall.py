"""Finds pages within your scope, and checks each as it is read. A superseded page gives way to its successor.

examples:
  memory-hygiene recall 'where is login handled' --root .claude/memory
  memory-hygiene recall deploy --scope user:ci --format json
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from memory_hygiene.agent import wording
from memory_hygiene.agent.recall import LIMIT, recall
from memory_hygiene.agent.view import roots_for
from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import Report
from memory_hygiene.reports import as_json


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", nargs="+", help="words to look for")
    options.add_root_option(parser)
    options.add_scope(parser)
    parser.add_argument("--limit", type=int, default=LIMIT, metavar="N", help=f"at most N pages (default: {LIMIT})")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    roots = roots_for(given.root, settings)
    matches = recall(" ".join(given.query), roots, settings, given.limit)
    entries, findings = tuple(each.entry for each in matches), tuple(f for each in matches for f in each.findings)
    # A root's own count would tell how many pages other scopes have.
    counted = (
        replace(root, entries=sum(entry.root == root.path for entry in entries), pages=(), unlisted=())
        for root in roots
        if root.state == "EXISTS"
    )
    report = Report(settings.as_of, tuple(counted), entries, findings)
    if settings.format == "text":
        print(wording.matches(matches))
    elif settings.format == "json":
        document = as_json.document(report)
        for row, match in zip(document["entries"], matches, strict=True):
            row |= {"text": match.text, **match.about}
        output.print_json(document)
    else:
        return output.finish(report, settings)
    return int(any(finding.severity == "error" for finding in findings))
