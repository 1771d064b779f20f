"""Every commit behind one commit, and every change to every path, from one `git log` that reads no file's content."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import Checkout, GitError, git
from memory_hygiene.text import dates, secrets

_PULL = r"^Merge pull request #(\d+) from | \(#(\d+)\)$"
SUBMODULE = "submodule"  # stands for its blob

# The commit's number, and the blobs before and after it. Plain tuples, since there are hundreds of thousands.
Row = tuple[int, str, str]


class Commit(NamedTuple):
    order: int  # its time, raised where needed to be later than its parents'; commits sort by it
    sha: str
    time: int
    subject: str  # masked
    pull: str  # the number of the pull request that GitHub merged with it

    def __str__(self) -> str:
        return f'{self.sha[:7]} ({dates.of_timestamp(self.time)}, "{self.subject}")'


@dataclass
class Log:
    commits: list[Commit] = field(default_factory=list)  # parents come before their children; the last is the tip
    parents: list[tuple[int, ...]] = field(default_factory=list)
    changes: dict[str, list[Row]] = field(default_factory=dict)  # a merge has only what differs from every parent


def load(checkout: Checkout, cache: Cache, branch: str = "") -> Log:
    """Empty where there is no history, or git cannot read it. Each `branch` has its own place in the cache."""
    return cache.shared(("log", checkout), lambda: _load(checkout, cache, f"{checkout.top} {branch}"))


def _load(checkout: Checkout, cache: Cache, slot: str) -> Log:
    top, head, shallow = checkout
    # A shallow clone can be deepened under the same head.
    log: Log | None = None if shallow else cache.get("log", slot)
    if log and log.commits[-1].sha == head:
        return log
    known = len(log.commits) if log else 0
    if not (log and _extend(log, top, f"{log.commits[-1].sha}..{head}")):
        log, known = Log(), 0
        if not (head and _extend(log, top, head)):
            return log
    if not shallow and len(log.commits) > known * 1.01:  # a few commits are quicker to read again than all to store
        cache.put("log", slot, "", log)
    return log


def _extend(log: Log, top: Path, revisions: str) -> bool:
    """False, and the log is left as it was, unless these commits follow its tip."""
    shape = ("-c", "--raw", "--no-renames", "--no-abbrev", "-z", "--topo-order", "--no-notes")
    form, output = "--format=%x00%x01%H %ct %P%x01%ce%x01%s", ""
    with suppress(GitError):
        output = os.fsdecode(git(top, "log", *shape, "--ignore-submodules=none", form, revisions, "--"))
    # Git reads its packs a quarter faster from the newest commit back.
    records = [record.split("\0") for record in output.split("\0\1")[:0:-1]]
    headers = [record[0].split("\1", 2) for record in records]
    if not records or (log.commits and not any(log.commits[-1].sha in ids for ids, _, _ in headers)):
        return False
    readable = (text if text.isprintable() else "".join(filter(str.isprintable, text)) for _, _, text in headers)
    subjects = secrets.mask("\n".join(readable)).split("\n")
    numbers = {commit.sha: number for number, commit in enumerate(log.commits)}
    for (ids, committer, written), subject, (_, *rest) in zip(headers, subjects, records, strict=True):
        sha, time, *named = ids.split(" ")
        number = numbers[sha] = len(log.commits)
        parents = tuple(numbers[each] for each in named if each in numbers)
        order = max([int(time or 0), *(log.commits[each].order + 1 for each in parents)])
        # Anyone can end a subject with "(#12)" and mean an issue, so only commits that GitHub made itself count.
        pull = re.search(_PULL, written) if committer == "noreply@github.com" else None
        log.commits.append(Commit(order, sha, int(time or 0), subject[:120], pull[1] or pull[2] if pull else ""))
        log.parents.append(parents)
        fields = [*filter(str.strip, rest)]
        for raw, path in zip(fields[::2], fields[1::2], strict=False):
            _, before, after, _ = raw.rsplit(" ", 3)
            if before != after:
                blobs = (SUBMODULE, SUBMODULE) if "160000 " in raw[:16] else (before, after)
                row = number, blobs[0] if before.strip("0") else "", blobs[1] if after.strip("0") else ""
                log.changes.setdefault(path, []).append(row)
    return True
