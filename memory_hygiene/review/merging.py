"""Decides which of two like pages stays, and makes the edits that retire the other."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.claims.blocks import outline_of
from memory_hygiene.model import Archive, Edit, Finding, Repair, Splice
from memory_hygiene.pages import links
from memory_hygiene.pages.page import Page
from memory_hygiene.review import likeness, roles
from memory_hygiene.review.duplicates import Finder, Pair, by_design, finding
from memory_hygiene.review.graph import Graph
from memory_hygiene.review.quoting import name_of

_LONGEST = 40_000  # characters; a merge of more is nothing that a person can review


def check(graph: Graph, finder: Finder) -> Iterator[Finding]:
    """No page leaves twice, and none that another is merged into leaves."""
    memory = graph.memory
    leaving: set[Path] = set()
    staying: set[Path] = set()

    def standing(page: Page) -> tuple[bool, bool, bool, int, int, int]:
        fixed = roles.is_protected(memory, page) or not memory.store.may_archive(page) or page.linked
        size, linked = len(" ".join(page.body.split())), len(graph.incoming.get(page.path, ()))
        return fixed, page.path in staying, not page.get("expires"), size, linked, -len(page.path.name)

    for group in finder.groups():
        kept = max(group, key=standing)
        staying.add(kept.path)
        for extra in (page for page in group if page is not kept):
            leaving.add(extra.path)
            yield finding(memory, extra, kept, Pair(kept, extra, 1), _repair(graph, extra, kept, exact=True))
    for pair in sorted(finder.pairs(set(leaving)), key=lambda pair: (not pair.sure, -pair.score)):
        kept, extra = sorted(pair[:2], key=standing, reverse=True)
        if leaving.isdisjoint((kept.path, extra.path)) and extra.path not in staying and not by_design(memory, pair):
            leaving.add(extra.path)
            staying.add(kept.path)
            yield finding(memory, extra, kept, pair, _repair(graph, extra, kept, exact=False) if pair.sure else None)


def _repair(graph: Graph, extra: Page, kept: Page, *, exact: bool) -> Repair | None:
    memory = graph.memory
    if roles.is_protected(memory, extra) or not memory.store.may_archive(extra):
        return None
    name = name_of(kept.path, memory.root)
    edits: tuple[Edit, ...] = (Archive(extra.path, extra.digest), *_relinks(graph, extra, kept))
    # A relative link means something else from another folder.
    if extra.path.parent != kept.path.parent and any(link.style == "file" for link, _ in graph.outgoing[extra.path]):
        return None
    if exact:
        return Repair("archive", edits)
    if extra.secrets or len(extra.text) + len(kept.text) > _LONGEST:
        return None
    if not (rest := _only_in(graph, extra, kept)):
        return Repair("merge", edits, f"merge it into {name}, which already says all of it")
    if roles.is_protected(memory, kept):
        return None
    end, gap = len(kept.text), "\n" * (2 - len(kept.text[-2:]) + len(kept.text[-2:].rstrip("\n")))
    added = kept.splice(end, end, f"{gap}{rest}\n")
    return Repair("merge", (added, *edits), f"merge it into {name}: what only it says is added there")


def _relinks(graph: Graph, extra: Page, kept: Page) -> Iterator[Splice]:
    """The proposer drops the index's link, unless it is the only one that leads to either page."""
    index = graph.memory.index if graph.memory.store.index_required else None
    indexed = index is not None and any(page is index for page, _ in graph.incoming.get(kept.path, ())[-1:])
    for page, link in graph.incoming.get(extra.path, ()):
        if page is not extra and not page.linked and not (page is index and indexed):
            yield links.retarget(page, link, kept.path)


def _only_in(graph: Graph, extra: Page, kept: Page) -> str:
    """The blocks of `extra` that have a term which no single block of `kept` has with the rest."""
    theirs = outline_of(kept)
    said = [set(likeness.terms(theirs.text_of(block))) for block in theirs.blocks if block.kind != "front"]
    ours, text = outline_of(extra), _without_self_links(graph, extra, kept)
    dropped: set[int] = set()
    for block in ours.blocks:
        terms = set(likeness.terms(ours.text_of(block)))
        title = block.kind == "heading" and not extra.text[extra.body_start : block.start].strip("# \t\n")
        repeated = block.kind in ("text", "item") and any(terms <= each for each in said)
        if title or repeated:
            dropped.update(range(extra.line_of(block.start), extra.line_of(block.end) + 1))
    first = extra.line_of(extra.body_start)
    lines = [line for number, line in enumerate(text.split("\n")[first - 1 :], first) if number not in dropped]
    rest = re.sub(r"\A\s*\n|(?<=\n\n)\n+(?!\s)", "", "\n".join(lines)).rstrip()
    return rest if any(line.strip() and not line.startswith("#") for line in lines) and rest not in kept.body else ""


def _without_self_links(graph: Graph, extra: Page, kept: Page) -> str:
    text = extra.text
    for link, target in reversed(graph.outgoing[extra.path]):
        if target == extra.path:
            splice = links.retarget(extra, link, kept.path)
            text = text[: splice.start] + splice.text + text[splice.end :]
    return text
