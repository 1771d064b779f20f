"""What an index says itself, besides pointing at pages. Only that can go out of date."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from memory_hygiene.pages import lifecycle, links
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.text import words
from memory_hygiene.text.markdown import Block, Outline

_NAMED_PAGE = r"(?i)\w\.md\b|\]\([^()\s]{1,200}/\)"
_ABOUT_ITSELF = (
    r"(?i)\b(?:th(?:is|e) (?:memory )?index|(?:^\W*|an? )index of|an index|this (?:file|folder|directory)"
    r"|memories|topic files?|memory (?:index|files?|pages?|entr\w+|system|director\w+|folder|for)"
    r"|(?:persistent|project|agent|auto|per|\w+['’]s) memory|not here|^\W*durable|(?:open|read) only the|pre-read"
    r"|one[ -]line|(?:under|below|after|first|within|past|over|to|max\w*|limit\w*:?) ~?\d+ lines"
    r"|(?<!raw )(?<!null )(?<!smart )(?<!shared )pointers?"
    r"|(?:pages|files|links|entries|notes) below|(?:each|every) (?:line|entry|link)"
    r"|(?:nothing|none|no (?:memor|entr|note|page|topic|fact|item|record|pattern|lesson|learning)\w+)(?: \w+)? yet"
    r"|(?:across|between) (?:conversations|sessions))\b"
    r"|^\W*(?:last[ _-]?\w+|updated|generated)\b\W*(?:on )?[\w,: -]{0,12}\d{4}|^\W*(?:none|empty)\b"
)
# "The app has no backend; see [a](a.md)" states a fact. "Deploys (see [a](a.md))" only points.
_ASIDE = r"(?i)(?:[;,—–]| -|\() ?(?:see|details in|more in) "
_CLAUSE = r"(?i)\w (?:is|are|has|have|uses?|runs?|lives?) \w"
_LABEL_WORDS = 5


@per_page
def of(index: Page) -> list[tuple[int, int]]:
    """Where its facts stand. Headings, pointers with their descriptions, and words about the index are none."""
    outline = index.outline
    named = (found.start() for found in re.finditer(_NAMED_PAGE, index.text))
    pointers = sorted({*(link.start for link in links.find(index)), *named})
    pointing = set(map(outline.block_at, pointers))
    labels = {block.lead for block in outline.blocks if block.lead and _is_label(outline, block.lead)}
    facts = []
    for block in outline.blocks:
        describes = any(lead.kind == "item" and lead in pointing for lead in outline.lead_ins(block))
        if block.kind not in ("front", "heading", "comment") and not describes and block not in labels:
            for start, end in _before_a_pointer(outline, block, pointers):
                text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", index.text[start:end])
                is_bare = lifecycle.is_placeholder(text) or re.fullmatch(r"\s*(\*\*|__)[^*]+\1:?\s*", text)
                # One word is a fact as a bullet, such as "Postgres" under "Stack".
                says_enough = len(words.terms(text)) > (block.kind != "item")
                if says_enough and not is_bare and not re.search(_ABOUT_ITSELF, text):
                    facts.append((start, end))
    return facts


def _before_a_pointer(outline: Outline, block: Block, pointers: list[int]) -> Iterator[tuple[int, int]]:
    """What follows a link describes its page."""
    at = bisect_left(pointers, block.start)
    stop = pointers[at] if at < len(pointers) else len(outline.text)
    if block.kind != "code" or stop >= block.end:  # a drawing of the folder names pages too
        for start, end in outline.sentences(block):
            if end <= stop:
                yield start, end
            elif start < stop and (aside := re.compile(_ASIDE).search(outline.text, start, stop)):
                yield from [(start, aside.start())] * bool(re.search(_CLAUSE, outline.text[start : aside.start()]))


def _is_label(outline: Outline, lead: Block) -> bool:
    """A table's header, or a few words that lead on to a list."""
    text = outline.text_of(lead).strip("*_ \n")
    return lead.kind == "row" or (len(text.split()) <= _LABEL_WORDS and not text.endswith((".", "。")))
