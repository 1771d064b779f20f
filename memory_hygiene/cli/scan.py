"""Runs every check and reports what memory claims that is no longer true. Changes no memory.

A long report stops after its first screen, on a terminal or when several projects were found. --full goes on.

examples:
  memory-hygiene scan                       every usual place, for every project
  memory-hygiene scan . --full              this project, with every error
  memory-hygiene scan --select secret,path-gone --quiet
  memory-hygiene scan --since origin/main   only the drift that this branch causes
  memory-hygiene scan --write-baseline      from now on, fail only on new errors
  memory-hygiene scan --format html > report.html
"""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from memory_hygiene.cli import options, output
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.pipeline import baseline
from memory_hygiene.pipeline.scan import scan
from memory_hygiene.reports import causes, projects, summary, text
from memory_hygiene.reports.style import Style
from memory_hygiene.reports.summary import Names, plural


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_roots(parser)
    add("--full", action="store_true", help="go on past the first screen, with each project's findings")
    add("-q", "--quiet", action="store_true", help="print a line for each error, and nothing else")
    options.add_select(parser)
    add("--since", metavar="REF", help="report only the drift caused by the commits since REF and by uncommitted work")
    add("--pre-commit", action="store_true", help="check what pre-commit asks for: the commit, a range, or all files")
    add("--baseline", metavar="FILE", help=f"errors that are known, and do not fail (default: {baseline.FILE})")
    add("--write-baseline", action="store_true", help="write today's errors to the baseline")
    options.add_checks(parser)
    options.add_shared(parser)


def execute(given: Namespace) -> int:
    settings = configuration.load(vars(given))
    if not given.write_baseline:
        baseline.require(settings)
    elif given.select or given.since is not None or given.pre_commit:
        narrowing = "neither --select nor --since nor --pre-commit"
        raise HygieneError(f"a baseline lists every error, so --write-baseline takes {narrowing}")
    with output.Progress("Looking for memory", quiet=given.quiet) as progress:
        if given.pre_commit:
            from memory_hygiene.cli import pre_commit

            report = pre_commit.scan(given.roots, given.since, settings, progress)
            given.since, given.full = report.since or None, True
        elif given.since is None:
            report = scan(given.roots, settings, progress)
        else:
            from memory_hygiene.pipeline.since import scan_since

            report = scan_since(given.roots, given.since, settings, progress)
    if given.write_baseline:
        return _write_baseline(report, settings)
    report = summary.selected(report, given.select)
    if given.quiet and settings.format == "text":
        shown = (each for each in report.findings if given.select or each.severity == "error")
        return output.finish(report, settings, text.bare(shown))
    is_narrowed = given.select or given.since is not None or given.pre_commit
    if is_narrowed and settings.format in ("text", "markdown") and _clean(report, settings.verbose or given.select):
        # Not "all fresh": other drift may well be there.
        what = f"{' or '.join(given.select)} finding" if given.select else "drift"
        print(summary.printable(f"memory-hygiene: no {what}{'' if given.since is None else f' since {given.since}'}"))
        for line in report.skipped if report.roots else report.skipped or ["this repository has no memory"]:
            output.say(f"Skipped: {line}")
        return 0
    if settings.format != "text" or (summary.all_fresh(report) and not given.select):
        return output.finish(report, settings)
    style, depth = output.style(settings), _depth(report, given, settings)
    steps = "".join(f"{line}\n" for line in _next_steps(report, given, settings, depth, style))
    return output.finish(report, settings, text.full(report, settings, style, depth) + (steps and f"\n{steps}"))


def _clean(report: Report, with_notes: bool) -> bool:
    shown = any(with_notes or finding.severity != "note" for finding in report.findings)
    return not shown and not summary.unusable(report.roots)


def _depth(report: Report, given: Namespace, settings: Settings) -> text.Depth:
    """A log, or an agent, that asks about one project gets every error without asking twice."""
    if given.select:
        return "findings"
    if given.full or settings.verbose or given.since is not None or not text.is_long(report):
        return "all"
    folders = {projects.folder_of(root) for root in report.roots} - {None}
    return "screen" if sys.stdout.isatty() or (not given.roots and len(folders) > 1) else "all"


def _next_steps(report: Report, given: Namespace, settings: Settings, depth: text.Depth, style: Style) -> Iterator[str]:
    """Commands that can be pasted. They are for the project that is listed first, of those with something to do."""
    found = projects.of(report, settings.cwd)
    project = next((each for each in found if each.report.proposals), None)
    named = {name: getattr(given, name) for name in ("project", "state_dir", "as_of")}
    named["select"] = ",".join(given.select)
    flags = [word for name, value in named.items() if value for word in (f"--{name.replace('_', '-')}", value)]
    flags += ["--offline"] * bool(given.offline) + ["--all"] * bool(given.all)
    roots, scope = given.roots, ""
    if project and not roots:
        is_here = project.folder and settings.cwd.is_relative_to(project.folder)
        paths = [project.folder] if project.folder else [root.path for root in project.report.roots]
        roots, scope = [] if is_here else [*map(projects.short, paths)], f" in {project.name}" * (len(found) > 1)

    def step(about: str, *words: str) -> str:
        quoted = ("~/" + shlex.quote(each[2:]) if each.startswith("~/") else shlex.quote(each) for each in words)
        command = " ".join(["memory-hygiene", *quoted])
        return f"{style.line(f'To {about}:')}\n{style.whole(command, 'bold', 2)}"

    if project and given.since is None:
        own = [each.report for each in (found if given.roots else [project])]
        decisions = sum(len(causes.of(each.proposals, Names(each.roots))) for each in own)
        proposals = plural(sum(len(each.proposals) for each in own), "proposal")
        yield step(f"settle {proposals}{scope}, in {plural(decisions, 'decision')}", "review", *roots, *flags)
    if depth == "screen":
        yield step("list the findings", "scan", *given.roots, "--full", *flags)


def _write_baseline(report: Report, settings: Settings) -> int:
    if problems := summary.unusable(report.roots):
        raise HygieneError(f"no baseline was written: {'; '.join(problems)}")
    written = baseline.write(report, settings)
    lines = [f"Wrote {plural(count, 'error')} to {projects.short(file)}" for file, count in written.items()]
    closing = "Commit it, and only new errors will fail." if written else "There is no error, so no baseline is needed."
    rows = [{"path": file, "errors": count} for file, count in written.items()]
    output.result(settings, "\n".join([*lines, closing, ""]), {"baselines": rows})
    return 0
