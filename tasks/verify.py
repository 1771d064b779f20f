"""The mapped checks: a task per root and per web service. Results are kept, so a retry reruns only the failures."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from time import sleep
from typing import Any

from prefect import task
from prefect.context import TaskRunContext
from prefect.runtime import task_run

from memory_hygiene import web
from memory_hygiene.core.errors import ServiceDown
from memory_hygiene.core.model import Entry, Outcome, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline.verify import verify_local
from memory_hygiene.repo.git import checkout_of
from memory_hygiene.reports.summary import Names
from memory_hygiene.tasks.stage import Box, stage

RETRIES = 2
RESULTS_LAST = timedelta(days=3)
_INCIDENTAL = {"http_timeout", "http_retries", "retry_delay", "approval_timeout", "notify", "dask", "port", "keep_runs"}
_LONGEST_WAIT = 300.0


class Job:
    """Not a dataclass, which Prefect and Dask would both take apart in search of futures."""

    def __init__(
        self,
        name: str,
        settings: Settings,
        depends_on: object,
        root: Root | None = None,
        entries: tuple[Entry, ...] = (),
        questions: tuple[web.Question, ...] = (),
    ) -> None:
        self.name, self.settings, self.root, self.entries, self.questions = name, settings, root, entries, questions
        self.fingerprint = hashlib.sha256(ascii((name, depends_on)).encode()).hexdigest()[:32]

    def unanswered(self) -> Results:
        """What stands in for this job's result when it failed, so that its pages are not taken as true."""
        paths = dict.fromkeys([*(entry.path for entry in self.entries), *(each.path for each in self.questions)])
        why = f"the task `verify {self.name}` failed"
        return Results(outcomes=tuple(Outcome(path, "unknown", why) for path in paths), skipped=(why,))


@stage("plan checks")
def plan_checks(roots: Sequence[Root], entries: Sequence[Entry], settings: Settings) -> tuple[list[Job], list[Job]]:
    """Shares the work out by root and by service."""
    name, local = Names(roots), []
    # Patience and plumbing may be changed before a retry without costing the results so far.
    lasting = [pair for pair in vars(settings).items() if pair[0] not in _INCIDENTAL]
    with opened(roots, settings, entries) as memories:
        for memory in memories:
            root, own, index = memory.root, tuple(memory.entries.values()), memory.index and memory.index.digest
            inputs = (root.path, root.secret_pages, own, index, root.project and checkout_of(root.project), lasting)
            local.append(Job(f"{name.root(root)}/", settings, inputs, root, own))
        batches = web.questions(memories).items()
    route = (settings.offline, settings.allow_host, settings.apis)
    return local, [Job(service, settings, (batch, route), questions=batch) for service, batch in batches]


def result_name(run: object, fingerprint: str) -> str:
    """In Prefect's result storage."""
    return f"memory-hygiene-{run}-{fingerprint}"


def _cache_key(context: TaskRunContext, parameters: dict[str, Any]) -> str:
    return result_name(context.task_run.flow_run_id, parameters["job"].fingerprint)


_MAPPED: dict[str, Any] = {
    "task_run_name": "verify {job.name}",
    "cache_key_fn": _cache_key,
    "cache_expiration": RESULTS_LAST,
    "persist_result": True,
    "retries": RETRIES,
}


@task(name="verify root", **_MAPPED)
def verify_root(job: Job) -> Box[Results]:
    """Every check that needs no network."""
    _back_off(job.settings)
    assert job.root
    with opened([job.root], job.settings, job.entries) as (memory,):
        return Box(verify_local(memory))


@task(name="verify service", **_MAPPED)
def verify_service(job: Job) -> Box[Results]:
    """Every claim that one web service can answer."""
    _back_off(job.settings)
    try:
        return Box(web.ask(job.name, job.questions, job.settings))
    except ServiceDown as error:
        # Prefect's own delays are fixed when a task is defined, so they cannot follow Retry-After.
        if error.retry_after and task_run.get_run_count() <= RETRIES:
            sleep(min(error.retry_after, _LONGEST_WAIT))
        raise


def _back_off(settings: Settings) -> None:
    if (attempt := task_run.get_run_count()) > 1:
        sleep(settings.retry_delay * 2 ** (attempt - 1))
