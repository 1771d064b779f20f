"""`frontmatter-broken`: YAML that needed lenient reading, blank fields, and dates that are not clear."""

import json
import re
from collections.abc import Iterator

from memory_hygiene.changes.edits import spliced
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Finding, Repair, Splice
from memory_hygiene.layouts.base import TYPES
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import last_verified
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip, excerpt, opening
from memory_hygiene.text import dates


def check(memory: Memory) -> Iterator[Finding]:
    if memory.layout.kept_by_hand or memory.layout.virtual:
        return
    for page in memory.texts:
        if page.path.suffix.lower() != ".mdc":
            if page.front_problem:
                yield _lenient(page)
            yield from _blanks(page)
            yield from _unclear_dates(page)


def own_dates(memory: Memory) -> Iterator[Finding]:
    """A "last verified" date that gives no age. Apart from `check`, since it depends on the day."""
    for page in memory.texts:
        for each in last_verified.mentions(page) if page.path in memory.entries else ():
            # Tomorrow has already begun in another time zone.
            is_ahead = each.day and (each.day - memory.settings.as_of).days > 1
            if each.is_whole and (is_ahead or not each.day) and memory.entries[page.path].threshold is not None:
                why = "lies in the future" if is_ahead else "is not one clear date"
                message = f"its last verified date is passed over: {each.written} {why}"
                yield _finding(
                    page, each.offset, each.written, message, "Write the day of the check as YYYY-MM-DD.", []
                )


def line_of_key(page: Page, key: str) -> int | None:
    found = _key_line(page, key)
    return page.line_of(found.start()) if found else None


def _key_line(page: Page, key: str) -> re.Match[str] | None:
    return re.compile(rf"""^[ \t]*["']?{key}["']?[ \t]*:(.*)""", re.I | re.M).search(page.text, 0, page.body_start)


def _finding(page: Page, offset: int, subject: str, message: str, fix: str, edits: list[Splice]) -> Finding:
    repair = Repair("update", tuple(edits), f"repair it: {message}") if edits else None
    line, evidence = page.line_of(offset), excerpt(page, offset)
    return Finding("frontmatter-broken", "warning", page.path, line, subject, message, evidence, fix, repair=repair)


def _lenient(page: Page) -> Finding:
    edits = list(_mending(page))
    offset = edits[0].start if edits else page.front[0] if page.front else 0
    if edits and not _reads_back(page, edits):
        edits = []
    fix = "Quote the value, or mend the YAML by hand." if page.front else "Close the frontmatter with a line of ---."
    message = f"the frontmatter needed lenient reading: {page.front_problem}"
    return _finding(page, offset, "frontmatter", message, fix, edits)


def _mending(page: Page) -> Iterator[Splice]:
    """Only adds quotes and escapes around what is there, so a masked secret is never written back."""
    start, end = page.front or (page.text.index("\n", page.text.index("---")) + 1, page.body_start)
    field = re.compile(r"^([ \t]*)([\w-]+):(?:[ \t]+(\S.*(?:\n\1[ \t]+(?![\w-]+:\s|#)\S.*)*)|[ \t]*$)", re.M)
    for found in field.finditer(page.text, start, end):
        if "\t" in found[1]:
            yield page.splice(*found.span(1), found[1].replace("\t", "  "))
        value = (found[3] or "").rstrip()
        if value and _parsed(f"---\nmetadata:\n{found[2]}: {value}\n---\n")[1]:
            first = found.start(3)
            yield page.splice(first, first, '"')
            for special in re.finditer(r'["\\]', value):
                yield page.splice(first + special.start(), first + special.end(), "\\" + special[0])
            yield page.splice(first + len(value), first + len(value), '"')
    if not page.front:
        yield page.splice(end, end, "---\n" if page.text[:end].endswith("\n") else "\n---")


def _parsed(text: str) -> tuple[dict[str, object], str]:
    from memory_hygiene.pages import front

    try:
        read = front.parse(text)
    except Unreadable as error:
        return {}, str(error)
    return read.meta, read.problem


def _reads_back(page: Page, edits: list[Splice]) -> bool:
    """Strict YAML must now give what the lenient reading gave."""
    meta, problem = _parsed(spliced(page.text, edits))
    kept = all(meta.get(key) == value for key, value in page.meta.items() if value and not _is_list_text(value))
    return not problem and kept and meta.keys() == page.meta.keys()


def _is_list_text(value: object) -> bool:
    """The lenient reader gives a block list or block scalar as its raw text."""
    return isinstance(value, str) and value.startswith(("- ", "> ", ">- ", "| ", "|- "))


def _blanks(page: Page) -> Iterator[Finding]:
    for key in ("name", "description", "type"):
        nested = page.meta.get("metadata")
        values = [each[key] for each in (page.meta, nested) if isinstance(each, dict) and key in each]
        if values and not page.get(key) and isinstance(values[0], str) and (found := _key_line(page, key)):
            value = _filling(page, key)
            edits = [page.splice(*found.span(1), f" {json.dumps(value, ensure_ascii=False)}")]
            if not value or "•" in value or "#" in found[1] or _parsed(spliced(page.text, edits))[1]:
                edits = []
            yield _finding(page, found.start(), key, f"`{key}` is blank", f"Give the page a {key}.", edits)


def _filling(page: Page, key: str) -> str:
    if key == "type":
        return next((kind for kind in TYPES if re.match(rf"(?i){kind}[_-]", page.path.name)), "")
    return page.path.stem if key == "name" else clip(opening(page), 150)


def _unclear_dates(page: Page) -> Iterator[Finding]:
    for key, value in (("modified", page.get("modified")), ("verified_at", page.nested("verified_at"))):
        try:
            if value:
                dates.parse(value)
        except ValueError as error:
            offset = found.start() if (found := _key_line(page, key)) else 0
            yield _finding(page, offset, key, f"`{key}` is passed over: {error}", "Write it as YYYY-MM-DD.", [])
