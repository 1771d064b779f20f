"""What an answer is bound to on a page: a statement's words, with those that give them their meaning."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.judge.topics import digest
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.statements.page import Statement, Statements


class Keyed(NamedTuple):
    key: str
    start: int  # of its Statement
    end: int


@per_page
def of(page: Page, topic: str) -> dict[str, Keyed]:
    """By key. Re-wrapping a line, or moving it within its section, keeps the key."""
    statements, seen, keyed = Statements(page), Counter[str](), {}
    for statement in statements:
        words = digest(topic, statement.text, *(" ".join(each.split()) for each in context(statements, statement)))
        seen[words] += 1
        key = digest(words, seen[words])
        keyed[key] = Keyed(key, statement.start, statement.end)
    return keyed


def context(statements: Statements, statement: Statement) -> list[str]:
    """Innermost first. "It" may point at the sentence before, and a line of a drawing lies in the folders above it."""
    text, block = statements.page.text, statement.block
    if block.kind == "code":
        near = [
            *_outer_lines(text[block.start : statement.start].split("\n")[:-1], text[statement.start : statement.end])
        ]
    else:
        earlier = [span for span in statements.outline.sentences(block) if span[1] <= statement.start]
        near = [text[start:end] for start, end in dict.fromkeys([*earlier[-1:], *earlier[:1]])]
    return near + statements.context(statement)


def trimmed(page: Page, keyed: Keyed) -> tuple[int, int]:
    text = page.text[keyed.start : keyed.end]
    return keyed.start + len(text) - len(text.lstrip()), keyed.start + len(text.rstrip())


def _outer_lines(above: list[str], line: str) -> Iterator[str]:
    depth = _depth(line)
    for each in reversed(above):
        if not depth:
            return
        if re.search(r"\w", each) and _depth(each) < depth:
            depth = _depth(each)
            yield each


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t\u00a0│├└─|`+-"))
