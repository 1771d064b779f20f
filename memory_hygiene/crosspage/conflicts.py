"""`conflict`: two pages, or a page's description and its body, state one fact differently."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Finding
from memory_hygiene.crosspage import roles
from memory_hygiene.crosspage.arbiter import Arbiter
from memory_hygiene.crosspage.probes import Probes
from memory_hygiene.crosspage.statements import Statement, Statements
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt, name_of


class Voice(NamedTuple):
    page: Page
    says: Statement

    @property
    def in_description(self) -> bool:
        return self.says.offset < self.page.body_start


def readings(memory: Memory) -> list[Statements]:
    return [Statements(page) for page in memory.texts if roles.speaks_now(memory, page)]


@contextmanager
def kept_readings(memory: Memory) -> Iterator[list[Statements]]:
    """A whole root's readings. What is learned of a page meanwhile is cached, so only a changed one is read again."""
    pages = {f"{each.page.path} {each.page.fingerprint}": each.page for each in readings(memory)}
    before = memory.cache.get("statements", str(memory.root.path)) or {}
    known = {key: before.get(key, {}) for key in pages}
    yield [Statements(page, known[key]) for key, page in pages.items()]
    memory.cache.put("statements", str(memory.root.path), "", known)


def check(
    memory: Memory, pages: Sequence[Statements], probes: Probes, hinted: Mapping[Path, list[Statement]] = {}
) -> Iterator[Finding]:
    """`hinted` adds statements that count only where the repository bears them out."""
    audiences = defaultdict(list)
    for each in pages:
        audiences[roles.audience(memory, each.page)].append(each)
    keyed = (voices for own in audiences.values() for voices in _by_key(own, hinted).values())
    disputes = list(filter(None, map(_sides, keyed)))
    arbiter = Arbiter(memory.root, probes, [sides[0][0].says for sides in disputes])
    for first, second in disputes:
        truth, proof = arbiter.settle(first[0].says, second[0].says)
        if truth != first[0].says.value and not any(voice.says.sure for voice in first):
            continue
        for own, others in ((first, second), (second, first)):
            if not _agree(own[0].says.value, truth):
                for voice in (each for each in own if each.says.sure):
                    other = max(others[:5], key=lambda each: (each.says.sure, each.page is not voice.page))
                    # One finding is enough for a page at odds with itself.
                    if other.page is not voice.page or truth or voice.in_description:
                        yield _finding(memory, voice, other, proof)


def _by_key(pages: Sequence[Statements], hinted: Mapping[Path, list[Statement]]) -> dict[str, list[Voice]]:
    """A body that gives several values for one key tells a story, or lists cases, and so has no voice."""
    voices: dict[str, list[Voice]] = defaultdict(list)
    for each in pages:
        parts: dict[tuple[str, bool], list[Statement]] = defaultdict(list)
        for statement in (*each.made, *hinted.get(each.page.path, ())):
            parts[statement.key, statement.offset < each.page.body_start].append(statement)
        for (key, _), made in parts.items():
            final = [statement for statement in made if statement.value == "merged"]
            if final or len({statement.value for statement in made}) == 1:
                voices[key].append(Voice(each.page, (final or made)[0]))
    gone = {own[0].says.subject for own in voices.values() if own[0].says.kind == "presence"}
    for each in pages if gone else ():
        for token in sorted(each.tokens & gone):
            if all(said.subject != token for said in (*each.made, *hinted.get(each.page.path, ()))) and (
                use := each.use_of(token)
            ):
                voices[use.key].append(Voice(each.page, use))
    return voices


def _sides(voices: list[Voice]) -> tuple[list[Voice], list[Voice]] | None:
    """Exactly two values make a dispute. More of them are one form, filled in for different things."""
    sides: dict[str, dict[object, Voice]] = defaultdict(dict)
    for voice in voices:
        sides[voice.says.value].setdefault(voice.page.path, voice)
    if len(sides) != 2:
        return None
    (one, first), (other, second) = sides.items()
    # 30 s and 1 min may be the same; with different units, no claim is made.
    units = {value.partition(" ")[2] for value in sides} if voices[0].says.kind == "setting" else {""}
    return None if _agree(one, other) or len(units) > 1 else (list(first.values()), list(second.values()))


def _agree(one: str, other: str) -> bool:
    """Version 18 agrees with 18.2."""
    return bool(one and other) and (f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}."))


def _finding(memory: Memory, voice: Voice, other: Voice, proof: str) -> Finding:
    page, says = voice
    here = "its description" if other.page is page and voice.in_description else "this page"
    there = name_of(other.page.path, memory.root)
    if other.page is page:
        there = "its description" if other.in_description else "its body"
    return Finding(
        "conflict",
        "warning" if other.says.sure else "note",
        page.path,
        page.line_of(says.offset),
        says.subject,
        f"{here} {_telling(says)}, but {there} {_telling(other.says)}" + (f"; {proof}" if proof else ""),
        f"{_quoted(memory, voice)}\n{_quoted(memory, other)}",
        "Correct this line." if proof else "Find out which is right, and correct the other.",
    )


def _quoted(memory: Memory, voice: Voice) -> str:
    page, offset = voice.page, voice.says.offset
    return f"{name_of(page.path, memory.root)}:{page.line_of(offset)}: {excerpt(page, offset)}"


def _telling(says: Statement) -> str:
    if says.kind == "rule":
        return f"says {says.value} to use {says.subject}"
    if says.value == "in use":
        return f"offers {says.subject} as current"
    return f"says that {says.subject} is {says.value}"
