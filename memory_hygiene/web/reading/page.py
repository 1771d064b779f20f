"""A page's facts about the web: links, pull requests and issues, papers, packages and models."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from memory_hygiene.core import limits
from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.web.reading import addresses, names, threads
from memory_hygiene.web.reading.releases import with_releases

_LINK_TEXT = re.compile(r"[^\[\]\n]{0,120}\]\(https?:")
_KNOWN_GONE = re.compile(
    r"(?i)\b(?:(?:is|was|now|been|got|are|were|went|later|since) (?:now )?(?:dead|gone|offline|archived|deprecated"
    r"|unpublished|taken down|shut down|retired)|retract(?:ed|ion)|withdrawn|yanked|dead link|404s"
    r"|(?:returns?|gives?|answers?) (?:an? )?(?:404|410)|no longer (?:exists|works|loads|resolves))\b"
    r"|\((?:dead|gone|archived|deprecated|404)\)"
)
_ACTIVE = re.compile(r"(?i)(?<!not )(?<!longer )\b(?:(?:is|actively|still) maintained|(?:is|still|under) active)\b")


def find(page: Page) -> list[Fact]:
    """The current facts, in page order. A bare number's target is `#N`, and the project's own release has none."""
    reader = Reader(page)
    mentions = _mentions(reader)
    read = (_with_stated(reader, each) for each in islice(mentions, limits.WEB_MENTIONS))
    # Facts of the past go last, since they too tell which repository or package the others mean.
    facts = with_releases(reader, threads.resolve(page, [fact for fact in read if fact]))
    facts = [fact for fact in facts if not threads.is_only_cited(fact) and not _is_past(reader, fact)]
    if rest := next(mentions, None):
        subject = f"everything past the limit of {limits.WEB_MENTIONS:,} web references"
        facts.append(Fact("excess", subject, rest.start, rest.end, rest.line, doubt="the page is too long"))
    return sorted(facts, key=lambda fact: fact.start)


def _mentions(reader: Reader) -> Iterator[Fact]:
    """Addresses, names and numbers. Where two overlap, the earlier in that order wins."""
    text = reader.page.text
    taken = bytearray(len(text))
    for url in addresses.URL.finditer(text) if "://" in text else ():
        taken[url.start() : url.end()] = b"\1" * len(url[0])
        if fact := addresses.read(reader, url):
            yield fact
    for fact in chain(names.find(reader.page), threads.numbers(reader)):
        # In a link's text, the address says what is meant.
        linked = fact.kind in ("number", "repository") and _LINK_TEXT.match(text, fact.end)
        if not linked and not any(taken[fact.start : fact.end]):
            taken[fact.start : fact.end] = b"\1" * len(fact.subject)
            yield fact


def _with_stated(reader: Reader, fact: Fact) -> Fact | None:
    """Adds what the page says of the subject. None where the mention is no fact."""
    block = reader.outline.block_at(fact.start)
    if block is None or block.kind == "comment":
        return None
    if fact.kind in ("number", *threads.KINDS):
        return threads.read(reader, fact, in_row=block.kind == "row")
    if fact.kind == "repository" and _ACTIVE.search(reader.read(fact.start, fact.end).sentence):
        return replace(fact, stated="active")
    if fact.kind == "zenodo" and re.search(r"(?i)\b(?:latest|newest)\b", reader.read(fact.start, fact.end).sentence):
        return replace(fact, stated="latest")
    return fact


def _is_past(reader: Reader, fact: Fact) -> bool:
    reading, outline = reader.read(fact.start, fact.end), reader.outline
    if not (fact.kind in threads.KINDS and fact.stated):
        known_gone = fact.target and _KNOWN_GONE.search(outline.plain, *outline.sentence_at(fact.start))
        return bool(reading.past or known_gone)
    # A stated status outranks a cue that merely stands near the number.
    if reading.scope == "token" and "~~" not in reading.sentence:
        block = outline.block_at(fact.start)
        return bool(reader.journal or (block and reader.section(block)))
    return bool(reading.past)
