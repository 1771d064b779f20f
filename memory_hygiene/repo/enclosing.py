"""Finds a quotation in a file, and the code that encloses it, whatever a formatter has done to either."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memory_hygiene.repo.definitions import CALLABLES, TYPES, Definition
from memory_hygiene.text import comments, filenames, squeezed

_PIECE = re.compile(r"\w+|[^\w\s,;]")
_GAP = r"[\s,;]*+"
_ELLIPSIS = re.compile(r"(?:^|\s)(?:\.\.\.|…)(?:\s|$)")
_INDENTED = ("py", "pyi", "yml", "yaml", "gd", "nim")
_LONGEST_BLOCK = 60  # lines; a longer block outside any definition is a list of unrelated things


class Enclosure(NamedTuple):
    definition: Definition | None
    first_line: int
    last_line: int
    digest: str


def find(text: str, quote: str) -> Iterator[tuple[int, int]]:
    """The first and last line of each occurrence. `RETRIES = 5` does not occur in `RETRIES = 50`."""
    parts = filter(None, map(_pattern, _ELLIPSIS.split(quote)))
    if pattern := r"[\s\S]{0,2000}?".join(parts):
        for found in re.finditer(pattern, text):
            yield text.count("\n", 0, found.start()) + 1, text.count("\n", 0, found.end()) + 1


def _pattern(quote: str) -> str:
    pieces = _PIECE.findall(quote)
    spelled = [rf"{each}(?!\w)" if re.match(r"\w", each) else _sign(each) for each in pieces]
    if pieces and re.match(r"\w", pieces[0]):
        spelled[0] += rf"(?<!\w{pieces[0]})"  # after the word, so that the search can begin with a fixed text
    return _GAP.join(spelled) + r"(?!\.\d)" * bool(pieces and pieces[-1].isdigit())


def _sign(sign: str) -> str:
    return "[\"'`]" if sign in "\"'`" else re.escape(sign)


def of(path: str, lines: Sequence[str], definitions: Sequence[Definition], first: int, last: int) -> list[Enclosure]:
    """The innermost definition at each end of these lines. Outside any, the block that their indent shows."""
    ends = dict.fromkeys(innermost(definitions, line) for line in (first, last))
    return [defined(path, lines, definitions, each) if each else _block(path, lines, first, last) for each in ends]


def innermost(definitions: Sequence[Definition], line: int) -> Definition | None:
    """A function counts whole, with its local variables."""
    around = [each for each in definitions if each.first_line <= line <= each.last_line]
    around = [each for each in around if each.kind in CALLABLES] or around
    return min(around, key=lambda each: each.last_line - each.first_line, default=None)


def defined(path: str, lines: Sequence[str], definitions: Sequence[Definition], own: Definition) -> Enclosure:
    """A type is its own lines and its members' names: a change inside one method says nothing about it."""
    numbers, names = set(range(own.first_line, own.last_line + 1)), []
    for each in definitions if own.kind in (*TYPES, "module") else ():
        if each.kind in CALLABLES and own.first_line < each.first_line <= each.last_line < own.last_line + 1:
            numbers -= set(range(each.first_line, each.last_line + 1))
            names.append(each.name)
    text = "\n".join([*(lines[number - 1] for number in sorted(numbers) if number <= len(lines)), *names])
    return Enclosure(own, own.first_line, own.last_line, _digest(path, text))


def _block(path: str, lines: Sequence[str], first: int, last: int) -> Enclosure:
    def indent(number: int) -> float:
        line = lines[number - 1]
        return len(line) - len(line.lstrip()) if line.strip(" \t{}()[];,") else float("inf")

    def end_of(start: int) -> int:
        return next((at - 1 for at in range(last + 1, len(lines) + 1) if indent(at) <= indent(start)), len(lines))

    parent = next((at for at in range(first - 1, 0, -1) if indent(at) < indent(first)), first)
    spans = ((start, end_of(start)) for start in (parent, first))
    start, end = next((span for span in spans if span[1] - span[0] < _LONGEST_BLOCK), (first, last))
    return Enclosure(None, start, end, _digest(path, "\n".join(lines[start - 1 : end])))


def _digest(path: str, text: str) -> str:
    code = comments.removed(path, text)
    code = code if code.strip() else text
    nesting = _nesting(code) if filenames.extension(path) in _INDENTED else []
    return hashlib.sha256(squeezed.of(f"{code}{nesting}")).hexdigest()[:12]


def _nesting(code: str) -> list[int]:
    """How deep each statement stands, where that is its meaning. A line inside brackets is only wrapped."""
    indents, brackets = [], 0
    for line in filter(str.strip, code.split("\n")):
        indents += [len(line) - len(line.lstrip())] * (brackets <= 0)
        brackets += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    steps = sorted(set(indents))
    return [*map(steps.index, indents)]
