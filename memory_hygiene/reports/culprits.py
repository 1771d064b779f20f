"""The line of code that made a statement false, found again in the files as a pull request shows them."""

import os
import re
from contextlib import suppress
from difflib import SequenceMatcher, get_close_matches
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Finding
from memory_hygiene.repo.git import GitError, git


class Place(NamedTuple):
    path: str  # from the top of the repository
    line: int = 0  # 0: the whole file, which may be a deleted one


class Culprits:
    def __init__(self, top: Path, since: str, is_trial_merge: bool) -> None:
        """For a pull request, CI checks out a trial merge. GitHub shows the lines of its second parent."""
        self._top, self._since = top, since
        self._ask = cache(self._git)
        self._tip = "HEAD^2" if is_trial_merge and self._ask("rev-parse", "--verify", "-q", "HEAD^2") else "HEAD"

    def shown(self, path: str, line: int) -> Place:
        """For a line of the checkout."""
        if self._tip == "HEAD" or not line or not (theirs := self._lines(self._tip, path)):
            return Place(path, line)
        return Place(path, _follow(self._lines("HEAD", path), line - 1, theirs) + 1)

    def of(self, finding: Finding) -> Place | None:
        """None where no code is to blame, or none of the change that is checked."""
        if not finding.source or not finding.source.is_relative_to(self._top):
            return None
        path, commit = finding.source.relative_to(self._top).as_posix(), finding.commit
        if not commit:
            return None if self._since or not finding.source_line else self.shown(path, finding.source_line)
        if self._since and not self._ask("rev-list", "-1", "--end-of-options", commit, f"^{self._since}", "--"):
            return None
        old, new = self._ends(path, commit)
        if not (now := self._lines(self._tip, new)):
            return Place(new)
        rows = finding.hunk.split("\n")[1:]
        if not rows:
            return Place(new, finding.source_line or 1)
        before, after = self._lines(f"{commit}^", old), self._lines(commit, old) or self._lines(commit, new)
        # A hunk may open with a line that the commit left alone.
        first = next((at for at, row in enumerate(rows) if row[0] in "+-"), 0)
        sign = "+" if rows[first][0] == "+" else "-"
        then, other = (after, before) if sign == "+" else (before, after)
        at = _find([row[1:] for row in rows[first:] if row[0] in (sign, " ")], then, other)
        return Place(new, 1 if at is None else _follow(then, at, now) + 1)

    def _ends(self, path: str, commit: str) -> tuple[str, str]:
        """A file's names before the commit and now. Of a folder, the first file that changed stands for it."""
        if self._lines(self._tip, path):
            return path, path
        listed = self._ask("diff-tree", "-r", "-z", "--name-status", "-M", f"{commit}^", self._tip, "--")
        for moved, new, changed in re.findall(r"R\d+\0([^\0]+)\0([^\0]+)\0|[A-Z]\0([^\0]+)\0", listed):
            if f"{moved or changed}/".startswith(f"{path}/"):
                return moved or changed, new or changed
        return path, path

    def _lines(self, commit: str, path: str) -> list[str]:
        text = self._ask("cat-file", "blob", f"{commit}:{path}").removeprefix("\ufeff")
        return text.removesuffix("\n").split("\n") if text else []

    def _git(self, *arguments: str) -> str:
        with suppress(GitError):
            return os.fsdecode(git(self._top, *arguments))
        return ""


def _find(rows: list[str], lines: list[str], other: list[str]) -> int | None:
    """Where a hunk's rows begin, among the lines that the other version lacks. Rows are unindented, masked and cut."""
    opcodes = SequenceMatcher(None, lines, other).get_opcodes()
    changed = [at for kind, start, end, _, _ in opcodes if kind != "equal" for at in range(start, end)]

    def likeness(at: int) -> list[int]:
        pairs = zip(rows, lines[at : at + len(rows)], strict=False)
        return [sum(map(str.__eq__, row.split(), line.split())) for row, line in pairs]

    return max(changed, key=likeness, default=None)


def _follow(old: list[str], at: int, new: list[str]) -> int:
    """What became of a line: itself, the likest of those in its place, or else the line after the gap."""
    # Blank lines match anywhere, and would split a gap.
    before = [line for number, line in enumerate(old) if line.strip() or number == at]
    at = sum(bool(line.strip()) for line in old[:at])
    numbers = [number for number, line in enumerate(new) if line.strip()] or [0]
    after = [new[number] for number in numbers]
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if start <= at < end:
            likest = kind != "equal" and get_close_matches(before[at], after[first:last], 1, 0.5)
            at = after.index(likest[0], first) if likest else min(first + at - start, last)
            break
    return numbers[min(at, len(numbers) - 1)]
