"""Which commit last took a name's definition away. Only checksums are kept, so no source text reaches the cache."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from zlib import adler32, crc32

from memory_hygiene.cache import Cache
from memory_hygiene.claims import files
from memory_hygiene.git.history import Commit
from memory_hygiene.git.run import GitError, git

_KEPT = 10_000  # commits in the cache
_BATCH = 250
_PATCH = ("-p", "-U0", "--full-index")  # shortening the ids would take git a fifth of its time
_NAME = r"([A-Za-z_]\w{2,80})"
_MODIFIERS = (
    r"export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async|override|open"
    r"|readonly|declare|suspend|data|sealed|inline|virtual|partial|lateinit|unsafe|extern|local|fileprivate"
    r"|const(?=[ ](?:val|fn|enum))"
)
_KEYWORDS = (
    r"def|class|function\*?|func|fn|fun|interface|type|typealias|struct|enum(?:[ ]class)?|trait|object|record|protocol"
    r"|module|const|let|var|val|defp|defmodule|sub|model|message|signal|\#define|macro_rules!"
)
# One alternative for each way in which a removed line can define a name.
_DEFINITION = rf"""\n-[ \t]*+(?:@\w++[ ])?(?:(?:{_MODIFIERS})[ ]++)*+(?:
    (?:{_KEYWORDS})[ ]++(?:\([^()\n]{{0,80}}\)[ ]|<[^>\n]{{0,80}}>[ ])?(?:mut[ ])?(?:\w++[.:](?=\w))?\$?{_NAME}
  | (?:const|let)[ ]\[(\w++),[ ](\w++)\]
  | (?:self\.|this\.|\$|@|get[ ])?{_NAME}(?:
        [ ]*+(?::=|\?=|=(?![=>~{{"']))|[ ]++=(?![=>~])
      | [?!]?:[ ][^\n,]{{1,200}}+(?<![{{(\[])(?=\n)
      | (?:<[^>\n]{{0,80}}>)?\([^\n]{{0,300}}\)(?::[^\n]{{1,200}})?[ ]?\{{(?=[ ]*+(?:\n|\#|//)))
  | (?!(?:return|await|new|throw|else|import|from|yield|case|if|use|raise|assert|not|and|or|del|using|package|echo)\b)
    [A-Za-z_][\w.:]*+(?:<[^\n=()]{{0,120}}>)?(?:\[\])?[?*&]?[ ]++[*&$]?(?:\w++::)?{_NAME}[ ]?(?:\(|=(?!=)|;|\{{[ ]get)
  | ([A-Z][A-Z0-9]*+_[A-Z0-9_]++)(?:,|\()
)"""
_SETTING = (
    r"""(?:env\.|(?:env|environ|ENV)\[['"]|(?:environ\.get|env|env::var)\(['"]|\$\{(?=\w+:[-=?]))"""
    r"([A-Z][A-Z0-9_]{3,80})"
)
_FLAG = r"""(?:rgument|ption|flag)\(\s*(?:['"]-\w['"], *)?['"](?:-\w, )?(--[a-z][a-z0-9-]{1,60})"""

Row = list[tuple[str, str]]  # one commit's files, each with the packed checksums of the names it lost


class Definitions:
    def __init__(self, top: Path, paths: Iterable[str]) -> None:
        """`paths` are all that the history holds."""
        self._top = top
        # Git tries each pattern on each file of a changed folder, so it gets only those that can match.
        endings = files.SOURCE.intersection(map(files.extension, paths)) - {"html", "htm"}
        self._sources = [f"*.{ending}" for ending in sorted(endings)]
        self._rows: dict[str, Row] = {}
        self._covered = 0
        self._places: list[tuple[Commit, str]] = []
        self._packed, self._starts = "", [0]
        self.unread: set[str] = set()  # commits whose files this clone lacks

    def cover(self, commits: Sequence[Commit], cache: Cache) -> None:
        """Reads those of the commits, oldest first, that were not read before. A later call may reach further back."""
        if len(commits) <= self._covered:
            return
        self._covered = len(commits)
        self._rows = self._rows or cache.get("definitions", str(self._top)) or {}
        if wanted := [each.sha for each in reversed(commits) if each.sha not in self._rows]:
            batches = [wanted[at : at + _BATCH] for at in range(0, len(wanted), _BATCH)]
            with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
                for rows in pool.map(self._read, batches):
                    self._rows.update(rows)
            newest = dict.fromkeys([*(each.sha for each in reversed(commits)), *self._rows])
            kept = [sha for sha in newest if sha not in self.unread][:_KEPT]
            cache.put("definitions", str(self._top), "", {sha: self._rows[sha] for sha in kept})
        entries = [(commit, path, sums) for commit in commits for path, sums in self._rows[commit.sha]]
        self._places = [(commit, path) for commit, path, _ in entries]
        self._packed = "".join(sums for *_, sums in entries)
        self._starts = [0, *accumulate(len(sums) for *_, sums in entries)]

    def removal(self, name: str) -> tuple[Commit, str] | None:
        """The newest covered commit that removed a line defining the name, and the file."""
        at = self._packed.rfind(_checksum(name.encode()))
        return self._places[bisect_right(self._starts, at) - 1] if at >= 0 else None

    def _read(self, shas: list[str]) -> dict[str, Row]:
        rows: dict[str, Row] = {sha: [] for sha in shas}
        with suppress(GitError):
            return rows | dict(_parse(self._diff(shas)))
        # One missing blob aborts the whole diff: leave out the files that have one.
        with suppress(GitError):
            if len(lacking := self._lacking(shas)) <= 100:
                rows |= dict(_parse(self._diff(shas, *(f":(exclude,literal){path}" for path in lacking))))
        self.unread.update(shas)
        return rows

    def _diff(self, shas: list[str], *apart: str, shape: tuple[str, ...] = _PATCH) -> bytes:
        if not self._sources:
            return b""
        options = ("--stdin", "-r", "--no-renames", "--diff-filter=MD", *shape, "--", *self._sources, *apart)
        return git(self._top, "diff-tree", *options, stdin="\n".join([*shas, ""]).encode())

    def _lacking(self, shas: list[str]) -> set[str]:
        fields = self._diff(shas, shape=("--raw", "-z", "--no-commit-id")).split(b"\0")
        present = set(
            git(self._top, "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)").split()
        )
        changes = zip(fields[::2], fields[1::2], strict=False)
        return {
            os.fsdecode(path)
            for raw, path in changes
            if any(blob.strip(b"0") and blob not in present for blob in raw.split()[2:4])
        }


def _parse(output: bytes) -> Iterator[tuple[str, Row]]:
    definition, setting, flag = (
        re.compile(each.encode(), re.X) for each in (_DEFINITION, _SETTING, _FLAG.replace(" ", "[ ]"))
    )
    _, *parts = re.split(rb"\n([0-9a-f]{40,64})(?=\ndiff --git )", b"\n" + output)
    for sha, patch in zip(parts[::2], parts[1::2], strict=True):
        row = []
        for section in patch.split(b"\ndiff --git ")[1:]:
            header, _, body = section.partition(b"\n@@")
            path = os.fsdecode(header.partition(b"\n--- a/")[2].partition(b"\n")[0].rstrip(b"\t"))
            if not path or files.is_foreign(path) or files.is_memory(path):
                continue
            lost = b"".join(re.findall(rb"\n-[^\n\r]{0,400}", body)) + b"\n"
            found = {name for groups in definition.findall(lost) for name in groups if name}
            if b"env" in lost or b"ENV" in lost or b"${" in lost:
                found.update(setting.findall(lost))
            if b"--" in lost:
                found.update(flag.findall(lost.replace(b"\n-", b"\n")))
            if found:
                row.append((path, "".join(map(_checksum, sorted(found)))))
        yield sha.decode(), row


def _checksum(name: bytes) -> str:
    return f" {crc32(name):08x}{adler32(name) & 0xFFF:03x}"
