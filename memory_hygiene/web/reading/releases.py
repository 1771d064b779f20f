"""Finds whose latest version a page states."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.text.markdown import Span
from memory_hygiene.web.reading.names import VERSION, VERSION_END, Found

_LATEST = re.compile(
    rf"(?i)(?<![\w/@:-])(?:latest|newest)\b(?:(?!\b(?:was|than|not|from|before|tested|we|that|which)\b)[^;,()]){{0,80}}?"
    rf"(?:\bis|:|=|\bversion|\brelease|(?<=latest)) \(?[*`]{{0,2}}v?(?P<after>{VERSION}){VERSION_END}"
    rf"|(?<![\d.])(?P<before>{VERSION})[*`]{{0,2}} (?:is (?:still )?the (?:latest|newest)"
    r"(?= (?:release|version|stable|on)\b|\s*[.,;)]|\s*$)|\(latest\))"
)
_OWN_RELEASE = re.compile(r"(?i)^[*_]{0,2}(?:the |our )?(latest (?:github )?release)\b(?! of| on (?!github))")
_CONTINUES = re.compile(r"(?i)(?:the |its )?(?:latest|newest)(?: stable)?(?: version| release)?(?: is|:) ")


def with_releases(reader: Reader, found: list[Found]) -> list[Found]:
    """A stated latest version belongs to the one package or repository in its sentence."""
    page = reader.page
    if "latest" not in (lower := page.text.lower()) and "newest" not in lower:
        return found
    outline = reader.outline
    owners: dict[Span, list[int]] = defaultdict(list)
    for position, (claim, _, _) in enumerate(found):
        if claim.kind in ("pypi", "npm", "repository", "release"):
            owners[outline.sentence_at(claim.start)].append(position)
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
        if len({re.split(r" |(?<=\w)@", found[at].claim.target)[0] for at in near}) == 1:
            claim = found[near[0]].claim
            # A version inside the subject is a pin or an address as well, so it is not ours to rewrite.
            found[near[0]] = Found(replace(claim, stated=stated), None if claim.start <= span[0] < claim.end else span)
        elif not near and (own := _OWN_RELEASE.match(page.text[first:last])):
            start, end = first + own.start(1), first + own.end(1)
            reading = reader.read(start, end)
            claim = Fact("repository", own[1], start, end, page.line_of(start), reading.sentence, "", stated)
            found.append(
                Found(replace(claim, past=reading.past), span, "the page may mean another project" if owners else "")
            )
    return found
