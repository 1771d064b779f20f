"""`index-overflow`: Claude Code loads only the start of its index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memory_hygiene.core.model import Finding
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.quoting import clip

if TYPE_CHECKING:
    from memory_hygiene.crosspage.graph import Graph

LINES = 200
UNITS = 25_000  # of UTF-16


class Row(NamedTuple):
    number: int  # of its line in the file
    text: str


def check(memory: Memory, graph: Graph | None = None) -> Iterator[Finding]:
    """With a graph, the finding has a repair."""
    index = memory.index
    if index is None or index.problem or not memory.layout.cuts_index:
        return
    rows = loaded(index.text, index.body_start)
    fitting = fit(rows)
    if fitting == len(rows):
        return
    repair = None
    if graph:
        from memory_hygiene.crosspage.shortening import shorten

        repair = shorten(graph, index, rows)
    cut = next(row for row in rows[fitting:] if row.text.strip())
    size = sum(units(row.text) + 1 for row in rows) - 1
    limit = f"{LINES} lines, and it has {len(rows):,}" if fitting == LINES else f"{UNITS:,} characters of {size:,}"
    yield Finding(
        "index-overflow",
        "warning",
        index.path,
        cut.number,
        index.path.name,
        f"the agent does not load the index from line {cut.number} on: it reads {limit}",
        f"the first line that is cut: {clip(cut.text)}",
        "Shorten the lines, or move a section to a page of its own and link to that.",
        repair=repair,
    )


def loaded(text: str, body_start: int) -> list[Row]:
    """The lines that count: none of the frontmatter or of comments, and no blank ones at either end."""
    # NUL cannot occur in a page, so it can mark where a comment stood.
    body = re.sub(r"(?s)<!--.*?(-->|\Z)", _without_comment, text[body_start:])
    numbered = enumerate(body.split("\n"), text.count("\n", 0, body_start) + 1)
    rows = [Row(at, line.replace("\0", "")) for at, line in numbered if "\0" not in line or line.strip("\0 \t")]
    filled = [at for at, row in enumerate(rows) if row.text.strip()]
    return rows[filled[0] : filled[-1] + 1] if filled else []


def fit(rows: list[Row], lines: int = LINES, size: int = UNITS) -> int:
    """How many rows are loaded whole."""
    used = -1
    for count, row in enumerate(rows):
        used += units(row.text) + 1
        if count == lines or used > size:
            return count
    return len(rows)


def units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _without_comment(comment: re.Match[str]) -> str:
    return "\0" + "\n\0" * comment[0].count("\n") if comment[1] else comment[0]
