"""Results go to standard output; progress and messages to standard error."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, TextIO

from memory_hygiene import reports
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.reports import summary
from memory_hygiene.reports.as_json import SCHEMA
from memory_hygiene.reports.style import Style
from memory_hygiene.text.secrets import mask

_SPINNER_DELAY = 0.7  # seconds; quick work shows no spinner and never imports rich


def say(message: str) -> None:
    print(summary.printable(mask(message)), file=sys.stderr)


def print_json(data: Mapping[str, Any]) -> None:
    print(json.dumps({"schema": SCHEMA, **data}, default=str))


def result(settings: Settings, text: str, data: Mapping[str, Any]) -> None:
    """Prints what is not a report: the data if JSON is asked for, else the text."""
    if settings.format == "json":
        print_json(data)
    else:
        sys.stdout.write(summary.printable(text))


def style(settings: Settings, stream: TextIO | None = None) -> Style:
    """Lines are wrapped only on a terminal, so that a pipe gets each one whole."""
    is_terminal = (stream or sys.stdout).isatty()
    wanted = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    width = max(40, shutil.get_terminal_size().columns) if is_terminal else 0
    return Style(wanted if settings.color == "auto" else settings.color == "always", width)


def finish(report: Report, settings: Settings, text: str | None = None) -> int:
    """Prints the report, or this text in its place, and returns the exit status."""
    if text is None and settings.format == "text":
        from memory_hygiene.reports.text import render

        text = render(report, settings, style(settings))
    elif text is None:
        text = reports.render(report, settings)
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


class Progress:
    """A spinner that appears on a terminal once the work has taken a while."""

    def __init__(self, first_step: str, *, quiet: bool = False) -> None:
        self._step, self._quiet = first_step, quiet
        self._timer: threading.Timer | None = None
        self._live = ExitStack()

    def __enter__(self) -> Callable[[str], None]:
        self._show(self._step)
        return self._show

    def __exit__(self, *_: object) -> None:
        self._show("")

    def _show(self, step: str) -> None:
        """Names the current step. An empty name clears the line, to make room for questions."""
        self._step = step
        if step and not self._timer and not self._quiet and sys.stderr.isatty():
            self._timer = threading.Timer(_SPINNER_DELAY, self._start)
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
            dots.update(text=Text(Style(width=shutil.get_terminal_size().columns - 3).cut(self._step)))
            return dots

        live = Live(get_renderable=frame, console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._live.enter_context(live)
