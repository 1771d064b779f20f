"""Walks the pending proposals: evidence and diff, then yes, no, edit or dismiss.

What you approve is applied at the end, behind one snapshot. A dismissed proposal stays away until its page or
its evidence changes. Without a terminal, the proposals are only listed: approve them with `apply ID…`.
"""

from argparse import ArgumentParser, Namespace

from memory_hygiene.changes.propose import mass_archive_warnings
from memory_hygiene.cli import options, output, prefect_session, prompts
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.model import SEVERITIES, Report
from memory_hygiene.pipeline import pending


def arguments(parser: ArgumentParser) -> None:
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    plans = pending.load(settings)
    roots = tuple(plan.root for plan in plans)
    proposals = sorted(
        (each for plan in plans for each in plan.proposals), key=lambda each: SEVERITIES.index(each.severity)
    )
    warnings = mass_archive_warnings(proposals, {root.path: root.entries or 0 for root in roots})
    for warning in warnings:
        output.say(warning)
    if proposals and prompts.is_interactive() and (ids := prompts.walk(proposals, roots, settings)):
        return output.finish(prefect_session.apply_ids(ids, settings), settings)
    if settings.format != "text":
        return output.finish(Report(settings.as_of, roots, proposals=tuple(proposals), remarks=warnings), settings)
    if not proposals:
        print("Nothing is pending. `memory-hygiene run` makes a plan.")
    elif prompts.is_interactive():
        print("Nothing was approved.")
    else:
        prompts.print_all(proposals, roots)
        print("\nApprove with `memory-hygiene apply ID…`, or run `review` in a terminal.")
    return 0
