"""Finds a quotation in a file, and the code that encloses it, whatever a formatter has done to either."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memory_hygiene.repo.definitions import CALLABLES, TYPES, Definition
from memory_hygiene.text import code_tokens, comments, filenames

_PIECE = re.compile(r"\w+|[^\w\s,;()]")
_GAP = r"[\s,;()]*+"
_ELLIPSIS = re.compile(r"(?:^|\s)(?:\.\.\.|…)(?:\s|$)")
_REACH = 2000  # characters that an ellipsis may stand for
_MOST = 80  # occurrences
_INDENTED = ("py", "pyi", "yml", "yaml", "gd", "nim")
_LONGEST_BLOCK = 60  # lines; a longer block outside any definition is a list of unrelated things


class Enclosure(NamedTuple):
    definition: Definition | None
    digest: str


def find(text: str, quote: str) -> Iterator[tuple[int, int]]:
    """The first and last line of each occurrence. `RETRIES = 5` does not occur in `RETRIES = 50`."""
    parts = [re.compile(each) for each in map(_pattern, _ELLIPSIS.split(quote)) if each]
    for found in islice(parts[0].finditer(text), _MOST) if parts else ():
        end = found.end()
        for part in parts[1:]:
            if not (following := part.search(text, end, end + _REACH)):
                break
            end = following.end()
        else:
            yield text.count("\n", 0, found.start()) + 1, text.count("\n", 0, end) + 1


def _pattern(quote: str) -> str:
    pieces = _PIECE.findall(quote)
    spelled = [rf"{each}(?!\w)" if re.match(r"\w", each) else _sign(each) for each in pieces]
    if pieces and re.match(r"\w", pieces[0]):
        # It looks back after the word, so that the search can begin with a fixed text. An escape is no letter.
        spelled[0] += rf"(?:(?<!\w{pieces[0]})|(?<=\\[nt]{pieces[0]}))"
    return _GAP.join(spelled) + r"(?!\.\d)" * bool(pieces and pieces[-1].isdigit())


def _sign(sign: str) -> str:
    return "[\"'`]" if sign in "\"'`" else re.escape(sign)


def innermost(definitions: Sequence[Definition], line: int) -> Definition | None:
    """A function counts whole, with its local variables."""
    around = [each for each in definitions if each.first_line <= line <= each.last_line]
    around = [each for each in around if each.kind in CALLABLES] or around
    return min(around, key=lambda each: each.last_line - each.first_line, default=None)


class Source:
    """One file's text and definitions."""

    def __init__(self, path: str, text: str, definitions: Sequence[Definition]) -> None:
        self.path, self.text, self._definitions = path, text, definitions

    @cached_property
    def code(self) -> str:
        return comments.blanked(self.path, self.text)

    @cached_property
    def _lines(self) -> list[str]:
        return ["", *self.code.split("\n")]  # by number

    def places(self, quote: str) -> list[tuple[int, list[Enclosure]]]:
        """Each line where the quotation begins, with what encloses it. One in the code outweighs any in a comment."""
        if spans := [*dict.fromkeys(find(self.code, quote))]:
            return [(first, self._around(first, last)) for first, last in spans]
        lines = self.text.split("\n")
        return [
            (first, [*self._around(first, last), Enclosure(None, _digest("comment", *lines[first - 1 : last]))])
            for first, last in dict.fromkeys(find(self.text, quote))
        ]

    def _around(self, first: int, last: int) -> list[Enclosure]:
        ends = dict.fromkeys(innermost(self._definitions, line) or self._decorated(line) for line in (first, last))
        return [
            self._defined(each) if each else Enclosure(None, self._digest(self._block(first, last))) for each in ends
        ]

    def _decorated(self, line: int) -> Definition | None:
        following = next((each for each in self._definitions if each.first_line > line), None)
        return following if following and self._start(following) <= line else None

    def _start(self, own: Definition) -> int:
        """With the decorators and attributes above it."""
        start = own.first_line
        before = [at for each in self._definitions for at in (each.first_line, each.last_line) if at < start]
        for number in range(start - 1, max([start - 30, 0, *before]), -1):
            start = number if self._lines[number].lstrip().startswith(("@", "#[", "[")) else start
        return start if own.kind != "key" else own.first_line

    def _defined(self, own: Definition) -> Enclosure:
        """A type is its own lines and its members' names: a change inside one method says nothing about it."""
        numbers, names = set(range(self._start(own), own.last_line + 1)), []
        for each in self._definitions:
            is_inside = own.first_line < each.first_line and each.last_line <= own.last_line
            if is_inside and own.kind in (*TYPES, "module") and each.kind in CALLABLES:
                numbers -= set(range(each.first_line, each.last_line + 1))
                names.append(each.name)
            elif each.qualified == own.qualified:  # a second one may override it
                names.append(each.qualified)
        return Enclosure(own, self._digest(sorted(numbers), *sorted(names)))

    def _block(self, first: int, last: int) -> range:
        """Outside any definition, the lines that belong together by their indent."""
        lines = self._lines

        def indent(number: int) -> float:
            line = lines[number]
            return len(line) - len(line.lstrip()) if line.strip(" \t{}()[];,") else float("inf")

        def block_from(start: int) -> range:
            return range(
                start, next((at for at in range(last + 1, len(lines)) if indent(at) <= indent(start)), len(lines))
            )

        parent = next((at for at in range(first - 1, 0, -1) if indent(at) < indent(first)), first)
        blocks = (each for each in map(block_from, (parent, first)) if len(each) <= _LONGEST_BLOCK)
        return next(blocks, range(first, last + 1))

    def _digest(self, numbers: Iterable[int], *names: str) -> str:
        code = "\n".join(self._lines[number].rstrip() for number in numbers if number < len(self._lines))
        nesting = code_tokens.nesting(code) if filenames.extension(self.path) in _INDENTED else []
        return _digest(*code_tokens.tokens(code), *map(str, nesting), *names)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(map(str.strip, parts)).encode(errors="replace")).hexdigest()[:12]
