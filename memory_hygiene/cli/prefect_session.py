"""Runs a flow for someone at a terminal. Prefect reads its settings on import, so it is imported once they are set."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from memory_hygiene.changes import writer
from memory_hygiene.cli import output
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows.terminal import Ask, Terminal, Unfinished, current_terminal
from memory_hygiene.server import launch


def hygiene_parameters(roots: list[str], settings: Settings) -> dict[str, Any]:
    return {
        "roots": [str(settings.cwd / os.path.expanduser(root)) for root in roots],
        "offline": settings.offline,
        "check_all": settings.all,
        "judge": settings.judge,
        "as_of": settings.as_of,
        "project": str(settings.project or ""),
        "state_dir": str(settings.state_dir),
        "allow_host": list(settings.allow_host),
    }


def run_hygiene(roots: list[str], settings: Settings, ask: Ask | None, **more: bool) -> Report:
    return _report_of("hygiene:hygiene", hygiene_parameters(roots, settings) | more, settings, ask)


def apply_ids(ids: list[str], settings: Settings) -> Report:
    writer.recover(settings.state_dir)
    parameters = {"ids": ids, "state_dir": str(settings.state_dir), "as_of": settings.as_of}
    return _report_of("hygiene:apply_plan", parameters, settings)


def _report_of(name: str, parameters: dict[str, Any], settings: Settings, ask: Ask | None = None) -> Report:
    """The flow's report; if it failed, what was known by then."""
    with connected(name, ask) as (flow, terminal):
        try:
            report: Report = flow(**parameters)
            return report
        except Unfinished as unfinished:
            return unfinished.report
        except HygieneError as error:
            known = terminal.report or Report(settings.as_of)
            return replace(known, run=replace(known.run or Run("failed"), state="failed", message=str(error)))


@contextmanager
def connected(name: str, ask: Ask | None = None) -> Iterator[tuple[Any, Terminal]]:
    """Yields the flow that MODULE:FUNCTION names, with a server to run against, and the terminal that it reports to."""
    # The run's log still goes to the server, for the UI; the terminal gets the report instead.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with launch.connected() as wait_until_ready, output.Progress("Starting Prefect") as progress:
        flow = resolve_name(f"memory_hygiene.flows.{name}")
        from memory_hygiene.server import history

        wait_until_ready()
        _require_server()
        # Before the run, so that an embedded server has the time to drop the old runs' logs.
        history.trim()
        terminal = Terminal(progress, output.say, ask)
        token = current_terminal.set(terminal)
        try:
            yield flow, terminal
        finally:
            current_terminal.reset(token)
            progress("Saving the run's history")
            drain()


def _require_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        try:
            client.hello()
        except Exception as error:
            reason = str(error).partition("\n")[0]
            raise HygieneError(f"Prefect's server at {client.api_url} cannot be used: {reason}") from error


def drain() -> None:
    """Task runs and logs are sent in the background, and our server is about to stop."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)
