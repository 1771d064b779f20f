"""`malformed`: a page whose successor is missing, and pages that supersede each other."""

from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core.model import Finding
from memory_hygiene.crosspage.frontmatter import line_of_key
from memory_hygiene.crosspage.graph import Graph
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import name_of


def successors(graph: Graph) -> dict[Path, list[Path]]:
    """The pages that directly replace each page, by the word of either."""
    found: dict[Path, list[Path]] = {}
    for page in graph.memory.pages:
        for older in filter(None, (graph.named(page, name) for name in lifecycle.predecessors(page))):
            found.setdefault(older, []).append(page.path)
        for newer in filter(None, (graph.named(page, name) for name in lifecycle.successors(page))):
            found.setdefault(page.path, []).append(newer)
    return found


def check(graph: Graph) -> Iterator[Finding]:
    memory = graph.memory
    for page in memory.pages if not memory.root.single_file else ():
        # A page that was superseded may well be in the archive by now, so only a successor can be missing.
        for name in (name for name in lifecycle.successors(page) if not graph.named(page, name)):
            message = f"it is superseded by {name}, which is no page here"
            yield _malformed(page, name, message, f"superseded_by: {name}", "Name the page that replaces it.")
    for cycle in _cycles(successors(graph)):
        names = [name_of(path, memory.root) for path in cycle]
        chain = " → ".join([*names[:8], *["…"][: len(names) > 8], names[0]])
        for path, name in zip(cycle, names, strict=True):
            message = "it is in a supersede cycle, so none of those pages is current"
            yield _malformed(memory.by_path[path], name, message, chain, "Keep only the link to the current page.")


def _malformed(page: Page, subject: str, message: str, evidence: str, fix: str) -> Finding:
    line = line_of_key(page, "superseded[_-]by") or line_of_key(page, "supersedes")
    return Finding("malformed", "warning", page.path, line, subject, message, evidence, fix)


def _cycles(successors: dict[Path, list[Path]]) -> Iterator[list[Path]]:
    """Each page is given in one cycle at most."""
    done: set[Path] = set()
    for start in successors:
        trail = {start: iter(successors[start])} if start not in done else {}
        while trail:
            path = next(reversed(trail))
            following = next(trail[path], None)
            if following is None:
                done.add(path)
                del trail[path]
            elif following in trail:
                cycle = [trail.popitem()[0]]
                while cycle[-1] != following:
                    cycle.append(trail.popitem()[0])
                done.update(cycle)
                yield cycle[::-1]
            elif following not in done:
                trail[following] = iter(successors.get(following, ()))
