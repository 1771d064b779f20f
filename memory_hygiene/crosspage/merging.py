"""Decides which of two like pages stays, and makes the edits that retire the other."""

from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.changes import unindexing
from memory_hygiene.core.model import Archive, Edit, Finding, Repair, Splice
from memory_hygiene.crosspage import carrying, roles
from memory_hygiene.crosspage.duplicates import Finder, Pair, by_design, finding
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.pages import lifecycle, links
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import name_of

_LONGEST = 40_000  # characters; a merge of more is nothing that a person can review


def check(graph: Graph, finder: Finder) -> Iterator[Finding]:
    """No page leaves twice, and none that another is merged into leaves."""
    memory = graph.memory
    leaving: set[Path] = set()
    staying: set[Path] = set()
    growing: set[Path] = set()

    def standing(page: Page) -> tuple[bool, bool, bool, int, int, int]:
        fixed = roles.is_protected(memory, page) or not memory.layout.may_archive(page) or page.linked
        size, linked = len(" ".join(page.body.split())), len(graph.incoming.get(page.path, ()))
        return fixed, page.path in staying, not lifecycle.value(page, "expires"), size, linked, -len(page.path.name)

    for group in finder.groups():
        kept = max(group, key=standing)
        staying.add(kept.path)
        for extra in (page for page in group if page is not kept):
            leaving.add(extra.path)
            yield finding(memory, extra, kept, Pair(kept, extra, 1), _repair(graph, extra, kept, growing, exact=True))
    for pair in sorted(finder.pairs(set(leaving)), key=lambda pair: (not pair.sure, -pair.score)):
        kept, extra = sorted(pair[:2], key=standing, reverse=True)
        if leaving.isdisjoint((kept.path, extra.path)) and extra.path not in staying and not by_design(memory, pair):
            leaving.add(extra.path)
            staying.add(kept.path)
            repair = _repair(graph, extra, kept, growing, exact=False) if pair.sure else None
            yield finding(memory, extra, kept, pair, repair)


def _repair(graph: Graph, extra: Page, kept: Page, growing: set[Path], *, exact: bool) -> Repair | None:
    memory = graph.memory
    if roles.is_protected(memory, extra) or not memory.layout.may_archive(extra):
        return None
    name = name_of(kept.path, memory.root)
    edits: tuple[Edit, ...] = (Archive(extra.path, extra.digest), *_relinks(graph, extra, kept))
    # A relative link means something else from another folder.
    if extra.path.parent != kept.path.parent and any(link.style == "file" for link, _ in graph.outgoing[extra.path]):
        return None
    if not exact and (extra.secrets or len(extra.text) + len(kept.text) > _LONGEST):
        return None
    # The same body may stand under another description, or be nested in another way.
    rest = carrying.only_in(extra, kept, _without_self_links(graph, extra, kept))
    if exact and not rest:
        return Repair("archive", edits)
    if not rest:
        return Repair("merge", edits, f"merge it into {name}, which already says all of it")
    # A second addition would fall under the headings of the first, so it waits for the next run.
    if roles.is_protected(memory, kept) or kept.path in growing:
        return None
    growing.add(kept.path)
    end, gap = len(kept.text), "\n" * (2 - len(kept.text[-2:]) + len(kept.text[-2:].rstrip("\n")))
    added = kept.splice(end, end, f"{gap}{rest}\n")
    return Repair("merge", (added, *edits), f"merge it into {name}: what only it says is added there")


def _relinks(graph: Graph, extra: Page, kept: Page) -> Iterator[Splice]:
    """The proposer drops the index's entry, unless it is the only one that leads to either page."""
    index = graph.memory.index if graph.memory.layout.index_required else None
    indexed = index is not None and any(page is index for page, _ in graph.incoming.get(kept.path, ())[-1:])
    incoming = graph.incoming.get(extra.path, ())
    prose = unindexing.in_prose(index, [link for page, link in incoming if page is index], extra) if index else []
    for page, link in incoming:
        if page is not extra and not page.linked and not (page is index and indexed and link not in prose):
            yield links.retarget(page, link, kept.path)


def _without_self_links(graph: Graph, extra: Page, kept: Page) -> str:
    text = extra.text
    for link, target in reversed(graph.outgoing[extra.path]):
        if target == extra.path:
            splice = links.retarget(extra, link, kept.path)
            text = text[: splice.start] + splice.text + text[splice.end :]
    return text
