"""The decorator for tasks that look at the disk or write to it. A retry must run them again, so nothing is cached."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar

from prefect import Task
from prefect.cache_policies import NO_CACHE

from memory_hygiene.tasks import logs

logs.keep_plain()

P = ParamSpec("P")
R = TypeVar("R")


class Box(Generic[R]):
    """Prefect searches every argument and result for futures, page by page, even under `quote`. It passes this by."""

    def __init__(self, value: R) -> None:
        self.value = value


def stage(name: str, retries: int = 0) -> Callable[[Callable[P, R]], Task[P, Box[R]]]:
    def wrap(function: Callable[P, R]) -> Task[P, Box[R]]:
        @wraps(function)
        def boxed(*arguments: Any, **named: Any) -> Box[R]:
            return Box(function(*map(unboxed, arguments), **{key: unboxed(each) for key, each in named.items()}))

        return Task(boxed, name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False, retries=retries)

    return wrap


def unboxed(value: Any) -> Any:
    return value.value if isinstance(value, Box) else value
