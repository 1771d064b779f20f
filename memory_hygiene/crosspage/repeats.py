"""`duplicate`: a bullet that one file has more than once. Its place may be part of its meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memory_hygiene.core.model import Finding, Repair, Splice
from memory_hygiene.crosspage import roles
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.pages.quoting import clip
from memory_hygiene.text import sameness, words
from memory_hygiene.text.markdown import Block, Outline
from memory_hygiene.text.secrets import MASK

Lines = tuple[int, int]  # the first and the last
# In a sequence, the same thing may well be done twice.
_SEQUENCE = r"(?i)\b(?:steps?|in (?:this |that )?order|sequence|procedure|timeline|history|log|changelog|output)\b"
_STEP = r"(?i)\W*(?:(?:re)?(?:run|start|build|load)|stop|wait|click|press|commit|push|pull|test|save)(?: \S+){1,3}\s*"
# A heading that only files what stands under it, and does not say where that applies.
_FILING = (
    r"(?i)\W*(?:(?:\w+ added|added|saved|auto|user|my|more|other|general|additional|important|project)[ -])?"
    r"(?:memor(?:y|ies)|notes|preferences|learnings|lessons(?: learned)?|reminders|general|misc\w*|other|more)\W*"
)
_OFTEN, _TELLING_TERMS = 3, 4  # copies, and words in each, that are worth a note wherever they stand


class Copies(NamedTuple):
    places: list[Lines]
    is_needless: bool  # else they stand in different sections, each of which may want its own


def check(memory: Memory, page: Page) -> Iterator[Finding]:
    # These layouts' own upkeep folds repeats, and counts them.
    groups = [] if memory.layout.tiered or memory.layout.labelled else _repeated(page)
    for (first, *copies), is_needless in groups if groups and roles.speaks_now(memory, page) else ():
        bullet = clip(page.lines[first[0] - 1].strip().lstrip("-*+•"), 80)
        numbers = ", ".join(str(start) for start, _ in copies[:10]) + ", …" * (len(copies) > 10)
        later = "the later copy" if len(copies) == 1 else f"the {len(copies)} later copies"
        edits = tuple(_dropped(page, copy, first) for copy in copies)
        yield Finding(
            "duplicate",
            "warning" if is_needless else "note",
            page.path,
            copies[0][0],
            bullet,
            f'"{bullet}" is saved {len(copies) + 1} times in this file',
            f"line {first[0]} is repeated on line{'s' * (len(copies) > 1)} {numbers}",
            f"Drop {later}." if is_needless else "If it holds for all these sections, say it once.",
            repair=Repair("update", edits, f'drop {later} of "{bullet}"') if is_needless else None,
        )


@per_page
def _repeated(page: Page) -> list[Copies]:
    """Each bullet counts together with all that is indented under it."""
    outline = page.outline
    openings = [_wording(outline.text_of(block)) for block in outline.blocks if block.kind == "item"]
    if len(set(openings)) == len(openings):
        return []
    leads, sections, title = sameness.leads(outline), _sections(outline), sameness.title_of(outline)
    groups: dict[str, dict[tuple[Block, ...], list[Lines]]] = defaultdict(lambda: defaultdict(list))
    for block, lines in _bullets(page, outline):
        text = page.text[block.start : page.line_span(*lines)[1]]
        above = [sections.get(each, each) for each in _above(block, leads)]
        is_step = any(re.search(_SEQUENCE, outline.text_of(each)) for each in above)
        # Two secrets look the same once they are masked.
        if len(words.terms(text)) > 1 and MASK not in text and not is_step:
            groups[_wording(text)][tuple(each for each in above if each is not title)].append(lines)
    repeated = [each for wording, places in groups.items() for each in _copies(outline, wording, places)]
    leaving = {number for each in repeated for first, last in each.places[1:] for number in range(first + 1, last + 1)}
    return [each for each in repeated if each.places[0][0] not in leaving]


def _copies(outline: Outline, wording: str, places: dict[tuple[Block, ...], list[Lines]]) -> list[Copies]:
    """`places` are keyed by the headings and lead-ins above them."""
    every = sorted(lines for own in places.values() for lines in own)
    is_filed = all(re.fullmatch(_FILING, outline.text_of(each)) for above in places for each in above)
    if len(every) >= _OFTEN and is_filed:
        return [Copies(every, True)]

    def may_be_steps(own: list[Lines]) -> bool:
        is_apart = all(later[0] > earlier[1] + 1 for earlier, later in pairwise(own))
        return len(own) < _OFTEN and is_apart and bool(re.fullmatch(_STEP, wording))

    if found := [Copies(own, True) for own in places.values() if len(own) > 1 and not may_be_steps(own)]:
        return found
    return [Copies(every, False)] * (len(every) >= _OFTEN and len(words.terms(wording)) >= _TELLING_TERMS)


def _bullets(page: Page, outline: Outline) -> Iterator[tuple[Block, Lines]]:
    """Numbered items are steps, and a quoted list is someone else's."""
    ends: dict[Block, int] = {}
    for block in outline.blocks:
        last = page.line_of(block.end) + (block.kind == "code")
        ends |= {each: min(last, len(page.lines)) for each in (block, *outline.lead_ins(block)) if each.kind == "item"}
    for block, last in ends.items():
        first = page.line_of(block.start)
        if page.lines[first - 1].lstrip()[0] in "-*+•":
            yield block, (first, last)


def _sections(outline: Outline) -> dict[Block, Block]:
    """A heading that repeats the one before it only goes on with that section."""
    found: dict[Block, Block] = {}
    last: Block | None = None
    for heading in (each for each in outline.blocks if each.kind == "heading"):
        goes_on = last and (last.depth, outline.text_of(last)) == (heading.depth, outline.text_of(heading))
        found[heading] = last = last if last and goes_on else heading
    return found


def _above(block: Block, leads: dict[Block, Block | None]) -> Iterator[Block]:
    while lead := leads.get(block):
        yield lead
        block = lead


def _wording(text: str) -> str:
    """Spacing, bold type, an opening capital and a closing stop do not count."""
    text = " ".join(re.sub(r"(`[^`]*`)|\*\*", r"\1", text).split()).removesuffix(".")
    return text[:1].lower() + text[1:]


def _dropped(page: Page, copy: Lines, original: Lines) -> Splice:
    first, last = copy
    # In a list with empty lines between its items, one of them goes too.
    is_spaced = not page.lines[first - 2].strip() and not "".join(page.lines[last : last + 1]).strip()
    differs = page.lines[first - 1 : last] != page.lines[original[0] - 1 : original[1]]
    return page.splice(*page.line_span(first - is_spaced, last), "", keep=differs)
