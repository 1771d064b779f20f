"""What happened to the paths and names of a revision. "Since" goes by ancestry, and not by dates."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo.git import Checkout
from memory_hygiene.repo.log import Commit, Log
from memory_hygiene.repo.paths import Paths
from memory_hygiene.repo.removed_names import RemovedNames

ALWAYS, AT_MOST = 300, 5000  # commits that are searched for a removed name
_STEPS_BACK = (2, 3, 5, 9, 17)  # versions of a file


class Change(NamedTuple):
    commit: Commit
    blob: str  # the content after it; empty for a deletion


class Later(NamedTuple):
    """The changes to a file that a writer could not have seen."""

    commits: int
    last: Commit
    seen: Change | None  # the last version before them; None where this clone does not reach it


class History(Source):
    def __init__(self, log: Log, checkout: Checkout, cache: Cache, is_memory: Callable[[str], bool]) -> None:
        self._log, self._shallow, self._is_memory = log, checkout.shallow, is_memory
        self._names = RemovedNames(Path(checkout.top), log, cache)
        self._reached: dict[int, tuple[int, set[int]]] = {}

    @cached_property
    def paths(self) -> Paths:
        """All that ever existed."""
        return Paths(self._log.changes)

    def versions(self, path: str) -> list[Change]:
        """Oldest first."""
        return sorted(Change(self._log.commits[number], blob) for number, _, blob in self._log.changes.get(path, ()))

    def removal(self, path: str) -> Commit | None:
        """The commit that last deleted a file, or that took a folder's last file."""
        rows = (row for each in (path, *self.paths.below(path)) for row in self._log.changes.get(each, ()))
        return max((self._log.commits[number] for number, _, blob in rows if not blob), default=None)

    def first_added(self, path: str, base: str = "") -> Commit | None:
        """The commit that brought a file or folder; None if `base` has it already."""
        rows = (row for each in (path, *self.paths.below(path)) for row in self._log.changes.get(each, ()))
        first = min((self._log.commits[number] for number, _, _ in rows), default=None)
        return None if first is None or (base and self.has(first.sha, base)) else first

    def later(self, path: str, base: str, until: float = math.inf) -> Later | None:
        """The changes that the commit `base` does not have, or that were made after a time."""
        commits, rows = self._log.commits, self._log.changes.get(path, [])
        has = self._ancestry(base)
        seen = [row for row in rows if has(row[0]) and commits[row[0]].time <= until]
        # The commit that first adds a file changes nothing: pages are often written before their work is committed.
        if rows and not seen and not self._is_cut_off(rows[0][0]):
            seen = rows[:1]
        if not (unseen := set(rows).difference(seen)):
            return None
        then = max((Change(commits[number], blob) for number, _, blob in seen), default=None)
        return Later(len(unseen), max(commits[number] for number, _, _ in unseen), then)

    def near(self, path: str, base: str, earlier: bool = False) -> tuple[str, ...]:
        """The file's blob in `base`; then its next, as pages are written before their work is committed.

        With `earlier`, a few from before follow.
        """
        commits, has = self._log.commits, self._ancestry(base)
        rows = sorted(self._log.changes.get(path, ()), key=lambda row: commits[row[0]])
        seen = [blob for number, _, blob in rows if has(number)]
        following = [blob for number, _, blob in rows if not has(number)][:1]
        before = [seen[-back] for back in _STEPS_BACK if earlier and back <= len(seen)]
        return tuple(filter(None, dict.fromkeys((*seen[-1:], *following, *before))))

    def files_in(self, folder: str, base: str) -> list[str]:
        """All below a folder, or the top, in the commit `base`."""
        commits, has = self._log.commits, self._ancestry(base)
        paths = self.paths.below(folder) if folder else self.paths.all()
        rows = ((path, [row for row in self._log.changes[path] if has(row[0])]) for path in paths)
        return [path for path, own in rows if own and max(own, key=lambda row: commits[row[0]])[2]]

    def has(self, sha: str, base: str = "") -> bool:
        """Whether a commit is in the history of `base`, or else of this revision."""
        return sha in self._numbers and (not base or self._ancestry(base)(self._numbers[sha]))

    def is_cut_off(self, sha: str) -> bool:
        """The oldest commits of a shallow clone only seem to add everything."""
        return self._is_cut_off(self._numbers[sha])

    def tip_at(self, time: float) -> str:
        """Where the branch stood then. A merge counts from when it was made. Empty before the first commit."""
        position = bisect_right(self._earliest_from, time) - 1
        return self._log.commits[self._mainline[position]].sha if position >= 0 else ""

    def merge_of(self, branch: str) -> Commit | None:
        named = (each for each in self._log.commits if each.subject.startswith("Merge") and branch in each.subject)
        return max(named, default=None)

    def name_removal(self, name: str, since: float, folder: str = "") -> tuple[Commit, str] | None:
        """The last commit that took a definition of the name out of a file below the folder, and that file."""
        found = self._names.removals(name, self._window(since)[-AT_MOST:])
        return max((each for each in found if each[1].startswith(folder)), default=None)

    def name_gap(self, since: float) -> str:
        """Why `name_removal` may miss something, or an empty string."""
        if len(window := self._window(since)) > AT_MOST:
            return f"has more commits than the {AT_MOST:,} that were searched for removed symbols"
        lacking = self._names.is_incomplete(window)
        return "lacks some old files, as a partial clone does: removed symbols may be missed" if lacking else ""

    def pages_changed_in(self, sha: str) -> list[str]:
        return self._page_commits.get(self._numbers[sha], [])

    def first_page_time(self) -> float:
        """When the first page of any memory was committed."""
        return min((self._log.commits[number].time for number in self._page_commits), default=math.inf)

    def _is_cut_off(self, number: int) -> bool:
        return self._shallow and not self._log.parents[number]

    def _window(self, since: float) -> range:
        """The newest commits, as positions in their order."""
        orders = self._names.orders
        return range(max(0, min(len(orders) - ALWAYS, bisect_left(orders, since))), len(orders))

    def _ancestry(self, sha: str) -> Callable[[int], bool]:
        """Says of a commit's number whether it is this one or an ancestor. Only a side branch has to be walked."""
        if (start := self._numbers.get(sha)) is None:
            return lambda _: False
        landed, mainline = self._landed, self._mainline
        if start not in self._reached:
            furthest, beside, waiting = -1, set[int](), [start]
            while waiting:
                if mainline[landed[number := waiting.pop()]] == number:
                    furthest = max(furthest, landed[number])
                elif number not in beside and landed[number] > furthest:
                    beside.add(number)
                    waiting += self._log.parents[number]
            self._reached[start] = furthest, beside
        furthest, beside = self._reached[start]
        return lambda number: landed[number] <= furthest or number in beside

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {commit.sha: number for number, commit in enumerate(self._log.commits)}

    @cached_property
    def _mainline(self) -> list[int]:
        """The tip's first parents, oldest first."""
        line = [len(self._log.commits) - 1] if self._log.commits else []
        while line and (parents := self._log.parents[line[-1]]):
            line.append(parents[0])
        return line[::-1]

    @cached_property
    def _earliest_from(self) -> list[int]:
        """The mainline's times, lowered where needed to be in order."""
        return [*accumulate((self._log.commits[number].time for number in reversed(self._mainline)), min)][::-1]

    @cached_property
    def _landed(self) -> list[int]:
        """For each commit, the position of the first on the mainline that has it."""
        landed = [-1] * len(self._log.commits)
        for position, merge in enumerate(self._mainline):
            waiting = [merge]
            while waiting:
                if landed[number := waiting.pop()] < 0:
                    landed[number] = position
                    waiting += self._log.parents[number]
        return landed

    @cached_property
    def _page_commits(self) -> dict[int, list[str]]:
        touched: dict[int, list[str]] = {}
        for path in sorted(filter(self._is_memory, self._log.changes)):
            for number, _, _ in self._log.changes[path]:
                touched.setdefault(number, []).append(path)
        return touched
