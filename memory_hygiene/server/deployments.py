"""Registers and runs the deployments of prefect.yaml, which `prefect deploy --all` reads too."""

import asyncio
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import resources
from pkgutil import resolve_name
from typing import Any
from uuid import UUID

import yaml
from prefect import Flow
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments.runner import EntrypointType, RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner
from prefect.schedules import Cron

from memory_hygiene.server import defaults, launch
from memory_hygiene.server.defaults import Registered, Registry
from memory_hygiene.state import records


def register(from_settings: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, UUID]:
    """Creates each deployment, or brings it up to date and leaves the rest as the user has it. Returns the ids.

    A parameter's default is what this `serve` was `given`, else what the user set, else what comes `from_settings`.
    """
    declared = resources.files("memory_hygiene.flows").joinpath("prefect.yaml").read_text(encoding="utf-8")
    specs = yaml.safe_load(declared)["deployments"]
    file = launch.home() / "deployments.json"
    known = (records.load(Registry, file) or Registry()).deployments
    with get_client(sync_client=True) as client:
        found = {spec["name"]: each for spec in specs if (each := _read(client, spec))}
        shared = defaults.inferred([*found.values()], from_settings)
        for spec in specs:
            name, description, own = spec["name"], spec["description"], spec.get("parameters", {})
            usual = own | {key: value for key, value in from_settings.items() if value}
            present, last, edited = found.get(name), known.get(name), {}
            if present:
                if not last or last.id != str(present.id):
                    last = Registered(str(present.id), present.description or "", own | shared)
                edited = defaults.edited(last, present.parameters, usual)
            parameters = {
                key: value
                for key, value in (usual | edited | dict(given)).items()
                if key in _flow(spec).parameters.properties and value is not None
            }
            if present and last:
                _update(client, spec, present, parameters, keep_description=present.description != last.description)
                deployment = present.id
            else:
                # One that the user deleted comes back, but must not start firing again.
                deployment = _create(spec, parameters, firing=not (last and found))
            known[name] = Registered(str(deployment), description, parameters, edited)
            records.save(file, Registry(known))
    return {spec["name"]: UUID(known[spec["name"]].id) for spec in specs}


async def serve(deployments: Mapping[str, UUID], ready: Callable[[], None], alive: Callable[[], bool]) -> None:
    """Runs until it is signalled to stop or the server dies."""
    # Schedules stay on while we are down, so that the next start catches up.
    runner = Runner(name="memory-hygiene", query_seconds=1, prefetch_seconds=1, pause_on_shutdown=False, limit=4)
    for name, deployment in deployments.items():
        await runner.aadd_deployment(_ExistingDeployment(name=name, flow_name=None, id=deployment))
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


class _ExistingDeployment(RunnerDeployment):
    """A runner applies each deployment that it is handed, which would overwrite the user's changes."""

    id: UUID

    async def aapply(self, *_: Any, **__: Any) -> UUID:
        return self.id


def _flow(spec: Mapping[str, Any]) -> Flow[..., Any]:
    flow: Flow[..., Any] = resolve_name(spec["entrypoint"])
    return flow


def _read(client: SyncPrefectClient, spec: Mapping[str, Any]) -> DeploymentResponse | None:
    try:
        return client.read_deployment_by_name(f"{_flow(spec).name}/{spec['name']}")
    except ObjectNotFound:
        return None


def _create(spec: Mapping[str, Any], parameters: dict[str, Any], *, firing: bool) -> UUID:
    limit, schedules = spec.get("concurrency_limit"), spec.get("schedules", ())
    deployment = RunnerDeployment.from_flow(
        _flow(spec),
        spec["name"],
        description=spec["description"],
        parameters=parameters,
        schedules=[Cron(each["cron"], timezone=each.get("timezone"), active=firing) for each in schedules],
        concurrency_limit=ConcurrencyLimitConfig(**limit) if limit else None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return UUID(str(deployment.apply()))


def _update(
    client: SyncPrefectClient,
    spec: Mapping[str, Any],
    present: DeploymentResponse,
    parameters: dict[str, Any],
    *,
    keep_description: bool,
) -> None:
    flow = _flow(spec)
    update = DeploymentUpdate(
        entrypoint=spec["entrypoint"],
        version=flow.version,
        parameter_openapi_schema=flow.parameters.model_dump(exclude_unset=True),
        parameters=parameters,
        description=present.description if keep_description else spec["description"],
    )
    client.update_deployment(present.id, update)
    if parameters != present.parameters:
        _update_missed(client, present, parameters)


def _update_missed(client: SyncPrefectClient, before: DeploymentResponse, parameters: dict[str, Any]) -> None:
    """Prefect schedules future runs anew, but those missed while we were down would start with the old defaults."""
    query = {"deployment_id": {"any_": [before.id]}, "state": {"type": {"any_": ["SCHEDULED"]}}}
    overrides = [each.parameters or {} for each in before.schedules]
    for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(query)):
        if run.auto_scheduled and not run.run_count:
            fitting = (each for each in overrides if before.parameters | each == run.parameters)
            client.update_flow_run(run.id, parameters=parameters | next(fitting, {}))
