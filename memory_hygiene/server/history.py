"""Keeps Prefect's history of our flows from growing without end. Prefect drops its events by itself, after a week."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress

import httpx
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.exceptions import ObjectNotFound
from prefect.settings import get_current_settings

from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.flows import links
from memory_hygiene.tasks import artifacts
from memory_hygiene.tasks.verify import RESULTS_LAST, result_name

log = logging.getLogger(__name__)
_FLOWS = ("memory-hygiene", "memory-hygiene-apply", "memory-hygiene-restore", "memory-hygiene-compact")
_ENDED = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
_AT_ONCE = 10  # so that a long history holds up no command; it goes over the next ones


def trim() -> None:
    """Each flow keeps its newest ended runs. This is upkeep, so what fails is left for the next time."""
    if not links.is_own_server() or not has_own_database():
        return
    try:
        if keep := configuration.load().keep_runs:
            with get_client(sync_client=True) as client:
                for run in _surplus(client, keep):
                    _delete(client, run)
        _drop_results()
    except (httpx.HTTPError, HygieneError, OSError) as error:
        log.debug("Prefect's history was not trimmed: %s", error)


def has_own_database() -> bool:
    """One that the user has named may be another server's too."""
    prefect = get_current_settings()
    address = prefect.server.database.connection_url
    return not address or address.get_secret_value().partition(":///")[2] == str(prefect.home / "prefect.db")


def _surplus(client: SyncPrefectClient, keep: int) -> Iterator[FlowRun]:
    """Skipped runs count apart, or the daily firing would push out those that did something."""
    for flow in _FLOWS:
        for name in ({"not_any_": ["Skipped"]}, {"any_": ["Skipped"]}):
            yield from client.read_flow_runs(
                flow_filter=FlowFilter.model_validate({"name": {"any_": [flow]}}),
                flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": _ENDED}, "name": name}}),
                sort=FlowRunSort.END_TIME_DESC,
                offset=keep,
                limit=_AT_ONCE,
            )


def _delete(client: SyncPrefectClient, run: FlowRun) -> None:
    with suppress(ObjectNotFound):  # another command is trimming too
        if (state := client.read_flow_run(run.id).state) and not state.is_final():
            return  # it has just been retried
        for artifact in artifacts.of_run(client, run.id):  # they would outlive the run
            client.delete_artifact(artifact.id)
        client.delete_flow_run(run.id)
    for file in get_current_settings().results.local_storage_path.glob(result_name(run.id, "*")):
        file.unlink(missing_ok=True)


def _drop_results() -> None:
    """Those that no Retry would use any more."""
    expired = time.time() - RESULTS_LAST.total_seconds()
    for file in get_current_settings().results.local_storage_path.glob(result_name("*", "*")):
        if file.stat().st_mtime < expired:
            file.unlink(missing_ok=True)
