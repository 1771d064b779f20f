"""What is wrong with the shape of a store of claim pages. `scan` flags it, and `compact` mends what it can."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts import chains
from memory_hygiene.layouts.claim_pages import CEILING_BYTES, CEILING_PAGES
from memory_hygiene.layouts.claim_pages_text import REQUIRED, ClaimPage, wording
from memory_hygiene.layouts.memory import Memory

CEILING = f"{CEILING_PAGES} pages or {CEILING_BYTES // 1024} KB"
_FIX = "`memory-hygiene compact` proposes what can be mended without inventing anything."


def check(memory: Memory) -> Results:
    readable = [page for page in memory.pages if not page.problem and is_claim_file(page.path.name)]
    claims = {page.path: ClaimPage(page.text) for page in readable}
    problems: list[tuple[Path, int, str]] = [
        (page.path, page.line_of(offset), problem) for page in readable for offset, problem in faults(claims[page.path])
    ]
    if memory.only is None:
        paths = {page.path.stem: page.path for page in memory.pages}
        successors = {path.stem: claim.successor for path, claim in claims.items()}
        problems += [(paths[slug], 1, why) for slug, why in cycles(successors).items()]
        problems += [
            (paths[slug], 1, f"its successor {successor} is not a page")
            for slug, successor in successors.items()
            if successor and successor not in paths
        ]
    index, topics = memory.index, 0
    if index and (headings := list(re.finditer(r"^### ", wording(index.text), re.M))):
        topics = len(headings)
        problems.append((index.path, index.line_of(headings[0].start()), f"the index holds {topics} inline topics"))
    findings = [Finding("malformed", "warning", path, line, path.name, why, fix=_FIX) for path, line, why in problems]
    count = (memory.root.entries or 0) + topics
    size = sum(len(page.data) for page in memory.pages) + (len(index.data) if index and topics else 0)
    if memory.only is None and over_ceiling(count, size):
        where = index.path if index else memory.root.path
        message = f"{count} pages of {size / 1024:.0f} KB are over the soft ceiling of {CEILING}"
        findings.append(Finding("over-size", "warning", where, None, where.name, message, fix=_FIX))
    return Results(tuple(findings))


def over_ceiling(pages: int, size: int) -> bool:
    return pages > CEILING_PAGES or size > CEILING_BYTES


def is_claim_file(name: str) -> bool:
    """A folder's own README and an agent's daily notes may lie among the pages."""
    return not re.fullmatch(r"(?i)(?:readme|_?template|\d{4}-\d\d-\d\d)\.\w+", name)


def missing(page: ClaimPage) -> list[str]:
    return [label for label in REQUIRED if not (field := page.field(label)) or not field.value]


def miscounted(page: ClaimPage) -> bool:
    split = page.evidence
    return bool(split.entries) and not split.ambiguous and split.total != page.occurrences


def faults(page: ClaimPage) -> Iterator[tuple[int, str]]:
    """Each with the offset at which it shows."""
    if not page.claim:
        yield 0, "it does not open with `# claim`"
    if absent := missing(page):
        yield 0, f"it has no {', '.join(absent)}"
    if (field := page.field("Occurrences")) and field.value:
        if miscounted(page):
            yield field.start, f"Occurrences is {field.value[:20]}, but Evidence has {page.evidence.total}"
        elif page.evidence.ambiguous and page.evidence.total != page.occurrences:
            yield field.start, "the split of Evidence is ambiguous and does not fit Occurrences; separate it with `·`"
    if (field := page.field("Last confirmed")) and page.get(field.label) and not page.confirmed:
        yield field.start, f"Last confirmed, {field.value[:40]!r}, is not one certain date; write it as YYYY-MM-DD"
    if (field := page.field("Status")) and page.get(field.label) and not page.status:
        yield field.start, f"Status is {field.value[:40]!r}, not active, superseded by a page, or retired"


def cycles(successors: Mapping[str, str]) -> dict[str, str]:
    """For each page whose successors lead back to it, that fault in words."""
    rings, _ = chains.follow({slug: successor for slug, successor in successors.items() if successor})
    return {slug: f"it is in a supersede cycle: {' → '.join([*ring[:10], ring[0]])}" for ring in rings for slug in ring}
