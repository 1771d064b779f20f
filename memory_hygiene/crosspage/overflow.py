"""`index-overflow`: Claude Code loads only the start of its index.

The repair is a shorter index from which every page can still be reached. What it trims goes to the archive.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from memory_hygiene.changes.edits import spliced
from memory_hygiene.core.model import Append, Finding, Repair, Splice
from memory_hygiene.crosspage import roles
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.index_limit import LINES, UNITS, Row, fit, loaded, units
from memory_hygiene.pages.links import Link
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip

# Short of the limits, so that the next few pages still fit.
_LINES, _UNITS = LINES - 10, UNITS - 1000
_PER_LINE = 5
_WHOLE = 10**6
_HOOK_WIDTHS = (_WHOLE, UNITS, 200, 150, 120, 100, 80, 60, 40)  # at UNITS, only comments go
_COMMENT = re.compile(r"[ \t]*<!--(?!\s*memory-hygiene:).*?-->")


def check(memory: Memory, graph: Graph | None = None) -> Iterator[Finding]:
    """With a graph, the finding has a repair."""
    index = memory.index
    if index is None or index.problem or not memory.layout.cuts_index:
        return
    rows = loaded(index.text, index.body_start)
    fitting = fit(rows)
    if fitting == len(rows):
        return
    cut = next(row for row in rows[fitting:] if row.text.strip())
    size = sum(units(row.text) + 1 for row in rows) - 1
    limit = f"{LINES} lines, and it has {len(rows):,}" if fitting == LINES else f"{UNITS:,} characters of {size:,}"
    hidden = sum(units(comment) for row in rows for comment in _COMMENT.findall(row.text))
    limit += f", {hidden:,} of them in comments, which count within a line" if hidden and fitting < LINES else ""
    yield Finding(
        "index-overflow",
        "warning",
        index.path,
        cut.number,
        index.path.name,
        f"the agent does not load the index from line {cut.number} on: it reads {limit}",
        f"the first line that is cut: {clip(cut.text)}",
        "Shorten the lines, or move a section to a page of its own and link to that.",
        repair=_shortening(graph, index, rows) if graph else None,
    )


def _shortening(graph: Graph, index: Page, rows: list[Row]) -> Repair | None:
    """Folds the last links together, drops comments and clips long lines. Failing that, the tail becomes a page."""
    if index.secrets:  # its text is masked, and must not be copied
        return None
    on_line: dict[int, list[tuple[Link, Path | None]]] = defaultdict(list)
    for link, target in graph.outgoing[index.path]:
        on_line[index.line_of(link.start)].append((link, target))
    # Other proposals may be about a line with a dead link, so it is left as it is.
    dead = {number for number, found in on_line.items() if not all(target for _, target in found)}
    simple = {
        row.number: on_line[row.number]
        for row in rows
        if on_line.get(row.number) and row.number not in dead and row.text == index.lines[row.number - 1]
        if row.text.count("<!--") == row.text.count("-->")
    }
    folds, folded = _folds(graph, index, simple, len(rows) - _LINES)
    for width in _HOOK_WIDTHS if len(rows) <= LINES * _PER_LINE else ():
        clips = (
            _clipped(index, number, found[-1][0], width) for number, found in simple.items() if number not in folded
        )
        edits = [*folds, *filter(None, clips)]
        after = loaded(spliced(index.text, edits), index.body_start)
        if fit(after, _LINES, _UNITS) == len(after):
            return Repair("update", tuple(edits), "shorten the index so that it loads whole; every link stays")
    return _tail_moved(index, rows, dead)


def _folds(
    graph: Graph, index: Page, simple: dict[int, list[tuple[Link, Path | None]]], excess: int
) -> tuple[list[Splice], set[int]]:
    """Joins neighbouring bullets from the end upwards. A person's rule keeps its line, as that is what gets read."""

    def foldable(number: int) -> bool:
        if len(found := simple.get(number, [])) != 1 or not (target := found[0][1]):
            return False
        has_children = index.lines[number : number + 1] and index.lines[number][:1] in (" ", "\t")
        is_rule = roles.is_protected(graph.memory, graph.memory.by_path[target])
        return bool(re.match(r"[-*+] ", index.lines[number - 1])) and not has_children and not is_rule

    edits, folded = [], set[int]()
    for last in reversed(simple):
        if excess > 0 and last not in folded and foldable(last):
            first = last
            while last - first < min(excess, _PER_LINE - 1) and foldable(first - 1):
                first -= 1
            if first < last:
                kept = (index.text[link.start : link.end] for at in range(first, last + 1) for link, _ in simple[at])
                line = index.lines[first - 1][:2] + " · ".join(kept) + "\n"
                edits.append(index.splice(*index.line_span(first, last), line, keep=True))
                folded.update(range(first, last + 1))
                excess -= last - first
    return edits, folded


def _clipped(index: Page, number: int, link: Link, width: int) -> Splice | None:
    """The words after the link, without comments. A line that silences a rule is not clipped."""
    line = index.lines[number - 1]
    hook = line[link.end - index.line_starts[number - 1] :]
    if width == _WHOLE or line.rstrip().endswith("|"):
        return None
    words = hook if "`<!--" in hook else _COMMENT.sub("", hook)
    if len(words) <= width + 10 or ".md" in words or "<!--" in words:
        return index.splice(link.end, link.end + len(hook), words, keep=True) if words != hook else None
    short = clip(words, width)
    if short.count("`") % 2:
        short = short.rpartition("`")[0].rstrip() + "…"
    return index.splice(link.end, link.end + len(hook), " " * hook[0].isspace() + short, keep=True)


def _tail_moved(index: Page, rows: list[Row], dead: set[int]) -> Repair | None:
    names = (index.path.with_name(f"index-continued{f'-{at}' if at > 1 else ''}.md") for at in count(1))
    hub = next(path for path in names if not os.path.lexists(path))
    staying = dead if len(dead) <= 5 else set()
    fitting = fit(rows, _LINES - 5, _UNITS - 200)
    # Cut before a heading if one is near, and never inside fenced code.
    code = (block for block in index.outline.blocks if block.kind == "code")
    fenced = {line for block in code for line in range(index.line_of(block.start), index.line_of(block.end) + 2)}
    places = [row for row in rows[: fitting + 1] if row.number not in fenced] or rows[:1]
    first = next((row for row in reversed(places[-30:]) if row.text.startswith("#")), places[-1]).number
    last = rows[-1].number
    edits, moved, start = list[Splice](), list[str](), first
    for stop in (*sorted(number for number in staying if number > first), last + 1):
        if start < stop:
            span = index.line_span(start, stop - 1)
            pointer = "" if edits else f"- [The rest of this index]({hub.name})\n"
            edits.append(index.splice(*span, pointer, keep=True))
            moved.append(index.text[span[0] : span[1]])
        start = stop + 1
    after = loaded(spliced(index.text, edits), index.body_start)
    if fit(after) < len(after):
        return None
    head = f"---\nname: {hub.stem}\ndescription: The rest of {index.path.name}\nmetadata:\n  type: reference\n---\n\n"
    page = Append(hub, head + "".join(moved).removesuffix("\n") + "\n")
    return Repair(
        "update", (*edits, page), f"move the index from line {first} on to {hub.name}, so that it loads whole"
    )
