"""Frozen values that flow one way: roots, entries, claims, findings, proposals.

None holds an unmasked secret, so each may be cached, saved in a plan or handed to Prefect.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

RootState = Literal["EXISTS", "ABSENT", "UNREADABLE"]
Freshness = Literal["FRESH", "STALE", "AGE-UNKNOWN"]
Verdict = Literal["VERIFIED", "DRIFTED", "UNVERIFIABLE", "NOT-CHECKED"]
Severity = Literal["error", "warning", "note"]
Action = Literal["archive", "update", "confirm", "index", "merge", "investigate"]
# What an update does to words whose subject has no successor: it moves them to the archive, or marks them as past.
Way = Literal["", "strike", "mark"]

AS_HISTORY = "may be meant as history"  # in the evidence of a warning that only the page's tense keeps from an error
UNFIT = "It cannot be applied: "  # how a pending proposal's evidence opens once its page has changed
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
# Pages of these types hold what a person said: they are flagged, never stamped, rewritten or archived.
PROTECTED_TYPES = frozenset({"feedback", "user"})


@dataclass(frozen=True)
class Root:
    """A memory folder or a single file, as it was when it was listed."""

    path: Path
    state: RootState
    layout: str
    project: Path | None = None
    entries: int | None = None
    pages: tuple[Path, ...] = ()
    index: Path | None = None
    problem: str = ""  # why it is UNREADABLE; or, where it EXISTS, why git refuses its project
    unlisted: tuple[tuple[Path, str], ...] = ()  # folders that could not be listed, each with the cause
    single_file: bool = False
    secret_pages: tuple[Path, ...] = ()  # files of this job's roots that hold a secret, which is masked here too
    elsewhere: bool = False  # another project's, found without being named: nothing changes there unasked
    passed_over: tuple[tuple[Path, str], ...] = ()  # found in or beside it and not checked, each with what it is
    listed_at: float = field(default=0.0, compare=False)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.single_file else self.path

    @property
    def bounds(self) -> list[Path]:
        """The folders that a page's symlink may lead into."""
        return [self.folder, *([self.project] if self.project else [])]

    def holds(self, path: Path) -> bool:
        return path == self.index or path.is_relative_to(self.path)


@dataclass(frozen=True)
class Counts:
    """A page's statements. Those that claim nothing about now, such as a heading that names a topic, are left out."""

    proven: int = 0
    false: int = 0
    open: int = 0
    answered: int = 0  # settled by a reader's answer: proven, or found to claim nothing
    unasked: int = field(default=0, compare=False)  # of the open ones, those that no reader has answered


@dataclass(frozen=True)
class Entry:
    """One page's row in the roster."""

    path: Path
    root: Path
    type: str
    digest: str
    dated: date | None  # the day that the age counts from
    age_days: int | None
    age_source: str | None
    threshold: int | None  # None: this kind of page does not age
    freshness: Freshness
    verdict: Verdict | None = None  # None until verified
    reason: str = ""  # the evidence for the verdict, or why there is none
    statements: Counts = Counts()
    # Where the age counts from something else than the file's last edit, the row as that edit would have made it.
    by_edit: Entry | None = field(default=None, repr=False)

    @property
    def as_written(self) -> Entry:
        """For whatever asks when the words were written, and not when they were last known to be true."""
        return self.by_edit or self


@dataclass(frozen=True)
class Fact:
    """Something a page states that a source of truth can confirm or refute."""

    kind: str
    subject: str  # as written, without backticks
    start: int  # where the subject lies in Page.text
    end: int
    line: int
    target: str = ""  # the normal form that a check looks up
    stated: str = ""  # what the page says about it: a version, a status, a date, a line range
    stated_at: tuple[int, int] | None = None  # where the page says that, if one word could replace it
    doubt: str = ""  # why the page may mean something else; the fact then earns a warning at most, and no repair
    form: str = ""  # how it stands, where that is less plain than backticks of its own: "plain", "inner", "fence", ...


@dataclass(frozen=True)
class Splice:
    """Replaces `Page.text[start:end]`, provided that the file still has this digest.

    With an `anchor`, the edit is bound to those whole lines alone (their `nth` occurrence) and the offsets
    count from their start. The proposer anchors every index edit.
    """

    path: Path
    digest: str
    start: int
    end: int
    text: str
    keep: bool = False  # copy the replaced text to the archive
    anchor: str = ""
    nth: int = 0


@dataclass(frozen=True)
class Append:
    """Adds whole lines to the end of a file, creating it if need be."""

    path: Path
    text: str


@dataclass(frozen=True)
class Archive:
    """Moves a page to the archive. The proposer adds the edit that drops its index line."""

    path: Path
    digest: str


Edit = Splice | Append | Archive


@dataclass(frozen=True)
class Repair:
    """What a check suggests doing about its finding. It becomes a proposal."""

    action: Action
    edits: tuple[Edit, ...] = ()
    reason: str = ""  # defaults to the finding's message
    way: Way = ""
    instead: tuple[Edit, ...] = ()  # the other way, where there is one


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    path: Path
    line: int | None
    subject: str
    message: str
    evidence: str = ""  # proof that a person can check in one command or click
    fix: str = ""  # what to do, in words
    commit: str = ""  # the commit that caused it; findings that share one are reviewed together
    repair: Repair | None = None
    offsets: tuple[int, ...] = ()  # of the words that it is about, where the line and the subject do not show them all
    pending: bool = False  # it is an error once the change behind it is committed, or merged
    cause: str = ""  # the commit, with its date and subject
    words: str = ""  # the page's own, around the subject
    hunk: str = ""  # the code's own: a line that names the file, then lines that open with "-", "+" or a space
    proposal: str = field(default="", compare=False)  # in a report, the id of the proposal made from its repair
    source: Path | None = None  # the file or folder of the project that the evidence points at
    source_line: int = 0


class Proof(NamedTuple):
    """Words of a page that a check proved, as offsets into `Page.text`."""

    kind: Literal["place", "definition", "value", "version", "status", "release"]
    start: int
    end: int


class Reading(NamedTuple):
    """A reader's answer that stands, for the statement at these offsets. One that is `open` settles nothing."""

    status: Literal["holds", "no-claim", "open"]
    start: int
    end: int


class Marks(NamedTuple):
    """What the checks and readers made of a page's words. Each list is sorted; the numbers are offsets."""

    proofs: list[Proof]
    refuted: list[int]
    doubted: list[int]
    readings: list[Reading]


@dataclass(frozen=True)
class Outcome:
    """What a check learned about a page, short of a finding. Verdicts are drawn from these.

    holds      claims were checked and are true; those that prove their own words are listed in `proofs`
    unknown    a claim could not be checked
    all-gone   the page cites code, and none of it is left
    """

    path: Path
    status: Literal["holds", "unknown", "all-gone"]
    detail: str
    proofs: tuple[Proof, ...] = ()
    readings: tuple[Reading, ...] = ()
    offset: int = -1  # of an unknown claim about the project, which a reader can settle


@dataclass(frozen=True)
class Results:
    """What one or more checks return."""

    findings: tuple[Finding, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    skipped: tuple[str, ...] = ()  # checks that did not run or were narrowed, and why; always shown
    remarks: tuple[str, ...] = ()  # one-line measurements for the report
    reads: tuple[tuple[Path, int], ...] = ()  # how often the agent read each page, where that is known

    @staticmethod
    def join(parts: Iterable[Results]) -> Results:
        parts = tuple(parts)
        return Results(
            tuple(finding for part in parts for finding in part.findings),
            tuple(outcome for part in parts for outcome in part.outcomes),
            tuple(dict.fromkeys(line for part in parts for line in part.skipped)),
            tuple(dict.fromkeys(line for part in parts for line in part.remarks)),
            tuple(pair for part in parts for pair in part.reads),
        )


@dataclass(frozen=True)
class Proposal:
    id: str
    action: Action
    path: Path
    root: Path
    reason: str
    evidence: str = ""
    diff: str = ""
    edits: tuple[Edit, ...] = ()
    digest: str = ""  # of the page that was shown
    rule: str = ""
    severity: Severity = "warning"
    commit: str = ""
    author: Literal["checks", "agent"] = "checks"  # an agent's proposal outlives the run's plan
    line: int | None = None
    cause: str = ""
    hunk: str = ""
    way: Way = ""
    instead: tuple[Edit, ...] = ()
    finding: str = ""  # the key under which its finding is dismissed


@dataclass(frozen=True)
class Run:
    """How a `run` or an `apply` ended."""

    state: Literal["completed", "pending", "skipped", "failed"]
    log: Path | None = None
    snapshot: Path | None = None
    counts: dict[str, int] = field(default_factory=dict)
    stamped: tuple[Path, ...] = ()
    applied: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()  # each names the proposal and the cause
    message: str = ""


@dataclass(frozen=True)
class Report:
    as_of: date
    roots: tuple[Root, ...] = ()
    entries: tuple[Entry, ...] = ()
    findings: tuple[Finding, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    skipped: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    new: tuple[int, ...] = ()  # positions in `findings` of those that the last run did not have
    run: Run | None = None
    since: str = ""  # the reference of `--since`: only what the changes after it cause is shown
