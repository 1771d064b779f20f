"""Takes MEMORY.md apart into index lines, inline topics and other text, and writes the new index."""

import posixpath
import re
from collections.abc import Container, Iterator, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from memory_hygiene.compaction.drafts import PageDraft, Remark
from memory_hygiene.layouts.claim_pages import FOLDER
from memory_hygiene.layouts.claim_pages_text import day_in, index_line, wording
from memory_hygiene.text import sameness

_LINE = re.compile(
    r"^[-*+] +\[(?P<label>[^\n]{0,300}?)\]\(<?(?P<name>(?:\./)?memory/[^\n()<>#]{1,500})(?:#[^\n()]*)?>?\)"
    r"(?P<tail>.*)(?P<below>(?:\n[ \t]+\S.*)*)\n?",
    re.M,
)
_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?(?:\./)?(memory/[^\n()<>#]{1,500})(?:#[^\n()]*)?>?\)")
_FACTS = re.compile(r"(?i)· ?occurrences:? ?(\d{1,6}|unknown) ?· ?([^·<]*)(?:· stale|<!-- ?stale[^>]*-->)? *$")
_HEADING = re.compile(r"^(#{1,3}) +(.*)", re.M)
# These explain the file; they are not something that was learned.
_BOILERPLATE = re.compile(
    r"(?i)^(?:(?:entry |page )?(?:template|format)(?: for .*entries)?|<.*>|how to use.*|usage|contents)$|^\W*YYYY-MM"
)


class Line(NamedTuple):
    text: str
    name: str
    summary: str
    occurrences: int | None
    confirmed: date | None
    aside: tuple[str, ...]  # its link's words and any after its date, which the new line will not have
    below: str  # the lines that are indented under it


class Topic(NamedTuple):
    title: str
    body: str
    section: str  # the `##` heading above it
    text: str


class Parts(NamedTuple):
    lines: list[Line]
    topics: list[Topic]
    other: list[str]


def take_apart(text: str) -> Parts:
    lines, kept, done = [], [], 0
    for found in _LINE.finditer(wording(text)):
        tail = text[slice(*found.span("tail"))].rstrip()
        facts = _FACTS.search(tail)
        summary = (tail[: facts.start()] if facts else tail).strip().lstrip("—–-:").strip()
        count = int(facts[1]) if facts and facts[1].isdigit() else None
        name, label, below = (text[slice(*found.span(part))] for part in ("name", "label", "below"))
        remark = re.sub(r"(?i)^(?:\d{4}-\d\d-\d\d|undated)", "", facts[2]) if facts else ""
        own, day = text[found.start() : found.end("tail")].rstrip(), day_in(facts[2]) if facts else None
        lines.append(Line(own, posixpath.normpath(unquote(name)), summary, count, day, (label, remark), below))
        kept.append(text[done : found.start()])
        done = found.end()
    return Parts(lines, *_topics("".join([*kept, text[done:]])))


def _topics(text: str) -> tuple[list[Topic], list[str]]:
    """A `##` section with text of its own counts too, in a file that has topics: archiving it would hide it."""
    headings = list(_HEADING.finditer(wording(text)))
    legacy = any(len(heading[1]) == 3 for heading in headings)
    ends = [*(heading.start() for heading in headings), len(text)]
    topics, other, section = [], [text[: ends[0]]], ""
    for heading, end in zip(headings, ends[1:], strict=True):
        title, level = text[slice(*heading.span(2))].strip(), len(heading[1])
        body = re.sub(r"\n-{3,}\Z", "", text[heading.end() : end].rstrip()).strip("\n")
        section = title if level == 2 else section if level == 3 else ""
        if legacy and level > 1 and title and wording(body).strip("\1 \t\n") and not _BOILERPLATE.search(title):
            topics.append(Topic(title, body, section, text[heading.start() : end]))
        else:
            other.append(text[heading.start() : end])
    return topics, [piece.strip("\n") for piece in other if piece.strip()]


def reconcile(parts: Parts, drafts: Sequence[PageDraft], existing: Container[str]) -> Iterator[Remark]:
    """Gives each page its words from the index. A line whose words will not be used joins `parts.other`."""
    by_name, seen = {draft.name.casefold(): draft for draft in drafts if not draft.inline}, set()
    for line in parts.lines:
        draft = by_name.get(line.name.casefold())
        if line.name.casefold() in seen or not (draft or line.name in existing):
            parts.other.append(line.text + line.below)
            yield Remark("index", line.name, "its index line is repeated" if draft else "its index line names no page")
        elif draft and not draft.untouched and line.summary and not _agree(line.summary, draft.page.claim):
            parts.other.append(line.text + line.below)
            yield Remark("index", draft.name, "the index states another claim than the page")
        else:
            if line.below or (draft and draft.is_readable and _has_own_words(line, draft)):
                parts.other.append(line.text + line.below)
            if draft:
                draft.summary = line.summary
        if draft and not draft.untouched:
            for what, said, true in (
                ("occurrences", line.occurrences, draft.page.occurrences),
                ("the date", line.confirmed, draft.page.confirmed),
            ):
                if said is not None and true is not None and said != true:
                    yield Remark("index", draft.name, f"the index gives {what} as {said}, the page as {true}")
        seen.add(line.name.casefold())
    for key, draft in by_name.items():
        if key not in seen:
            yield Remark("index", draft.name, "it had no index line")


def rebuilt(drafts: Sequence[PageDraft], others: Sequence[Line]) -> str:
    """`others` are lines for files that are not claim pages."""
    staying = sorted((each for each in drafts if not each.leaves), key=lambda d: (-(d.page.occurrences or 0), d.slug))
    lines, left = [], {draft.name for draft in drafts if draft.leaves}
    for draft in staying:
        page, name = draft.page, draft.name.removeprefix(f"{FOLDER}/")
        summary = _LINK.sub(lambda link: link[1] if unquote(link[2]) in left else link[0], draft.summary)
        line = index_line(name, summary or page.claim or draft.slug, page.occurrences, page.confirmed)
        lines.append(line + " · stale" * ("stale" in draft.classes))
    return "".join(f"{line}\n" for line in (*lines, *dict.fromkeys(each.text for each in others)))


def _has_own_words(line: Line, draft: PageDraft) -> bool:
    names = (draft.slug, draft.name, draft.name.removeprefix(f"{FOLDER}/"))
    own = (words for words in line.aside if words not in names and words != re.sub(r"[\[\]]", " ", names[2][:-3]))
    return any(
        not (sameness.repeats_name(words, draft.slug) or sameness.says(draft.page.claim, words)) for words in own
    )


def _agree(summary: str, claim: str) -> bool:
    """Owners paraphrase, so a few words in common are enough."""
    said, meant = (set(re.findall(r"\w{3,}", text.lower())) for text in (summary, claim))
    return len(said & meant) * 3 >= min(len(said), len(meant))
