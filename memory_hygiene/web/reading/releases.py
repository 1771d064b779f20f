"""Finds whose latest version a page states."""

import re
from collections import defaultdict
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.text.markdown import Span
from memory_hygiene.web.reading import fact_at
from memory_hygiene.web.reading.names import VERSION, VERSION_END

_LATEST = re.compile(
    rf"(?i)(?<![\w/@:-])(?:latest|newest)\b(?:(?!\b(?:was|than|not|from|before|tested|we|that|which)\b)[^;,()]){{0,80}}?"
    rf"(?:\bis|:|=|\bversion|\brelease|(?<=latest)) \(?[*`]{{0,2}}v?(?P<after>{VERSION}){VERSION_END}"
    rf"|(?<![\d.])(?P<before>{VERSION})[*`]{{0,2}} (?:is (?:still )?the (?:latest|newest)"
    r"(?= (?:release|version|stable|on)\b|\s*[.,;)]|\s*$)|\(latest\))"
)
_OWN_RELEASE = re.compile(r"(?i)^[*_]{0,2}(?:the |our )?(latest (?:github )?release)\b(?! of| on (?!github))")
_CONTINUES = re.compile(r"(?i)(?:the |its )?(?:latest|newest)(?: stable)?(?: version| release)?(?: is|:) ")


def with_releases(reader: Reader, facts: list[Fact]) -> list[Fact]:
    """A stated latest version belongs to the one package or repository in its sentence."""
    page = reader.page
    if "latest" not in (lower := page.text.lower()) and "newest" not in lower:
        return facts
    outline = reader.outline
    owners: dict[Span, list[int]] = defaultdict(list)
    for position, fact in enumerate(facts):
        if fact.kind in ("pypi", "npm", "repository", "release"):
            owners[outline.sentence_at(fact.start)].append(position)
    sentences = (outline.sentence_at(word.start()) for word in re.finditer(r"(?i)latest|newest", page.text))
    for first, last in dict.fromkeys(sentences):
        said = list(_LATEST.finditer(page.text, first, last))
        if len(said) != 1 or not outline.is_prose(first):
            continue
        stated, span = f"latest {said[0]['after'] or said[0]['before']}", said[0].span(said[0].lastgroup or 0)
        near = owners.get((first, last), [])
        # "We use X. The latest version is N."
        if not near and _CONTINUES.match(page.text, first) and outline.block_at(first - 1) is outline.block_at(first):
            near = owners.get(outline.sentence_at(first - 1), [])
        if len({re.split(r" |(?<=\w)@", facts[at].target)[0] for at in near}) == 1:
            fact = facts[near[0]]
            # A version inside the subject is a pin or an address as well, so it is not ours to rewrite.
            facts[near[0]] = replace(fact, stated=stated, stated_at=None if fact.start <= span[0] < fact.end else span)
        elif not near and (own := _OWN_RELEASE.match(page.text[first:last])):
            fact = fact_at(page, "repository", (first + own.start(1), first + own.end(1)))
            doubt = "the page may mean another project" if owners else ""
            facts.append(replace(fact, stated=stated, stated_at=span, doubt=doubt))
    return facts
