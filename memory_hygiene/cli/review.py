"""Checks this project's memory, and asks once for each cause: all that one commit broke is one decision.

What you approve is applied at the end, behind a snapshot; `restore` undoes it. Type ? at a question for the keys.
Without a terminal, the proposals are only listed: approve them with `apply ID…`.

examples:
  memory-hygiene review                     the project that you are in
  memory-hygiene review ~/code/shop --select path-gone
  memory-hygiene review --reopen            ask again about what you dismissed
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace

from memory_hygiene.changes import writer
from memory_hygiene.changes.apply import about_to_change
from memory_hygiene.changes.propose import mass_archive_warnings
from memory_hygiene.cli import options, output, prefect_session, prompts
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Proposal, Report, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pipeline import decisions, replan
from memory_hygiene.reports import projects, summary, text
from memory_hygiene.reports.summary import plural
from memory_hygiene.server import launch


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_roots(parser, "this project's")
    options.add_select(parser)
    add("--reopen", action="store_true", help="first forget what was dismissed or marked as seen here")
    add("--all", action="store_true", default=None, help="web checks for fresh pages too")
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = replace(configuration.load(vars(given)), judge=False)
    writer.recover(settings.state_dir)
    with output.Progress("Looking for memory") as progress:
        roots, elsewhere, has_run = replan.scope(given.roots, settings)
        if has_run and not settings.all:  # the run has asked the web, or was told not to
            settings = replace(settings, offline=True)
        if problems := summary.unusable(roots):
            raise HygieneError("; ".join(problems))
        if given.reopen:
            decisions.reopen(roots, settings)
        report = replan.refresh(roots, settings, progress)
    for folder in dict.fromkeys(projects.folder_of(plan.root) or plan.root.path for plan in elsewhere):
        output.say(f"Another project has pending proposals: memory-hygiene review {projects.short(folder)}")
    proposals = summary.selected(report, given.select).proposals
    warnings = mass_archive_warnings(proposals, report.roots)
    for warning in warnings:
        output.say(warning)
    if proposals and prompts.is_interactive():
        return _settle(report, given.select, settings)
    if settings.format != "text":
        return output.finish(Report(settings.as_of, report.roots, proposals=proposals, remarks=warnings), settings)
    if proposals:
        prompts.print_all(proposals, report.roots, settings)
        print("\nApprove with `memory-hygiene apply ID…`, or run `review` in a terminal.")
    elif roots:
        print(f"Nothing is pending. {left(report)}")
    else:
        print("Nothing is pending: no memory was found for this project. Name a folder or file as ROOT.")
    return 0


def left(report: Report) -> str:
    errors = sum(each.severity == "error" for each in report.findings)
    said = f"{plural(errors, 'error is', 'errors are')} left" if errors else "No error is left"
    if report.proposals:
        return f"{said}; {plural(len(report.proposals), 'proposal')} will wait for `memory-hygiene review`."
    return f"{said}: `memory-hygiene scan` lists what you have seen." if errors else f"{said}."


def _settle(report: Report, rules: Sequence[str], settings: Settings) -> int:
    """Asks and applies. Repairs of the same words cannot be made at once, so those left over are asked about after."""
    results: list[Report] = []
    asked: set[object] = set()
    proposals = summary.selected(report, rules).proposals
    with ExitStack() as server:
        while proposals:
            conversation = prompts.Conversation(proposals, report.roots, settings)
            approved = conversation.hold()
            later = overlapping(approved, report.roots)
            asked |= {_subject(each) for each in (*proposals, *conversation.now.values())} - {*map(_subject, later)}
            if ids := [each.id for each in approved if each not in later]:
                if not results:  # Prefect reads the server's address only once
                    server.enter_context(launch.connected())()
                results.append(done := prefect_session.apply_ids(ids, settings))
                if done.run and settings.format == "text":
                    print("\n" + text.ending(done.run, approved, report.roots, output.style(settings)), end="")
            with output.Progress("Checking again") as progress:
                report = replan.refresh(report.roots, settings, progress)
            if not ids or conversation.was_stopped or _has_failed(results[-1]):
                break
            waiting = summary.selected(report, rules).proposals
            proposals = tuple(each for each in waiting if each.action != "confirm" and _subject(each) not in asked)
            if proposals:
                output.say(f"\nThe pages as they are now need {plural(len(proposals), 'more repair')}.")
    if settings.format != "text":
        return output.finish(
            _joined(results) or Report(settings.as_of, report.roots, proposals=report.proposals), settings
        )
    closing = output.style(settings).line(("Nothing was approved. " * (not results) + left(report), "bold"), hang=0)
    return output.finish(_joined(results) or Report(settings.as_of), settings, closing + "\n")


def overlapping(approved: Sequence[Proposal], roots: Sequence[Root]) -> list[Proposal]:
    """Those that fit their page, but not beside the others."""
    refused = about_to_change(approved, roots).refused
    return [each for each in approved if each.id in refused and not about_to_change([each], roots).refused]


def _subject(proposal: Proposal) -> object:
    """What stays the same when another repair moves the page."""
    return proposal.path, proposal.rule, proposal.reason


def _has_failed(result: Report) -> bool:
    return not result.run or result.run.state == "failed"


def _joined(results: Sequence[Report]) -> Report | None:
    runs = [each.run for each in results if each.run]
    if not runs:
        return None
    applied = tuple(each for run in runs for each in run.applied)
    refused = tuple(each for run in runs for each in run.refused)
    return replace(results[-1], run=replace(runs[-1], applied=applied, refused=refused))
