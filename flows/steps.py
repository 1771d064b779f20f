"""Calls tasks in a row, so that the UI draws the chain, and tells a terminal where the run has got to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar, cast

from prefect import Task
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report
from memory_hygiene.core.settings import Settings
from memory_hygiene.tasks.stage import Box

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class Terminal:
    """A person at the command line. This cannot be a flow parameter, which must be JSON."""

    progress: Callable[[str], None] = lambda _: None
    tell: Callable[[str], None] = lambda _: None
    ask: Callable[[Report], Sequence[str]] | None = None  # returns the approved ids
    report: Report | None = None  # what is known so far, for when the run fails


terminal: ContextVar[Terminal | None] = ContextVar("terminal", default=None)


class Steps:
    def __init__(self) -> None:
        self.terminal = terminal.get() or Terminal()
        self._upstream: list[Any] = []

    def __call__(self, task: Task[P, Box[R]], *arguments: P.args, **_: P.kwargs) -> R:
        """Runs the task after the one before it, and raises what it raises."""
        self.terminal.progress(task.name)
        state = cast(Any, task)(*map(Box, arguments), wait_for=self._upstream, return_state=True)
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
                result = future.result(raise_on_failure=False)
                outcomes.append(result.value if isinstance(result, Box) else result)
            self._upstream = [future.state for future in futures if future.state.is_completed()] or self._upstream
        return outcomes


@contextmanager
def _runner(settings: Settings) -> Iterator[TaskRunner[Any]]:
    """Only the mapped checks leave the flow's process: the lock and the writes stay with it."""
    runner: TaskRunner[Any] = ThreadPoolTaskRunner(max_workers=12)
    if settings.dask:
        try:
            from prefect_dask import DaskTaskRunner
        except ImportError as error:
            raise HygieneError("the dask setting needs the `dask` extra: install memory-hygiene[dask]") from error
        local = {"n_workers": 2, "dashboard_address": None, "host": "127.0.0.1"}
        runner = (
            DaskTaskRunner(cluster_kwargs=local) if settings.dask == "local" else DaskTaskRunner(address=settings.dask)
        )
    with runner:
        yield runner
