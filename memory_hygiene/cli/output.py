"""Results go to standard output; progress and messages to standard error."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from memory_hygiene import reports
from memory_hygiene.model import Report
from memory_hygiene.pages.secrets import mask
from memory_hygiene.reports import summary
from memory_hygiene.settings import Settings

_PATIENCE = 0.7  # seconds; quick work shows no spinner and never imports rich


def say(message: str) -> None:
    print(summary.printable(mask(message)), file=sys.stderr)


def finish(report: Report, settings: Settings) -> int:
    """Prints the report and returns the exit status."""
    text = reports.render(report, settings)
    if settings.format != "text" and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))  # a file's encoding is not the terminal's
    else:
        sys.stdout.write(text)
    if text.strip() == summary.ALL_FRESH:
        for line in report.skipped:
            say(f"Skipped: {line}")
    problems = [f"{root.path} cannot be read: {root.problem}" for root in report.roots if root.state == "UNREADABLE"]
    if report.roots and all(root.state == "ABSENT" for root in report.roots):
        looked = str(report.roots[0].path) if len(report.roots) == 1 else f"any of {len(report.roots)} places"
        problems.append(f"no memory exists at {looked}; name a folder or file as ROOT")
    for problem in problems:
        say(f"memory-hygiene: {problem}")
    if problems or (report.run and (report.run.state == "failed" or report.run.refused)):
        return 2
    return int(any(finding.severity == "error" for finding in report.findings))


@contextmanager
def progress(first: str = "Working") -> Iterator[Callable[[str], None]]:
    """Yields a function that names the current step. On a terminal, long work shows it beside a spinner."""
    step = [first]

    def update(message: str) -> None:
        step[0] = message

    def spin() -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def frame() -> Spinner:
            spinner.update(text=Text(summary.printable(step[0])))
            return spinner

        stack.enter_context(Live(get_renderable=frame, console=Console(stderr=True), transient=True))

    with ExitStack() as stack:
        timer = threading.Timer(_PATIENCE, spin)
        if sys.stderr.isatty():
            timer.start()
        try:
            yield update
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()
