"""A reader's answers: receipts, objections and the rest. One file for each topic, so that a page loads only its own.

No file is tied to a project's or a page's path, so that answers outlast a move or a new clone.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from memory_hygiene.state import records

Verdict = Literal["holds", "false", "no-claim", "unknown"]
VERDICTS: tuple[Verdict, ...] = ("holds", "false", "no-claim", "unknown")
FOLDER = "answers"
SHARED_FILE = "memory-hygiene-answers.jsonl"  # in a project; see `judge.shared`
_LASTS = timedelta(days=183)
_UNKNOWN_LASTS = timedelta(days=30)  # so that a schedule does not pay for the same shrug each night


@dataclass(frozen=True)
class Around:
    """The definition that holds a quotation."""

    name: str  # empty for code outside any
    digest: str
    callers: tuple[str, ...] | None = None  # None for what is not called


@dataclass(frozen=True)
class Quote:
    path: str  # from the repository's top
    text: str  # masked
    line: int
    blob: str
    around: tuple[Around, ...]


@dataclass(frozen=True)
class Search:
    """For text in the code below a path; with no text, for the path itself, which may be a glob."""

    path: str
    text: str = ""
    found: int = 0


@dataclass(frozen=True)
class Answer:
    key: str  # stands for the statement's words
    verdict: Verdict
    day: date
    question: str = ""
    project: tuple[str, ...] = ()  # digests of its path and of its first commit; either will do
    quotes: tuple[Quote, ...] = ()
    searches: tuple[Search, ...] = ()
    reason: str = ""
    wrong: str = ""  # the statement's false words
    rewrite: str = ""
    remove: bool = False
    # Of a question about two statements: this page's, and the other with its page.
    own: str = ""
    other: str = ""
    other_page: Path | None = None

    def is_expired(self, today: date) -> bool:
        return today - self.day > (_UNKNOWN_LASTS if self.verdict == "unknown" else _LASTS)


@dataclass(frozen=True)
class Topic:
    answers: tuple[Answer, ...] = ()  # newest first. A key has several where branches or projects differ


def file_of(state_dir: Path, topic: str) -> Path:
    return state_dir / FOLDER / f"{topic}.json"


def load(state_dir: Path, topic: str) -> tuple[Answer, ...]:
    return (records.load(Topic, file_of(state_dir, topic)) or Topic()).answers


def save(state_dir: Path, topic: str, answers: tuple[Answer, ...]) -> None:
    """Call with the state lock held."""
    records.save(file_of(state_dir, topic), Topic(answers))
