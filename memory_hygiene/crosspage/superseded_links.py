"""`link-superseded`: a live page sends its reader to a page that has been replaced or has ended."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.changes import unindexing
from memory_hygiene.core.model import Finding, Repair, Splice
from memory_hygiene.crosspage import roles, succession
from memory_hygiene.crosspage.graph import NAMED_FILE, Graph
from memory_hygiene.pages import lifecycle, links
from memory_hygiene.pages.links import Link
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import excerpt, name_of
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.text import words

_MOST = 50  # links to one page that one proposal mends
_HISTORY = (
    r"(?i)\b(?:old(?:er)?|former(?:ly)?|earlier|previous(?:ly)?|prior|original(?:ly)?|legacy|histor\w+"
    r"|supersede[sd]?|superseding|replace[sd]|replacing|retired|obsolete|outdated|deprecated"
    r"|predecessor|used to|no longer|instead of|unlike|(?:migrated|moved|switched)(?: \w+)? from"
    r"|(?:do not|don['’]t|never) (?:follow|use|read))\b"
)
# These also tell of orders and jobs, so they count for nothing against "follow the page".
_MAYBE_HISTORY = r"(?i)\b(?:background|archived|closed|abandoned|was|were|had)\b"
_ORDERS = r"(?i)(?:^|[,;:] )\W*(?:then |always |please )?(?:follow|use|apply|do as) (?:the \w+ (?:in|of|from) )?\W*$"
_OF_THE_PAST = r"(?i)\b(?:histor\w+|supersede[sd]|retired|obsolete|deprecated|archived?|previous(?:ly)?|replaces)\b"


def check(graph: Graph) -> Iterator[Finding]:
    memory = graph.memory
    if memory.layout.labelled:  # `compact` sees to claim pages and their links
        return
    successors = _successors(graph)
    ended = [(page, ending) for page in memory.pages if (ending := _ending(page, successors))]
    named = _named(graph) if ended else {}
    for old, ending in ended:
        if old.path in (chain := _chain(old.path, successors)):
            continue  # a cycle is `malformed`
        current = [memory.by_path[path] for path in chain if not _ending(memory.by_path[path], successors)]
        citing: dict[Path, list[Link]] = defaultdict(list)
        for page, link in (*graph.incoming.get(old.path, ()), *named.get(old.path, ())):
            # A successor has every reason to name what it replaced.
            if page is not old and page.path not in chain:
                citing[page.path].append(link)
        for path, found in citing.items():
            page = memory.by_path[path]
            if not roles.speaks_now(memory, page) or _ending(page, successors):
                continue
            if page is memory.index or roles.is_hub(page):  # to list a page is not to lean on it
                found = unindexing.in_prose(page, found, old)
            reader = Reader(page)
            if found := [link for link in found if not _is_history(graph, reader, link, chain)]:
                readable = [each for each in current if roles.audience(memory, each) == roles.audience(memory, old)]
                yield _finding(graph, page, found[:_MOST], old, ending, readable)


def _named(graph: Graph) -> dict[Path | None, list[tuple[Page, Link]]]:
    """An agent follows a bare file name as readily as a link."""
    found = defaultdict(list)
    for page in (each for each in graph.memory.pages if ".md" in each.body and not roles.is_hub(each)):
        outline, written = page.outline, [link for link, _ in graph.outgoing[page.path]]
        for name in re.compile(NAMED_FILE).finditer(page.text, page.body_start):
            link = Link("file", name[0], *name.span(), *name.span())
            if outline.is_prose(link.start) and not any(each.start <= link.start < each.end for each in written):
                found[graph.resolver.resolve(page.path, link)].append((page, link))
    return found


def _successors(graph: Graph) -> dict[Path, list[Path]]:
    """Also from a first line such as "Superseded by [[new]]"."""
    found = succession.successors(graph)
    for page in graph.memory.texts:
        if page.path not in found and (ended := lifecycle.says_ended(page)):
            told = (
                (page.text[max(0, link.start - 40) : link.start], link, to) for link, to in graph.outgoing[page.path]
            )
            for before, link, target in told:
                if target and link.target in ended and re.search(r"(?i)(?:superseded|replaced) by\W*$", before):
                    found.setdefault(page.path, []).append(target)
    return found


def _ending(page: Page, successors: dict[Path, list[Path]]) -> str:
    """What says that the page is not current. Empty if it is."""
    if ended := lifecycle.says_ended(page):
        return ended
    if lifecycle.is_superseded(page):
        return f"status: {page.get('status')}"
    return "a later page supersedes it" if page.path in successors else ""


def _chain(start: Path, successors: dict[Path, list[Path]]) -> list[Path]:
    """Every page that follows on this one."""
    found = dict.fromkeys(successors.get(start, ()))
    waiting = list(found)
    while waiting:
        later = [path for path in successors.get(waiting.pop(), ()) if path not in found]
        found |= dict.fromkeys(later)
        waiting += later
    return list(found)


def _is_history(graph: Graph, reader: Reader, link: Link, chain: list[Path]) -> bool:
    page, outline = reader.page, reader.outline
    start, end = outline.sentence_at(link.start)
    beside = [(each, target) for each, target in graph.outgoing[page.path] if start <= each.start < end]
    if any(target in chain for _, target in beside):
        return True
    # A page's name, such as `queue-old`, says nothing about how the sentence means it.
    wording = outline.plain[start:end]
    for each in (link, *(each for each, _ in beside)):
        wording = wording.replace(each.target, "x").replace(Path(each.target).stem or "x", "x")
    block = outline.block_at(link.start)
    above = (*outline.lead_ins(block), *outline.headings(block)) if block else ()
    titles = (outline.text_of(each) for each in above if len(outline.text_of(each)) < 80)
    if re.search(_HISTORY, wording) or any(re.search(_OF_THE_PAST, title) for title in titles):
        return True
    reading = reader.read(link.start, link.end)
    if re.search(_ORDERS, page.text[start : link.start]):
        return bool(reading.past) and (reading.scope in ("page", "section") or "~~" in page.text[start:end])
    return bool(reading.past or re.search(_MAYBE_HISTORY, wording))


def _repeats(page: Page, link: Link, old: Page, new: Page) -> bool:
    """Whether the sentence retells the old page. A new link would credit the successor with what it does not say."""
    start, end = page.outline.sentence_at(link.start)
    told = set(words.terms(f"{page.text[start : link.start]} {page.text[link.end : end]}"))
    outdated = told.intersection(words.terms(old.body)).difference(words.terms(new.text))
    return (
        len(outdated) > 1 and len(outdated) * 2 >= len(told) and not re.search(_ORDERS, page.text[start : link.start])
    )


def _finding(graph: Graph, page: Page, found: list[Link], old: Page, ending: str, current: list[Page]) -> Finding:
    root, link = graph.memory.root, found[0]
    name, instead = name_of(old.path, root), " and ".join(name_of(each.path, root) for each in current[:5])
    # The successor need not have the same headings.
    is_plain = all(page.text[each.target_end : each.target_end + 1] != "#" for each in found)
    repair = None
    if len(current) == 1 and is_plain and not any(_repeats(page, each, old, current[0]) for each in found):
        edits = tuple(edit for each in found for edit in _pointed(graph, page, each, old, current[0]))
        repair = Repair("update", edits, f"point the link to {name} at {instead}, which supersedes it")
    # A closed ticket or incident is still a fair thing to cite.
    is_closed = not current and "closed" in ending.lower()
    return Finding(
        "link-superseded",
        "note" if is_closed else "warning",
        page.path,
        page.line_of(link.start),
        link.target,
        f"it leans on {name}, which " + (f"is superseded by {instead}" if current else "is no longer current"),
        f"{excerpt(page, link.start)}\n{name}: {ending}",
        f"Point the link at {instead}." if current else "Say what holds now, or say that the link is history.",
        repair=repair,
    )


def _pointed(graph: Graph, page: Page, link: Link, old: Page, new: Page) -> Iterator[Splice]:
    """A label that only repeats the old page's name changes too, except in a person's own words."""
    label = (
        page.text[link.start + 1 : link.target_start - 2]
        if link.style == "file" and link.start < link.target_start
        else ""
    )
    names = {old.get("name"): new.path.stem, old.path.stem: new.path.stem, old.path.name: new.path.name}
    if (
        label
        and label in names
        and not roles.is_protected(graph.memory, page)
        and not re.search(r"[][]", new.path.name)
    ):
        yield page.splice(link.start + 1, link.target_start - 2, names[label])
    yield links.retarget(page, link, new.path)
