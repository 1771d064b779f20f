"""Builds a small git project with drifted memory in a temporary folder, and runs the real flow on it.

It answers yes to the sample's own proposals. Your memory is not read, and no web request is made.
"""

import os
import shlex
import tempfile
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from memory_hygiene.cli import output, prefect_session, prompts, sample
from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report
from memory_hygiene.pages import page as pages
from memory_hygiene.reports import text


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=configuration.CHOICES["format"], help="how to print the result")


def execute(given: Namespace) -> int:
    folder = Path(os.path.realpath(tempfile.mkdtemp(prefix="memory-hygiene-demo-")))
    memory = sample.build(folder / "shop")
    flags = {"offline": True, "state_dir": folder / "state", "project": folder / "shop", "format": given.format}
    settings = configuration.load(flags, folder)
    narrate, style = settings.format == "text", output.style(settings)
    output.say(f"Built a sample project in {folder / 'shop'}. Running the flow…")

    def approve(report: Report) -> list[str]:
        changes = [each for each in report.proposals if each.edits]
        if narrate:
            print(f"\n{text.full(report, settings, style)}\nThe demo answers yes to these; `run` would ask you:")
            prompts.print_all(changes, report.roots, settings)
        return [each.id for each in changes]

    report = prefect_session.run_hygiene([str(memory)], settings, approve, judge=False)
    run = report.run
    if not run or not run.log or run.state == "failed" or run.refused:
        raise HygieneError(f"the demo failed: {run and (run.message or run.refused)}")
    if not narrate:
        output.finish(report, settings)
        return 0
    print(f"\n{text.ending(replace(run, stamped=()), report.proposals, report.roots, style)}")
    for page in run.stamped:
        print(f"{page.name} now has verified_at: {pages.read(page).nested('verified_at')}")
    for page in sorted((memory.parent / ".archive").rglob("*.md")):
        print(f"In the archive: {page}")
    print(f"\nThe log opens with:\n---{run.log.read_text(encoding='utf-8').split('---')[1]}---")
    places = shlex.join(["--project", str(settings.project), "--state-dir", str(settings.state_dir)])
    print(f"\nTo undo the change: memory-hygiene restore {places}")
    print("To check your own memory, changing nothing: memory-hygiene scan")
    return 0
