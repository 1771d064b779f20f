"""The mapped checks: a task per root and per web service. Results are kept, so a retry reruns only the failures."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from time import sleep
from typing import Any

from prefect import task
from prefect.context import TaskRunContext
from prefect.runtime import task_run

from memory_hygiene.checks import web
from memory_hygiene.errors import ServiceDown
from memory_hygiene.git.run import checkout_of
from memory_hygiene.memory import opened
from memory_hygiene.model import Entry, Outcome, Results, Root
from memory_hygiene.pipeline.verify import verify_local
from memory_hygiene.reports.summary import Names
from memory_hygiene.settings import Settings
from memory_hygiene.tasks.stage import stage

RETRIES = 2
_LONGEST_WAIT = 300.0


@dataclass(frozen=True)
class Job:
    name: str
    fingerprint: str  # of all that the result depends on
    root: Root | None = None
    entries: tuple[Entry, ...] = ()
    service: str = ""
    questions: tuple[web.Question, ...] = ()

    def unanswered(self) -> Results:
        """What stands in for this job's result when it failed, so that its pages are not taken as true."""
        paths = dict.fromkeys([*(entry.path for entry in self.entries), *(each.path for each in self.questions)])
        why = f"the task `{self.name}` failed"
        return Results(outcomes=tuple(Outcome(path, "unchecked", why) for path in paths), skipped=(why,))


@stage("plan checks")
def plan_checks(roots: Sequence[Root], entries: Sequence[Entry], settings: Settings) -> tuple[list[Job], list[Job]]:
    """Shares the work out by root and by service."""
    name, local = Names(roots), []
    with opened(roots, settings, entries) as memories:
        for memory in memories:
            root, own = memory.root, tuple(memory.entries.values())
            code = root.project and checkout_of(root.project)
            mark = _fingerprint(root.path, root.project, own, memory.index and memory.index.digest, code, settings)
            local.append(Job(f"verify {name.root(root)}/", mark, root, own))
        batches = web.questions(memories).items()
    return local, [
        Job(f"verify {service}", _fingerprint(service, batch, settings), service=service, questions=batch)
        for service, batch in batches
    ]


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _kept_under(context: TaskRunContext, parameters: dict[str, Any]) -> str:
    return f"memory-hygiene-{context.task_run.flow_run_id}-{parameters['job'].fingerprint}"


_MAPPED: dict[str, Any] = {
    "task_run_name": "{job.name}",
    "cache_key_fn": _kept_under,
    "persist_result": True,
    "retries": RETRIES,
}


@task(name="verify root", **_MAPPED)
def verify_root(job: Job, settings: Settings) -> Results:
    """Every check that needs no network."""
    _back_off(settings)
    assert job.root
    with opened([job.root], settings, job.entries) as (memory,):
        return verify_local(memory)


@task(name="verify service", **_MAPPED)
def verify_service(job: Job, settings: Settings) -> Results:
    """Every claim that one web service can answer."""
    _back_off(settings)
    try:
        return web.ask(job.service, job.questions, settings)
    except ServiceDown as error:
        # Prefect's own delays are fixed when a task is defined, so they cannot follow Retry-After.
        if error.retry_after and task_run.get_run_count() <= RETRIES:
            sleep(min(error.retry_after, _LONGEST_WAIT))
        raise


def _back_off(settings: Settings) -> None:
    if (attempt := task_run.get_run_count()) > 1:
        sleep(settings.retry_delay * 2 ** (attempt - 1))
