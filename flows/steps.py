"""What every flow uses: its settings, and a way to call tasks in a row."""

from collections.abc import Sequence
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from memory_hygiene.core import settings as configuration
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.settings import Settings
from memory_hygiene.flows.terminal import Terminal, current_terminal
from memory_hygiene.tasks.stage import Box, unboxed

P = ParamSpec("P")
R = TypeVar("R")


def settings_from(**parameters: object) -> Settings:
    """A parameter that is left empty falls to the variables and the settings files."""
    return configuration.load({name: value for name, value in parameters.items() if value})


class Steps:
    """Chains the tasks, so that the UI draws their order, and tells a terminal where the run has got to."""

    def __init__(self) -> None:
        context = FlowRunContext.get()
        assert context and context.flow_run
        self.flow_run: FlowRun = context.flow_run
        self.terminal = current_terminal.get() or Terminal()
        self._upstream: list[Any] = []

    def __call__(self, task: Task[P, Box[R]], /, *arguments: P.args, **named: P.kwargs) -> R:
        """Runs the task after the one before it, and raises what it raises."""
        self.terminal.progress(task.name)
        boxed = {name: Box(value) for name, value in named.items()}
        state = cast(Any, task)(*map(Box, arguments), **boxed, wait_for=self._upstream, return_state=True)
        self._upstream = [state]
        return cast(R, state.result().value)

    def mapped(self, work: Sequence[tuple[Task[..., Any], Sequence[Any]]], settings: Settings) -> list[object]:
        """Maps each task over its jobs, all at once. A failure is returned, for the next gate to judge."""
        with _runner(settings) as runner:
            futures = [
                future for task, jobs in work if jobs for future in runner.map(task, {"job": jobs}, self._upstream)
            ]
            outcomes = []
            for done, future in enumerate(futures):
                self.terminal.progress(f"verify ({done}/{len(futures)})")
                outcomes.append(unboxed(future.result(raise_on_failure=False)))
            self._upstream = [future.state for future in futures if future.state.is_completed()] or self._upstream
        return outcomes


def _runner(settings: Settings) -> TaskRunner[Any]:
    """Only the mapped checks leave the flow's process: the lock and the writes stay with it."""
    if not settings.dask:
        return ThreadPoolTaskRunner(max_workers=12)
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError as error:
        raise HygieneError("the dask setting needs the `dask` extra: install memory-hygiene[dask]") from error
    if settings.dask == "local":
        return DaskTaskRunner(cluster_kwargs={"n_workers": 2, "dashboard_address": None, "host": "127.0.0.1"})
    return DaskTaskRunner(address=settings.dask)
