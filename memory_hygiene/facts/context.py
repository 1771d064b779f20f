"""One page against its project: what a check is given, and what it answers."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from memory_hygiene.core.model import Finding, Proof, Repair, Severity, Splice
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.repo.history import Commit
from memory_hygiene.statements.mentions import Mention, Mentions
from memory_hygiene.text import dates, secrets

if TYPE_CHECKING:
    from memory_hygiene.facts.project import Project
    from memory_hygiene.statements.tense.reader import Reader

REWRITE = "Read the commit, then rewrite the line."


class Answer(NamedTuple):
    """What a check found out about one subject. Only with a finding does it say that the subject is current."""

    status: Literal["holds", "unknown", "gone", "moved"]
    detail: str = ""  # for `holds`, what is so of the subject: "exists"; for `unchecked`, the whole reason
    finding: Finding | None = None
    proofs: tuple[Proof, ...] = ()  # for `holds`; empty where the subject merely exists


@dataclass
class Watch:
    """What a page's results rest on. While none of it changes, the page is not examined again."""

    files: list[str] = field(default_factory=list)  # the last part of each path
    found: list[str] = field(default_factory=list)  # names that are in the code
    lacked: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)  # that the clone lacks
    topics: list[str] = field(default_factory=list)  # "routes", "manifests", "refs"
    everything: bool = False  # something is gone, and the verdict on that rests on too much to list


class Case:
    def __init__(self, memory: Memory, mentions: Mentions, project: Project) -> None:
        self.memory, self.mentions, self.page, self.project = memory, mentions, mentions.page, project
        self.entry = memory.entries.get(self.page.path)
        self.due = memory.is_due(self.page)
        self.probes: dict[str, bool] = {}
        self.skipped: list[str] = []
        self.watch = Watch()

    @property
    def dated(self) -> date | None:
        return self.entry.dated if self.entry else None

    @cached_property
    def written_at(self) -> float:
        """When the page was last written, at the latest. A stamp or a confirmation does not rewrite it."""
        modified = self.page.get("modified")
        day = (
            self.dated if self.entry and self.entry.age_source in ("commit", "stamp") else dates.parse_or_none(modified)
        )
        with suppress(ValueError, OverflowError, OSError):
            if ":" in modified:
                # Git counts whole seconds, and a commit in the same one may well be the later.
                return int(datetime.fromisoformat(modified).timestamp()) - 0.5
        on_disk = self.page.mtime or time.time()
        return min(dates.end_of(day), on_disk) if day else on_disk

    @cached_property
    def true_until(self) -> float:
        """The moment up to which the page's date vouches for it: the end of that day, unless it gives a time."""
        exact = self.entry and self.entry.age_source == "modified" and ":" in self.page.get("modified")
        return self.written_at if exact or not self.dated else dates.end_of(self.dated)

    @property
    def reader(self) -> Reader:
        return self.mentions.reader

    def on_disk(self, path: str) -> bool:
        """Looks past git, at a path from the repository's top or an absolute one inside the memory."""
        file = os.path.join(self.project.top, path)
        self.probes[file] = os.path.lexists(file)
        return self.probes[file]

    def in_code(self, name: str) -> bool:
        found = name in self.project.names().in_code
        (self.watch.found if found else self.watch.lacked).append(name)
        return found

    def proof(self, what: str, commit: Commit, path: str) -> str:
        """As in "deleted in abc1234 (DATE, SUBJECT); check: git show ...", to be run anywhere in the project."""
        return f"{_masked(what)} in {commit}; check: git show {commit.sha[:10]} -- {self.pathspec(path)}"

    def pathspec(self, path: str) -> str:
        return shlex.quote(_masked(f":/{path}" if self.project.prefix else path))

    def uncommitted(self, rule: str, claim: Mention, message: str) -> Answer:
        """HEAD has what the page says and the work tree does not. It may yet come back, so this is no error."""
        evidence, fix = "the change is uncommitted; check: git diff HEAD", "If the change stays, rewrite the line."
        return Answer("unknown", message, self.finding(rule, "warning", claim, message, evidence, fix))

    def left_work_tree(self, rule: str, claim: Mention) -> Answer | None:
        """A dated report is questioned only once a commit has made the removal final."""
        return None if claim.past else self.uncommitted(rule, claim, f"`{claim.subject}` is gone from the work tree")

    def finding(
        self,
        rule: str,
        severity: Severity,
        claim: Mention,
        message: str,
        evidence: str,
        fix: str = REWRITE,
        commit: Commit | None = None,
        edits: Iterable[Splice] = (),
    ) -> Finding:
        if severity == "error" and self.project.limit:
            severity = "warning"
        repair = Repair("update", splices) if (splices := tuple(edits)) else None
        sha = commit.sha if commit else ""
        return Finding(rule, severity, self.page.path, claim.line, claim.subject, message, evidence, fix, sha, repair)


@lru_cache(maxsize=10_000)
def _masked(text: str) -> str:
    """A file's name is the repository's text, not the page's. Only a long run of characters can be a secret."""
    return secrets.mask(text) if re.search(r"[\w-]{16}", text) and re.search(r"\d", text) else text
