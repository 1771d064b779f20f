"""Results go to standard output; progress and messages to standard error."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from memory_hygiene import reports
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import summary
from memory_hygiene.text.secrets import mask

_PATIENCE = 0.7  # seconds; quick work shows no spinner and never imports rich


def say(message: str) -> None:
    print(summary.printable(mask(message)), file=sys.stderr)


def finish(report: Report, settings: Settings, text: str = "") -> int:
    """Prints the report, or this text in its place, and returns the exit status."""
    text = text or reports.render(report, settings)
    if settings.format != "text" and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))  # a file's encoding is not the terminal's
    else:
        sys.stdout.write(text)
    if text.strip() == summary.ALL_FRESH:
        for line in report.skipped:
            say(f"Skipped: {line}")
    failed = report.run and report.run.state == "failed"
    problems = [report.run.message] if report.run and failed else summary.unusable(report.roots)
    for problem in problems:
        say(f"memory-hygiene: {problem}")
    if problems or (report.run and report.run.refused):
        return 2
    return int(any(finding.severity == "error" for finding in report.findings))


@contextmanager
def progress(first: str = "Working") -> Iterator[Callable[[str], None]]:
    """Yields a function that names the current step; an empty name clears the line, to make room for questions."""
    spinner = _Spinner()
    spinner.show(first)
    try:
        yield spinner.show
    finally:
        spinner.show("")


class _Spinner:
    """Appears on a terminal once the work has taken a while."""

    def __init__(self) -> None:
        self._step = ""
        self._timer: threading.Timer | None = None
        self._live = ExitStack()

    def show(self, step: str) -> None:
        self._step = step
        if step and not self._timer and sys.stderr.isatty():
            self._timer = threading.Timer(_PATIENCE, self._start)
            self._timer.start()
        elif not step and self._timer:
            self._timer.cancel()
            self._timer.join()
            self._timer = None
            self._live.close()

    def _start(self) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        dots = Spinner("dots")

        def frame() -> Spinner:
            dots.update(text=Text(summary.printable(self._step)))
            return dots

        live = Live(get_renderable=frame, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._live.enter_context(live)
