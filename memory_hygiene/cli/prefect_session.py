"""Runs a flow for someone at a terminal."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from memory_hygiene.changes import writer
from memory_hygiene.cli import output
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report, Run
from memory_hygiene.core.settings import Settings
from memory_hygiene.server import launch

if TYPE_CHECKING:
    from memory_hygiene.flows.steps import Terminal


@contextmanager
def prefect(module: str = "hygiene") -> Iterator[tuple[Any, Terminal]]:
    """Yields that module of `flows`, with a server to run against, and the terminal that the flow reports to."""
    # The run's log still goes to the server, for the UI; the terminal gets the report instead.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with launch.connected() as wait_until_ready, output.progress("Starting Prefect") as progress:
        gc.disable()  # imports only build, so collecting is wasted there
        try:
            flows = import_module(f"memory_hygiene.flows.{module}")
        finally:
            gc.freeze()
            gc.enable()
        from memory_hygiene.flows.steps import Terminal, terminal

        wait_until_ready()
        _require_server()
        session = Terminal(progress, output.say)
        token = terminal.set(session)
        try:
            yield flows, session
        finally:
            terminal.reset(token)
            progress("Saving the run's history")
            drain()


def reported(session: Terminal, settings: Settings, run_flow: Callable[[], Report]) -> Report:
    """The flow's report; if it failed, what was known by then."""
    from memory_hygiene.flows.ending import Unfinished

    try:
        return run_flow()
    except Unfinished as unfinished:
        return unfinished.report
    except HygieneError as error:
        known = session.report or Report(settings.as_of)
        return replace(known, run=replace(known.run or Run("failed"), state="failed", message=str(error)))


def apply_ids(ids: list[str], settings: Settings) -> Report:
    writer.recover(settings.state_dir)
    with prefect() as (flows, session):
        return reported(session, settings, lambda: flows.apply_plan(ids, str(settings.state_dir), settings.as_of))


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
