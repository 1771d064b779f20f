"""Tells the owner of served runs that ended with no flow code left to do it: timeouts and crashes."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings
from prefect.states import Crashed

from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows import notify
from memory_hygiene.server import history

_SECONDS = 3
_TRIM_EVERY = 100  # rounds


def crash_abandoned(deployments: Collection[UUID]) -> None:
    """Call before the runner starts. A run that went down with the machine would show as Running for ever."""
    database = get_current_settings().server.database.connection_url
    if database and not database.get_secret_value().startswith("sqlite"):
        return  # another machine may be running it
    with get_client(sync_client=True) as client:
        for run in _runs(client, deployments, "PENDING", "RUNNING"):
            if not run.work_pool_name:
                client.set_flow_run_state(run.id, Crashed(message="`serve` stopped during this run."), force=True)


@contextmanager
def watching(deployments: Collection[UUID], since: datetime, settings: Settings) -> Iterator[None]:
    """Runs that ended before `since` are history, not news. Old history is trimmed meanwhile."""
    stopping, seen = threading.Event(), set[UUID]()

    def watch() -> None:
        rounds = count()
        while not stopping.wait(_SECONDS):
            # The next round makes up for a server that did not answer, or a run that was just deleted.
            with suppress(httpx.HTTPError, ObjectNotFound), get_client(sync_client=True) as client:
                for run in _runs(client, deployments, "FAILED", "CRASHED"):
                    if run.state and run.state.id not in seen and run.state.timestamp > since:
                        notify.failure(_current_settings(settings), run, _subject(client, run))
                        seen.add(run.state.id)
            if next(rounds) % _TRIM_EVERY == 0:
                history.trim()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(10)  # for a message that is on its way


def _runs(client: SyncPrefectClient, deployments: Collection[UUID], *types: str) -> list[FlowRun]:
    query = {"deployment_id": {"any_": [*deployments]}, "state": {"type": {"any_": types}}}
    return client.read_flow_runs(
        flow_run_filter=FlowRunFilter.model_validate(query), sort=FlowRunSort.EXPECTED_START_TIME_DESC, limit=50
    )


def _current_settings(at_start: Settings) -> Settings:
    """Each run reads the settings anew, and broken settings are one reason for it to fail."""
    try:
        return configuration.load()
    except HygieneError:
        return at_start


def _subject(client: SyncPrefectClient, run: FlowRun) -> str:
    assert run.state
    if run.state.is_crashed():
        return "A memory-hygiene run crashed."
    earlier = [each for each in client.read_flow_run_states(run.id) if each.timestamp < run.state.timestamp]
    if earlier and max(earlier, key=lambda each: each.timestamp).is_paused():
        return "A memory-hygiene run failed: its approval timed out, so no proposal was applied."
    return notify.FAILED
