"""`index-dead-link`, `link-dangling` and `orphan`."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from urllib.parse import unquote

from memory_hygiene.changes import unindexing
from memory_hygiene.core.model import Append, Finding, Repair
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.crosspage.guesses import Guesser
from memory_hygiene.crosspage.index_lines import line_for
from memory_hygiene.crosspage.removed_pages import RemovedPages
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import links
from memory_hygiene.pages.links import Link
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt, name_of
from memory_hygiene.repo.surroundings import Surroundings

_MOST = 50  # links to one target that one proposal mends
# Shell tests, arrays, templates and attachments, all of which also stand between double brackets.
_NOT_A_NAME = r"""^[-!:\d\s,.]+$|^[-!:]|[$="{}<>*•…]|\.\.\.|^'|\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|canvas)$"""


def check(graph: Graph, shared: set[Path], around: Surroundings, removed: RemovedPages) -> Iterator[Finding]:
    memory, guesser = graph.memory, Guesser(graph.memory.pages)
    index = memory.index if memory.layout.index_required else None
    reached = [index.path] if index else []
    broken: dict[tuple[Path, str, str], list[Link]] = defaultdict(list)
    for page, link in graph.incoming[None]:
        broken[page.path, link.style, link.target].append(link)
    for (path, _, _), same in broken.items():
        page = memory.by_path[path]
        if _is_dead(memory, page, same[0], path in shared, around):
            meant = guesser.meant(page, same[0], surely=page is index)
            reached += [meant] if meant and page is index else []
            proof = removed.proof(same[0].target) if same[0].style == "wiki" and not meant else ""
            is_unwritten = same[0].style == "wiki" and not meant and not proof
            if is_unwritten and (page is not index or unindexing.in_prose(page, same, None) == same):
                yield _unwritten(page, same[0])
            elif page is index:
                yield _dead_line(memory, page, same, meant)
            else:
                yield _dangling(memory, page, same, meant, proof)
    if memory.layout.index_required and not (index and index.problem) and _is_whole(memory):
        yield from _orphans(memory, graph.reachable(reached))


def _is_whole(memory: Memory) -> bool:
    """False for one file or subfolder of a store, whose index lies elsewhere."""
    root = memory.root
    return not root.single_file and (root.index is not None or memory.layout.matches(root.path))


def _is_dead(memory: Memory, page: Page, link: Link, is_shared: bool, around: Surroundings) -> bool:
    """Only when every place that the link could mean was looked at."""
    root, target = memory.root, link.target
    if link.style != "file":
        ours = link.style in memory.layout.link_styles
        partial = root.single_file or not memory.layout.matches(root.path)
        if not ours or partial or re.search(_NOT_A_NAME, target):
            return False
        if "/" not in target:
            return True
    if re.search(r"^[~/\\]|^\w+:|[${}<>*•…]", target):
        return False
    bounds = [root.folder, *([root.project] if root.project else [])]
    for spelling in {target, unquote(target).replace("\\", "/"), target if link.style == "file" else f"{target}.md"}:
        beside = Path(os.path.normpath(page.path.parent / spelling))
        answers = [around.exists(beside, bound) for bound in bounds]
        if any(answers) or all(answer is None for answer in answers):
            return False
        # Agents also write a link as seen from the top of the store or of the project.
        places = {Path(os.path.normpath(bound / spelling)): bound for bound in bounds}
        if any(starmap(around.exists, places.items())):
            return False
        if around.repo and any(around.repo.is_elsewhere(place, is_shared) for place in (beside, *places)):
            return False
    return True


def _dead_line(memory: Memory, index: Page, same: list[Link], meant: Path | None) -> Finding:
    link = same[0]
    fix = f"point the line at {name_of(meant, memory.root)}" if meant else f"drop the index's link to {link.target}"
    same = same[:_MOST]
    edits = tuple(
        [links.retarget(index, each, meant) for each in same] if meant else unindexing.edits(index, same, None)
    )
    return Finding(
        "index-dead-link",
        "error",
        index.path,
        index.line_of(link.start),
        link.target,
        f"the index links to {link.target}, which does not exist",
        excerpt(index, link.start),
        f"{fix[0].upper()}{fix[1:]}.",
        repair=Repair("update", edits, f"{fix}: {link.target} does not exist" if meant else f"{fix}, which is gone"),
    )


def _unwritten(page: Page, link: Link) -> Finding:
    """Claude Code asks for such links, to mark what is worth writing down later."""
    message, fix = f"the link to {link.target} names a page that is not written yet", "Write it when there is need."
    line, evidence = page.line_of(link.start), excerpt(page, link.start)
    return Finding("link-dangling", "note", page.path, line, link.target, message, evidence, fix)


def _dangling(memory: Memory, page: Page, same: list[Link], meant: Path | None, proof: str) -> Finding:
    link = same[0]
    name = name_of(meant, memory.root) if meant else ""
    edits = tuple(links.retarget(page, each, meant) for each in same[:_MOST]) if meant else ()
    return Finding(
        "link-dangling",
        "note" if memory.layout.is_journal(page) else "warning",
        page.path,
        page.line_of(link.start),
        link.target,
        f"the link to {link.target} resolves to no page" + (proof and f": {proof}"),
        excerpt(page, link.start),
        f"Point it at {name}." if meant else "Write that page, or remove the link.",
        repair=Repair("update", edits, f"point the link to {link.target} at {name}") if meant else None,
    )


def _orphans(memory: Memory, reached: set[Path]) -> Iterator[Finding]:
    index = memory.index
    index_path = index.path if index else memory.root.path / INDEX
    for page in memory.pages:
        unwanted = (
            memory.layout.is_superseded(page) or page.path.stem.lower() == "readme" or memory.layout.is_journal(page)
        )
        if page.path in reached or page.problem or unwanted:
            continue
        name = name_of(page.path, memory.root)
        yield Finding(
            "orphan",
            "warning",
            page.path,
            None,
            name,
            "no chain of links from the index reaches this page",
            f"neither {index_path.name} nor a page that it leads to names {name}" if index else f"there is no {INDEX}",
            f"Add a line for it to {index_path.name}.",
            repair=Repair("index", (Append(index_path, line_for(page, index_path, index)),)),
        )
