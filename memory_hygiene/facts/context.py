"""One page against one revision: what a check is given, and what it answers."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, cast

from memory_hygiene.core.model import Edit, Fact, Proof
from memory_hygiene.facts.record import PageRecord
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.repo.contents import Contents, File
from memory_hygiene.repo.history import Change
from memory_hygiene.repo.log import Commit
from memory_hygiene.repo.repository import Repository
from memory_hygiene.repo.revision import Revision
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.state import first_seen
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import dates, filenames, secrets

SUBJECT = "\0"  # no page or path can hold it
REWRITE = "Read the commit, then rewrite the line."
_DAY = 86_400
# How far before a page was begun a removal is looked for. Outside git, a line may be far older than its first date.
BEFORE_FIRST_COMMIT, _BEFORE_FIRST_DATE = 30 * _DAY, 365 * _DAY
_MOST_PLACED = 20  # facts whose package is looked for
_MOST_SOURCES = 500  # pages that a line may have come from

T = TypeVar("T")


class Result(NamedTuple):
    """What a check found. `severity` decides what the user is told of it.

    false     it was so and a `commit`, or uncommitted work, ended that; or else the subject is found and differs
    unknown   with a `rule`, it is worth a warning all the same
    """

    status: Literal["holds", "false", "unknown"]
    observed: str  # with SUBJECT where the page's words for it belong
    rule: str = ""
    evidence: str = ""
    fix: str = REWRITE
    commit: Commit | None = None
    uncommitted: bool = False
    contradicted: bool = False  # with no later commit to blame, it counts only where the page plainly offers it as so
    of_absence: bool = False  # the page says that the subject is not there, which is no cue of the past here
    doubt: str = ""  # why it may not be false after all; it is added to the evidence
    minor: bool = False  # worth only a note
    facts: Sequence[Fact] = ()  # those that it is about, if not all that were checked
    repair: Callable[[Fact], Edit | None] | None = None
    proofs: tuple[Proof, ...] = ()  # the words that it proves. That a subject merely exists proves none
    is_gone: bool = False  # its subject is not there at all, though its rule also tells of mere changes
    moved_to: str = ""  # for a note, where the page's words cannot simply be replaced
    now: str = ""  # likewise, the value or the quoted code of today
    follow: Callable[["Result"], "Result"] | None = None  # finds the successor; too slow unless there is a finding
    also: tuple["Result", ...] = ()  # further false words that the same finding covers


def uncommitted(rule: str, observed: str) -> Result:
    """HEAD has what the page says, and the work tree does not."""
    evidence, fix = "the change is uncommitted; check: git diff HEAD", "If the change stays, rewrite the line."
    return Result("false", observed, rule, evidence, fix, uncommitted=True)


def contradicted(rule: str, observed: str, evidence: str) -> Result:
    """The second kind of proof: the subject is found, without doubt, and differs."""
    return Result("false", observed, rule, evidence, "Rewrite the line.", contradicted=True)


class CheckContext:
    """`branch` is the ref to check at; empty for the work tree."""

    def __init__(self, statements: Statements, record: PageRecord, around: Surroundings, branch: str = "") -> None:
        self.statements, self.page, self.record, self.around = statements, statements.page, record, around
        self.branch = branch
        self.skipped: list[str] = []  # what a check could not look at, for the report
        self.sources: dict[str, tuple[str, int]] = {}  # the file and line that each piece of evidence points at
        self._written_in: dict[int, str] = {}
        self._files: dict[str, File] = {}
        self._done: dict[Hashable, object] = {}

    @cached_property
    def repo(self) -> Repository:
        assert self.around.repo
        return self.around.repo

    @cached_property
    def revision(self) -> Revision:
        return self.repo.at(self.branch)

    @cached_property
    def contents(self) -> Contents:
        return self.revision.contents

    def file(self, path: str) -> File:
        """As the revision has it."""
        if path not in self._files:
            self._files[path] = File(path, self.revision.blob(path) if self.revision.paths.is_file(path) else "")
        return self._files[path]

    def place(self, path: str, line: int = 0) -> str:
        """As in "see src/a.py:12"."""
        evidence = f"see {_masked(path.removeprefix(self.prefix))}" + f":{line}" * bool(line)
        self.sources[evidence] = path, line
        return evidence

    @cached_property
    def prefix(self) -> str:
        """Where the project lies in its repository, with a final slash; empty at the top."""
        return f"{self.repo.prefix}/".lstrip("/")

    @cached_property
    def home(self) -> str:
        """The folder that a nested instruction file is read from, spelled as `prefix` is; else the project."""
        return _home_of(self.page.path, self.repo) or self.prefix

    def package(self, facts: Sequence[Fact]) -> str:
        """The package that the facts name, else the project; spelled as `prefix` is."""
        if self.prefix or not self._named_packages:
            return self.prefix
        found = {self._package_of(fact) for fact in facts[:_MOST_PLACED]}
        return found.pop() if len(found) == 1 else ""

    def _package_of(self, fact: Fact) -> str:
        statement = self.statements.at(fact.start)
        for text in (statement.text, *self.statements.context(statement), self.page.get("description")):
            if named := [folder for folder, pattern in self._named_packages.items() if pattern.search(text)]:
                return f"{named[0]}/" if len(named) == 1 else ""
        return ""

    @cached_property
    def _named_packages(self) -> dict[str, re.Pattern[str]]:
        """Those that the page names by themselves. A folder such as `api` needs a slash or backticks to be no word."""
        named = {}
        for folder in (each for each in self.revision.manifests.packages() if each in self.page.text):
            name = re.escape(folder)
            spelled = f"{name}/?" if "/" in folder else f"(?:{name}/|(?<=`){name}(?=`))"
            if (pattern := re.compile(rf"(?<![\w/.-]){spelled}(?![\w/*\[({{<-]|\.\w)")).search(self.page.text):
                named[folder] = pattern
        return named

    def in_unnamed_sibling(self, path: str, package: str) -> bool:
        """Whether the path lies in another package, which the page does not name."""
        home = max((each for each in self.revision.manifests.packages() if path.startswith(f"{each}/")), default="")
        return not (path.startswith(package) or package.startswith(f"{home}/") or home in self.page.text)

    def spellings(self, target: str) -> tuple[str, ...]:
        return self.once(_spellings, target)

    def is_ignored_now(self, path: str) -> bool:
        """Whether git now ignores what left it, so it may live on. A rule that covers tracked code says nothing."""
        paths, disk = self.revision.paths, self.repo.disk
        if not disk.is_ignored(path):
            return False
        folder = path.rstrip("/")
        while folder and not paths.is_folder(folder):
            folder = folder.rpartition("/")[0]
        return not (folder and any(map(filenames.is_source, paths.below(folder))) and disk.is_ignored(f"{folder}/"))

    def proof(self, what: str, commit: Commit, path: str, moved_to: str = "") -> str:
        """As in "deleted in abc1234 (DATE, SUBJECT); check: git show ...", to be run anywhere in the project."""
        # Git shows a move only if it is given both ends.
        options, paths = ("--stat --summary -M ", (path, moved_to)) if moved_to else ("", (path,))
        command = f"git show {options}{commit.sha[:10]} -- {' '.join(map(self.pathspec, paths))}"
        evidence = f"{_masked(what)} in {commit}; check: {command}"
        self.sources[evidence] = path, 0
        return evidence

    def pathspec(self, path: str) -> str:
        return shlex.quote(_masked(f":/{path}" if self.prefix else path))

    @cached_property
    def name(self) -> str:
        """The page's path in the repository; empty for one that lies outside."""
        return self.repo.relative(self.page.path) or ""

    @cached_property
    def versions(self) -> list[Change]:
        """The page's own, oldest first."""
        return [each for each in self.revision.history.versions(self.name) if each.blob]

    @cached_property
    def true_until(self) -> float:
        """The moment up to which the page's date vouches for it: the end of that day, unless it gives a time."""
        dated, is_exact = self.record.dated, self.record.age_source == "modified" and ":" in self.page.get("modified")
        return dates.end_of(dated) if dated and not is_exact else self.record.written_at

    @cached_property
    def dated_in(self) -> str:
        """The commit that the page's date stands for: its own last one, unless it was vouched for on a later day."""
        last = self.versions[-1].commit if self.versions and self.record.age_source != "confirmation" else None
        return (
            last.sha if last and last.time > self.true_until - _DAY else self.revision.history.tip_at(self.true_until)
        )

    def written_at(self, fact: Fact) -> float:
        """When the fact's line was written, at the latest."""
        return min(self.record.written_at, first_seen.of(self.page.lines[fact.line - 1], self.record.first_seen))

    def written_in(self, fact: Fact) -> str:
        """The commit that the writer of the fact's line had before them. Empty where the history does not reach it."""
        if fact.line not in self._written_in:
            self._written_in[fact.line] = self._origin(fact)
        return self._written_in[fact.line]

    def _origin(self, fact: Fact) -> str:
        line, history = self.page.lines[fact.line - 1].strip(), self.revision.history
        origin, versions = None, self.versions
        while versions and self.says(versions[-1], line):
            while versions and self.says(versions[-1], line):
                origin, versions = versions[-1].commit, versions[:-1]
            assert origin
            versions = self.earlier_home(line, origin, origin)
        if origin is None:
            return history.tip_at(self.written_at(fact))
        return "" if history.is_cut_off(origin.sha) else origin.sha

    def name_removal(self, name: str, fact: Fact, folder: str = "") -> tuple[Commit, str] | None:
        """The last commit, since about when the page was begun, that took a line that defined the name."""
        return self.revision.history.name_removal(name, self.searched_since(fact), folder)

    def searched_since(self, fact: Fact) -> float:
        if not self.versions:
            return self.written_at(fact) - _BEFORE_FIRST_DATE
        # Pages are renamed and merged, so a line may be as old as the memory.
        return min(self.revision.history.first_page_time(), self.versions[0].commit.time) - BEFORE_FIRST_COMMIT

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """For what several facts of the page share. `work` gets this context first."""
        if (key := (work, arguments)) not in self._done:
            self._done[key] = work(self, *arguments)
        return cast(T, self._done[key])

    def earlier_home(self, line: str, arrival: Commit, before: Commit) -> list[Change]:
        """Pages are renamed, split and merged: the earlier versions of one that the same commit took the line from."""
        history = self.revision.history
        for other in history.pages_changed_in(arrival.sha)[:_MOST_SOURCES]:
            earlier = [each for each in history.versions(other) if each.commit < before]
            if earlier and self.says(earlier[-1], line):
                return earlier
        return []

    def says(self, version: Change, text: str) -> bool:
        return bool(version.blob) and text.encode(errors="replace") in (self.repo.objects.read(version.blob) or b"")


def serves(path: str, package: str) -> bool:
    """False in a sibling package. A file in a folder above the package serves it too."""
    return path.startswith(package) or package.startswith(path[: path.rfind("/") + 1])


def _spellings(context: CheckContext, target: str) -> tuple[str, ...]:
    return spellings_of(target, context.page.path, context.repo)


def spellings_of(target: str, page: Path, repo: Repository) -> tuple[str, ...]:
    """The paths from the repository's top that the target means if it is no mere suffix. None leads outside."""
    if target.startswith("~"):
        target = os.path.expanduser(target) if target.startswith("~/") else "/"
    if target.startswith("/") and (inside := repo.relative(Path(target))) is not None:
        return (inside,) if ".." not in target else ()
    if target.startswith("../"):
        beside = repo.relative(Path(os.path.normpath(page.parent / target)))
        return (beside,) if beside else ()
    name = posixpath.normpath(target.lstrip("/"))
    if name.startswith("..") or name == ".":
        return ()
    return tuple(
        dict.fromkeys((*(base + name for base in (_home_of(page, repo), f"{repo.prefix}/") if base[1:]), name))
    )


def _home_of(page: Path, repo: Repository) -> str:
    folder = repo.relative(page.parent) if is_instructions(page) and page.parent.name != ".claude" else ""
    return f"{folder}/" if folder else ""


@lru_cache(maxsize=10_000)
def _masked(text: str) -> str:
    """A file's name is the repository's text, not the page's. Only a long run of characters can be a secret."""
    return secrets.mask(text) if re.search(r"[\w-]{16}", text) and re.search(r"\d", text) else text
