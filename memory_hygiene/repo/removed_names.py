"""Which commits took a name's definition away. Only checksums are kept, so no source text reaches the cache.

Parsing every old version of every file would take minutes, so patterns read the lines that each commit removed.
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from zlib import adler32, crc32

from memory_hygiene.core.cache import Cache
from memory_hygiene.repo.git import GitError
from memory_hygiene.repo.log import SUBMODULE, Commit, Log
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
_SETTING = (
    r"""(?:env\.|(?:env|environ|ENV)\[['"]|(?:env(?:iron)?\.get|env|env::var)\(['"]|\$\{(?=\w+:[-=?]))"""
    r"([A-Z][A-Z0-9_]{3,80})"
)
_FLAG = r"""(?:rgument|ption|flag)\(\s*(?:['"]-\w['"],[ ]*)?['"](?:-\w,[ ])?(--[a-z][a-z0-9-]{1,60})"""

Lost = list[tuple[str, tuple[int, ...]]]  # one commit's files, each with the checksums of the names that it lost


class RemovedNames:
    """A `window` is a range of the newest commits, by their order. Each commit is read when a window first has it."""

    def __init__(self, top: Path, log: Log, cache: Cache) -> None:
        self._top, self._log, self._cache = top, log, cache
        self._read_from = len(log.commits)
        self._removals: dict[int, list[tuple[int, str]]] = {}
        self._newest_unread = -1  # whose files this clone lacks
        self._in_part: dict[str, Lost] = {}

    @cached_property
    def orders(self) -> list[int]:
        return [self._log.commits[number].order for number in self._sorted]

    def removals(self, name: str, window: range) -> list[tuple[Commit, str]]:
        self._cover(window)
        found = self._removals.get(_checksum(name.encode()), ())
        return [(self._log.commits[self._sorted[at]], path) for at, path in found if at in window]

    def is_incomplete(self, window: range) -> bool:
        self._cover(window)
        return self._newest_unread in window

    @cached_property
    def _sorted(self) -> list[int]:
        return sorted(range(len(self._log.commits)), key=self._log.commits.__getitem__)

    def _cover(self, window: range) -> None:
        if window.start >= self._read_from:
            return
        # A merge removes nothing of its own, and the oldest commit of a shallow clone only seems to remove nothing.
        plain = (at for at in range(window.start, self._read_from) if len(self._log.parents[self._sorted[at]]) == 1)
        shas = {at: self._log.commits[self._sorted[at]].sha for at in plain}
        known = self._cache.each("removed-names", str(self._top), shas.values(), self._read, keep=_KEPT)
        for at, sha in shas.items():
            if sha not in known:
                self._newest_unread = max(self._newest_unread, at)
            for path, checksums in known.get(sha) or self._in_part.get(sha, []):
                for checksum in checksums:
                    self._removals.setdefault(checksum, []).append((at, path))
        self._read_from = window.start

    def _read(self, shas: list[str]) -> Iterator[tuple[str, Lost]]:
        """A commit that could be read only in part is left out, so that it is read again."""
        lost: dict[str, Lost] = {sha: [] for sha in shas}
        edits = [
            (path, sha, old, new)
            for path, rows in self._log.changes.items()
            for number, old, new in reversed(rows)
            if (sha := self._log.commits[number].sha) in lost and old not in ("", SUBMODULE)
            if _is_worth_reading(path, not new)
        ]
        try:
            for (path, sha, *_), lines in zip(edits, lost_lines(self._top, [each[2:] for each in edits]), strict=True):
                if lines is None:
                    self._in_part[sha] = lost[sha]
                elif lines and (found := _defined_in(path, lines)):
                    lost[sha].append((path, tuple(map(_checksum, found))))
        except GitError:
            return
        yield from ((sha, each) for sha, each in lost.items() if sha not in self._in_part)


@lru_cache(maxsize=16)
def _is_worth_reading(path: str, deleted: bool) -> bool:
    # JavaScript names its tests in strings, so an edit to them loses only local names.
    if not deleted and re.search(r"\.(?:test|spec)\.[cm]?[jt]sx?$", path):
        return False
    return filenames.extension(path) in _SOURCE and not filenames.is_foreign(path)


def _defined_in(path: str, lines: list[bytes]) -> set[bytes]:
    lost = b"\n".join([b"", *lines, b""]).replace(b"\r", b"")
    is_test = filenames.is_test(path)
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


def _checksum(name: bytes) -> int:
    return crc32(name) << 12 | adler32(name) & 0xFFF
