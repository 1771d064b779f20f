"""Where a page lists a folder's content: a directory drawing, or bullets and rows that each open with a file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames
from memory_hygiene.text.markdown import Block

_DRAWN = re.compile(r"([ \t\xa0│┃|├┣└┗─━┬`+*\\-]*+)(?:[📁📂📄] ?)?([^\s,#]+)(.*)")
_NAME = re.compile(r"/?[\w.@+()\[\]$-]+(?:/[\w.@+()\[\]$-]+)*/?")
_A_NOTE = re.compile(r"$|\s{2}|\s*(?:#|//|←|<-|→|->|[-–—:(\[,]|[^\w\s=])")
_LISTED = re.compile(r"\s*(?:\*\*`?|`)([^\s`*:]+)(?:`|:?\*\*)|\s*([\w.-]+/|[\w/.-]+\.\w+)(?=:? |$)")
_DRAWING_LANGUAGES = (*tokens.SHELLS, "text", "txt", "plaintext", "plain", "tree", "markdown", "md")


class Entry(NamedTuple):
    start: int
    end: int
    path: str  # from the listing's top, without a final slash
    parent: str  # the path of the entry that it stands under
    note: str  # the rest of its line


class Listing(NamedTuple):
    block: Block  # the fence, or the first bullet
    entries: list[Entry]


def read(statements: Statements) -> list[Listing]:
    return statements.once(_all)


def _all(statements: Statements) -> list[Listing]:
    fences = (each for each in statements.outline.blocks if each.kind == "code" and each.language in _DRAWING_LANGUAGES)
    found = [*(Listing(each, _drawn(statements, each)) for each in fences), *_bulleted(statements)]
    return [each for each in found if len(each.entries) >= 2 + (each.block.kind != "code")]


def _drawn(statements: Statements, block: Block) -> list[Entry]:
    text, entries, others = statements.page.text, list[Entry](), 0
    above: list[tuple[int, str | None]] = []  # each open folder's column and path; None under a placeholder
    if not re.search(r"(?m)[├└┣┗]|[|`+]--|\w/(?:\s|$)", text[block.start : block.end]):
        return []
    for start, end in statements.outline.sentences(block):
        line = _DRAWN.match(text, start, end)
        if not line or not re.search(r"\w|^\.$", line[2]):
            continue
        name, column = line[2].rstrip(":"), len(line[1].expandtabs(4))
        is_marked = name.endswith("/") or filenames.extension(name) in filenames.KNOWN
        if not (_A_NOTE.match(line[3]) or is_marked):
            others += 1
            continue
        while above and above[-1][0] >= column:
            above.pop()
        parent = above[-1][1] if above else ""
        is_plain = _NAME.fullmatch(name) and ".." not in name and parent is not None
        path = f"{parent}/{name.removeprefix('./').strip('/')}".strip("/") if is_plain and name != "." else ""
        above.append((column, path if is_plain or not above else None))
        if path and (is_marked or line[1].strip()):
            entries.append(Entry(line.start(2), line.start(2) + len(name), path, parent or "", line[3]))
    marked = sum(text[each.end - 1] == "/" or "." in each.path for each in entries)
    return entries if len(entries) > others and marked * 2 >= len(entries) else []


def _bulleted(statements: Statements) -> Iterator[Listing]:
    text = statements.page.text
    paths: dict[Block | None, tuple[str, Block]] = {}  # of each bullet, with the first of its list
    firsts: dict[tuple[Block | None, Block | None], Block] = {}
    entries = defaultdict[Block, list[Entry]](list)
    for block in (each for each in statements.outline.blocks if each.kind in ("item", "row")):
        found = _LISTED.match(text, block.start, block.end)
        if not found or not _NAME.fullmatch(name := found[found.lastindex or 0]) or ".." in name:
            continue
        parent, first = paths.get(block.lead) or ("", firsts.setdefault((block.lead, block.heading), block))
        if filenames.extension(parent) in filenames.KNOWN:
            continue  # what is in a file
        own = name.removeprefix("./").strip("/")
        path = own if own.startswith(f"{parent}/") or not parent else f"{parent}/{own}"
        if tokens.path(name):
            paths[block] = path, first
        note = text[found.end() : block.end]
        entries[first].append(Entry(*found.span(found.lastindex or 0), path, parent, note))
    return (Listing(*each) for each in entries.items())
