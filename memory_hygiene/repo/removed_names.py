"""Which commit last took a name's definition away. Only checksums are kept, so no source text reaches the cache."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from zlib import adler32, crc32

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import GitError
from memory_hygiene.repo.history import Commit, History
from memory_hygiene.repo.removed_lines import lost_lines
from memory_hygiene.text import filenames

_KEPT = 10_000  # commits in the cache
_SOURCE = filenames.SOURCE - {"html", "htm"}
_NAME = r"([A-Za-z_]\w{2,80})"
_MODIFIERS = (
    r"export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async|override|open"
    r"|readonly|declare|suspend|data|sealed|inline|virtual|partial|lateinit|unsafe|extern|local|fileprivate"
    r"|const(?=[ ](?:val|fn|enum))"
)
_DECLARES = (
    r"def|class|classdef|function\*?|func|fn|fun|interface|type|typealias|struct|enum(?:[ ]class)?|trait|object|record"
    r"|protocol|module|defp|defmodule|sub|model|message|signal|\#define|macro_rules!"
    r"|(?i:create[ ](?:or[ ]replace[ ])?(?:table|view|function)(?:[ ]if[ ]not[ ]exists)?)"
)
_LINE = rf"\n[ \t]*+(?:@\w++[ ])?(?:(?:{_MODIFIERS})[ ]++)*+"
# One alternative for each way in which a removed line can define a name.
_DECLARED = rf"""{_LINE}(?:
    (?:{_DECLARES})[ ]++(?:\([^()\n]{{0,80}}\)[ ]|<[^>\n]{{0,80}}>[ ]|[A-Z]++_API[ ])?(?:\w++[.:](?=\w))?\$?{_NAME}
  | (?:(?:const|let|var|val)[ ]++)?([A-Z][A-Z0-9]*+_[A-Z0-9_]++|_[A-Z][A-Z0-9_]++)(?:,|\(|:[ ]|[ ]?=)
  | (?:get[ ]|\*)?{_NAME}(?:<[^>\n]{{0,80}}>)?\([^\n]{{0,300}}\)(?::[^\n]{{1,200}})?[ ]?\{{(?=[ ]*+(?:\n|\#|//))
  | (?:(?<=pub[ ])|(?<=readonly[ ])){_NAME}[?!]?:[ ]
  | (?:(?<=async[ ])|(?<=private[ ])|(?<=public[ ]))\*?{_NAME}(?:<[^>\n]{{0,80}}>)?\(
  | (?!(?:return|await|new|throw|else|import|from|yield|case|if|use|raise|assert|not|and|or|del|using|package|echo
        |const|let|var|val)\b)
    [A-Za-z_][\w.]*+(?:::\w++)*+(?:<[^\n=()]{{0,120}}>)?(?:\[\])?[?*&]?[ ]++[*&$]?(?:\w++::)?{_NAME}
    [ ]?(?:\(|=(?!=)|;|\{{[ ]get)
)"""
# In a test, these mostly stand in for another library's names.
_ASSIGNED = rf"""{_LINE}(?:
    (?:const|let|var|val)[ ]++(?:mut[ ]|\w++[ ](?=\w++[ ]=))?\$?{_NAME}(?![\w(.])
  | (?:const|let)[ ]\[(\w++),[ ](\w++)\]
  | (?:self\.|this\.|\$|@)?{_NAME}(?:
        [ ]*+(?::=|\?=|=(?![=>~{{"']|[^\n]*,\n))|[ ]++=(?![=>~])
      | [?!]?:[ ](?:[^\n,]{{1,200}}+(?<![{{(\[])(?=\n)|[^\n=]{{1,200}}[ ]=[ ]|(?:[vzt]|yup|Joi|Type)\.\w++\())
)"""
_MEMBER = rf"\n[ \t]++{_NAME}()"  # in a schema, each indented line opens with a field or a value
# Names that the code gives as text: events, commands and tools, and the classes of a CSS module.
_GIVEN = r"""(?:(?:case[ ]|name:[ ]|\.(?:emit|tool|registerTool)\(\s*)['"](?=[^\W_]*+_\w*+['"])|styles\.)(\w{4,80})"""
_TEST = r"(?:^|/)(?:tests?|__tests__|__mocks__|spec|e2e)/|[._-](?:test|spec)\.\w+$|(?:^|/)test_[^/]*$|Tests?\.\w+$"
_SETTING = (
    r"""(?:env\.|(?:env|environ|ENV)\[['"]|(?:env(?:iron)?\.get|env|env::var)\(['"]|\$\{(?=\w+:[-=?]))"""
    r"([A-Z][A-Z0-9_]{3,80})"
)
_FLAG = r"""(?:rgument|ption|flag)\(\s*(?:['"]-\w['"],[ ]*)?['"](?:-\w,[ ])?(--[a-z][a-z0-9-]{1,60})"""

Row = list[tuple[str, str]]  # one commit's files, each with the packed checksums of the names it lost


class Definitions:
    def __init__(self, top: Path, history: History, *, shallow: bool) -> None:
        self._top, self._history, self._shallow = top, history, shallow
        self._rows: dict[str, Row] = {}
        self._covered = 0
        self._places: list[tuple[Commit, str]] = []
        self._packed, self._starts = "", [0]
        self.unread: set[str] = set()  # commits whose files this clone lacks

    def cover(self, commits: Sequence[Commit], cache: Cache) -> None:
        """Reads those of the commits, oldest first, that were not read before. A later call may reach further back."""
        if len(commits) <= self._covered:
            return
        self._rows = self._rows or cache.get("definitions", str(self._top)) or {}
        if wanted := [each.sha for each in reversed(commits) if each.sha not in self._rows]:
            self._rows.update(self._read(wanted))
            newest = dict.fromkeys([*(each.sha for each in reversed(commits)), *self._rows])
            kept = [sha for sha in newest if sha not in self.unread][:_KEPT]
            if not self._shallow:  # its oldest commit only seems to have removed nothing
                cache.put("definitions", str(self._top), "", {sha: self._rows[sha] for sha in kept})
        entries = [(commit, path, sums) for commit in commits for path, sums in self._rows[commit.sha]]
        self._covered = len(commits)
        self._places = [(commit, path) for commit, path, _ in entries]
        self._packed = "".join(sums for *_, sums in entries)
        self._starts = [0, *accumulate(len(sums) for *_, sums in entries)]

    def removal(self, name: str) -> tuple[Commit, str] | None:
        """The newest covered commit that removed a line defining the name, and the file."""
        at = self._packed.rfind(_checksum(name.encode()))
        return self._places[bisect_right(self._starts, at) - 1] if at >= 0 else None

    def _read(self, shas: list[str]) -> dict[str, Row]:
        rows: dict[str, Row] = {sha: [] for sha in shas}
        try:
            for edit, lines in lost_lines(self._top, shas, _is_worth_reading, self._history.just_read):
                if lines is None:
                    self.unread.add(edit.sha)
                elif lines and (found := _defined_in(edit.path, lines)):
                    rows[edit.sha].append((edit.path, "".join(map(_checksum, sorted(found)))))
        except GitError:
            self.unread.update(shas)
        return {sha: sorted(row) for sha, row in rows.items()}


def _is_worth_reading(path: str, deleted: bool) -> bool:
    # JavaScript names its tests in strings, so an edit to them loses only local names.
    if not deleted and re.search(r"\.(?:test|spec)\.[cm]?[jt]sx?$", path):
        return False
    return filenames.extension(path) in _SOURCE and not filenames.is_foreign(path)


def _defined_in(path: str, lines: list[bytes]) -> set[bytes]:
    lost = b"\n".join([b"", *lines, b""]).replace(b"\r", b"")
    is_test = re.search(_TEST, path)
    patterns = [_DECLARED, *([] if is_test else [_MEMBER if path.endswith(".prisma") else _ASSIGNED])]
    found = {*chain.from_iterable(groups for each in patterns for groups in _compiled(each).findall(lost))} - {b""}
    if not is_test and any(cue in lost for cue in (b"case ", b"name: ", b".emit(", b"ool(", b"styles.")):
        found.update(_compiled(_GIVEN).findall(lost))
    if b"env" in lost or b"ENV" in lost or b"${" in lost:
        found.update(_compiled(_SETTING).findall(lost))
    if b"--" in lost:
        found.update(_compiled(_FLAG).findall(lost))
    return found


@lru_cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode(), re.X)


def _checksum(name: bytes) -> str:
    return f" {crc32(name):08x}{adler32(name) & 0xFFF:03x}"
