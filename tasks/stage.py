"""The decorator for tasks that look at the disk or write to it. A retry must run them again, so nothing is cached."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

P = ParamSpec("P")
R = TypeVar("R")


def stage(name: str) -> Callable[[Callable[P, R]], Task[P, R]]:
    def wrap(function: Callable[P, R]) -> Task[P, R]:
        return Task(function, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)

    return wrap
