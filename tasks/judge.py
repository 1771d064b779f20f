"""The task that has a model answer the questions. Answers are kept as they come, so a retry asks only the rest."""

from collections.abc import Sequence
from time import sleep

from prefect.runtime import task_run

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Entry, Results, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge.session import Session
from memory_hygiene.layouts.memory import opened
from memory_hygiene.pipeline.asking import judged
from memory_hygiene.tasks.stage import stage
from memory_hygiene.tasks.verify import RETRIES


@stage("judge", retries=RETRIES)
def ask_judge(
    session: Session, roots: Sequence[Root], entries: Sequence[Entry], results: Results, settings: Settings
) -> Results:
    """The last attempt reports what is left out rather than fail, so that the mechanical results stand."""
    with opened(roots, settings, entries) as memories:
        account = judged(session, memories, results)
    if session.may_retry and (attempt := task_run.get_run_count()) <= RETRIES:
        sleep(settings.retry_delay * 2**attempt)
        raise HygieneError("; ".join(account.skipped))
    return Results.join([results, account])
