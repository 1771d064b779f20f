"""Every change to every path in HEAD's history, from one `git log` that reads no file's content."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import GitError, git
from memory_hygiene.text import dates, secrets

BLOB = 16  # hex digits kept of a blob's id
_PULL = r"^Merge pull request #(\d+) from | \(#(\d+)\)$"
_KEPT_RAW = 5000  # commits

Raw = tuple[str, str]  # a line of `git log --raw`, and its path


class Commit(NamedTuple):
    order: int  # its time, raised where needed to be later than its parents'; commits sort by it
    sha: str
    time: int
    subject: str  # masked
    pull: str  # the number of the pull request that GitHub merged with it

    def __str__(self) -> str:
        return f'{self.sha[:7]} ({dates.of_timestamp(self.time)}, "{self.subject}")'


class Change(NamedTuple):
    commit: Commit
    status: str  # A, M or D
    blob: str  # the content after the change; for D, the last content


class Logged(NamedTuple):
    sha: str
    parents: list[str]
    time: int
    subject: str
    pull: str
    changes: list[Raw]


class History:
    def __init__(self, rows: list[Any], paths: dict[str, str], new: Sequence[Logged] = (), base: str = "") -> None:
        self._rows = rows
        self.new = new  # the newest commits as git gave them, if they were not in the cache
        self.base = base  # the commit that the cache had, if `new` is all that followed it
        self.paths = paths  # path -> its changes, packed: most are never looked at
        self._changes: dict[str, list[Change]] = {}

    def __bool__(self) -> bool:
        return bool(self._rows)

    @cached_property
    def commits(self) -> list[Commit]:
        """Oldest first."""
        return sorted(self._numbered)

    @cached_property
    def merges(self) -> list[Commit]:
        return [each for each in self.commits if each.subject.startswith("Merge")]

    @cached_property
    def just_read(self) -> dict[str, list[Raw]]:
        return {each.sha: each.changes for each in self.new}

    @cached_property
    def _numbered(self) -> list[Commit]:
        return list(map(Commit._make, self._rows))

    def changes(self, path: str) -> list[Change]:
        """Oldest first."""
        if path not in self._changes:
            commits, packed = self._numbered, self.paths.get(path, "").split()
            self._changes[path] = sorted(
                Change(commits[int(each[BLOB + 1 :])], each[0], each[1 : BLOB + 1]) for each in packed
            )
        return self._changes[path]

    def removal(self, path: str) -> Change | None:
        """The last deletion of the path."""
        return next((each for each in reversed(self.changes(path)) if each.status == "D"), None)

    def before(self, path: str, commit: Commit) -> Change | None:
        """The last change that is earlier than the commit."""
        return next((each for each in reversed(self.changes(path)) if each.commit < commit), None)


_LATEST: WeakKeyDictionary[Cache, tuple[tuple[Path, str, bool], History]] = WeakKeyDictionary()


def load(top: Path, head: str, shallow: bool, cache: Cache) -> History:
    """Asks git only for the commits that the cache lacks. Raises GitError where trees are missing."""
    known = _LATEST.get(cache)
    if known is None or known[0] != (top, head, shallow):
        known = _LATEST[cache] = (top, head, shallow), _load(top, head, shallow, cache)
    return known[1]


def _load(top: Path, head: str, shallow: bool, cache: Cache) -> History:
    known = None if shallow else cache.get("history", str(top))
    if known and known[0] == head:
        return History(*known[1:])
    rows: list[Any] = []
    paths: dict[str, str] = {}
    if known and (new := following(top, known[0], head)):
        base, rows, paths = known
    else:
        base, new = "", list(_log(top, head))
    orders = {sha: order for order, sha, *_ in rows}
    added: dict[str, list[str]] = {}
    subjects = secrets.mask("\n".join(each.subject for each in new)).split("\n")
    for (sha, parents, time, _, pull, changes), subject in zip(new, subjects, strict=True):
        orders[sha] = max([time, *(orders.get(parent, 0) + 1 for parent in parents)])
        for raw, path in changes:
            _, before, after, letters = raw.rsplit(" ", 3)
            status = "D" if not after.strip("0") else "A" if not letters.strip("A") else "M"
            if status != "M" or before != after:
                added.setdefault(path, []).append(f"{status}{(before if status == 'D' else after)[:BLOB]}{len(rows)} ")
        rows.append([orders[sha], sha, time, subject[:120], pull])
    paths |= {path: paths.get(path, "") + "".join(changes) for path, changes in added.items()}
    if not shallow:
        cache.put("history", str(top), "", [head, rows, paths])
    return History(rows, paths, new[-_KEPT_RAW:], base if len(new) <= _KEPT_RAW else "")


def following(top: Path, old: str, head: str) -> list[Logged] | None:
    """The commits since `old`; None unless `head` descends from it."""
    with suppress(GitError):
        new = list(_log(top, f"{old}..{head}"))
        return new if any(old in each.parents for each in new) else None
    return None


def _log(top: Path, revisions: str) -> Iterator[Logged]:
    """Parents come before their children. A merge shows only what differs from every parent."""
    shape = ("-c", "--raw", "--no-renames", "--no-abbrev", "-z", "--topo-order", "--no-notes")
    form = "--format=%x00%x01%H %ct %P%x01%ce%x01%s"
    output = os.fsdecode(git(top, "log", *shape, "--ignore-submodules=none", form, revisions, "--"))
    # Git reads its packs a quarter faster from the newest commit back.
    for record in output.split("\0\1")[:0:-1]:
        header, *rest = record.split("\0")
        ids, committer, subject = header.split("\1", 2)
        sha, time, *parents = ids.split(" ")
        fields = [*filter(str.strip, rest)]
        readable = subject if subject.isprintable() else "".join(filter(str.isprintable, subject))
        # Anyone can end a subject with "(#12)" and mean an issue, so only commits that GitHub made itself count.
        pull = re.search(_PULL, subject) if committer == "noreply@github.com" else None
        number = pull[1] or pull[2] if pull else ""
        yield Logged(sha, parents, int(time or 0), readable, number, [*zip(fields[::2], fields[1::2], strict=False)])
