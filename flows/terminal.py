"""What a flow and the command line that runs it tell each other. Imports no Prefect."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass

from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Report

Ask = Callable[[Report], Sequence[str]]  # returns the approved ids


@dataclass
class Terminal:
    """A person at the command line. This cannot be a flow parameter, which must be JSON."""

    progress: Callable[[str], None] = lambda _: None
    tell: Callable[[str], None] = lambda _: None
    ask: Ask | None = None
    report: Report | None = None  # what is known so far, for when the run fails


class Unfinished(HygieneError):
    """The run came to its end, but some of the job is not done. The report says as much."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


current_terminal: ContextVar[Terminal | None] = ContextVar("terminal", default=None)
