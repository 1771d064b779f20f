"""Keeps a run's log to what a person needs. Each task's state is on the run's graph already."""

import logging

from memory_hygiene.core.errors import HygieneError

_ROUTINE = ("Finished in state ", "Beginning flow run ", "Suspending flow run")


def keep_plain() -> None:
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_is_worth_showing)


def _is_worth_showing(record: logging.LogRecord) -> bool:
    """A failure that we foresaw is told once, by the flow, in its own words. Any other keeps its traceback."""
    if not str(getattr(record, "flow_name", "")).startswith("memory-hygiene"):
        return True
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, HygieneError):
        record.msg, record.args, record.exc_info = str(error), (), None
        return record.name == "prefect.flow_runs"
    if str(record.msg).startswith("Task run failed with") and isinstance(record.args, tuple) and len(record.args) > 3:
        _, error, attempt, attempts, *_ = record.args  # type: ignore[assignment]
        if isinstance(error, HygieneError):
            record.msg, record.args = "%s. Trying again (%s of %s).", (error, attempt, attempts)
    return not str(record.msg).startswith(_ROUTINE)
