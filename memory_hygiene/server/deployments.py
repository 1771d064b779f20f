"""Registers and runs the deployments of prefect.yaml, which `prefect deploy --all` reads too."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module, resources
from typing import Any

import yaml
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import EntrypointType, RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron


def declared() -> list[dict[str, Any]]:
    text = resources.files("memory_hygiene.flows").joinpath("prefect.yaml").read_text(encoding="utf-8")
    return list(yaml.safe_load(text)["deployments"])


async def serve(defaults: Mapping[str, Any], ready: Callable[[], None], alive: Callable[[], bool]) -> None:
    """Runs until it is signalled to stop or the server dies. `defaults` fill each flow's parameters."""
    # Schedules stay on while we are down, so that the next start catches up.
    runner = Runner(name="memory-hygiene", query_seconds=1, prefetch_seconds=1, pause_on_shutdown=False, limit=4)
    for spec in declared():
        await runner.aadd_deployment(_deployment(spec, defaults))
    running = asyncio.create_task(runner.start())
    while not runner.started and not running.done():
        await asyncio.sleep(0.05)
    stopping = asyncio.Event()
    await asyncio.sleep(0.05)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    ready()
    while alive() and not stopping.is_set() and not running.done():
        await asyncio.sleep(0.2)
    if not running.done():
        await runner.astop()
    with suppress(asyncio.CancelledError):
        await running


def _deployment(spec: Mapping[str, Any], defaults: Mapping[str, Any]) -> RunnerDeployment:
    module, _, name = spec["entrypoint"].rpartition(".")
    flow = getattr(import_module(module), name)
    taken = {key: value for key, value in defaults.items() if key in flow.parameters.properties}
    limit = spec.get("concurrency_limit")
    return RunnerDeployment.from_flow(
        flow,
        spec["name"],
        description=spec["description"],
        parameters=spec.get("parameters", {}) | taken,
        schedules=[Cron(each["cron"], timezone=each.get("timezone")) for each in spec.get("schedules", ())],
        concurrency_limit=ConcurrencyLimitConfig(**limit) if limit else None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
