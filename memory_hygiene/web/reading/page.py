"""A page's claims about the web: links, pull requests and issues, papers, packages and models."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from memory_hygiene.core import limits
from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.web.reading import addresses, names
from memory_hygiene.web.reading import status as web_status
from memory_hygiene.web.reading.names import Found, Mention
from memory_hygiene.web.reading.releases import with_releases

_URL = re.compile(r"(?i)\bhttps?://(?:\[[0-9a-f:.]+\])?[^\s\x00-\x1f\x7f\"`<>\[\]|\\“”‘’—\u3000-\u303f（），；：！？]*")
_NUMBER = re.compile(r"#([1-9][0-9]{0,6})(?![\w-]|\.\d)")
_QUALIFIER = re.compile(rf"(?<![\w/#&.-])(?:({addresses.REPOSITORY})|PR)?\Z")
_IN_REPOSITORY = re.compile(rf"[\w ]{{1,24}} in `?({addresses.REPOSITORY})(?<!\.)(?![\w/-])")
_LINK_TEXT = re.compile(r"[^\[\]\n]{0,120}\]\(https?:")
_IS_API = re.compile(
    r"(?i)\b(?:endpoints?|base[ _-]?(?:url|address)|namespaces?|xmlns|origins?|prefix|scopes?|redirect ur[il]s?"
    r"|webhooks?|proxy|(?-i:POST|PUT|PATCH|DELETE))\b"
)
_POINTS = re.compile(r"(?i)(?:[:：(|]|(?:^|\n) *[-*]?|[→—]|\b(?:at|see|is|are|in|on|from|open|visit|read))[* ]*`$")
_KNOWN_GONE = re.compile(
    r"(?i)\b(?:(?:is|was|now|been|got|are|were|went|later|since) (?:now )?(?:dead|gone|offline|archived|deprecated"
    r"|unpublished|taken down|shut down|retired)|retract(?:ed|ion)|withdrawn|yanked|dead link|404s"
    r"|(?:returns?|gives?|answers?) (?:an? )?(?:404|410)|no longer (?:exists|works|loads|resolves))\b"
    r"|\((?:dead|gone|archived|deprecated|404)\)"
)
_ACTIVE = re.compile(r"(?i)(?<!not )(?<!longer )\b(?:(?:is|actively|still) maintained|(?:is|still|under) active)\b")
_COUNTS = re.compile(
    r"(?i)item|step|fix|bug|finding|question|task|phase|point|option|rule|case|comment|gap|risk|blocker|decision"
)
_ELSEWHERE = re.compile(r"(?i)upstream|submodule|fork|their|.*['’]s|`.*|[\w.]+(?:[/.][\w-]+|-(?:js|rs|py|go))")
_SEVERAL = "the page may mean another repository"


def find(page: Page) -> list[Found]:
    """The current claims, in page order. A bare number's target is `#N`, and the project's own release has none."""
    reader, taken, found = Reader(page), bytearray(len(page.text)), list[Found]()
    others = _untaken(page.text, chain(names.mentions(page.text), _numbers(reader)), taken)
    mentions = chain(_addresses(reader, taken), others)
    for mention in islice(mentions, limits.WEB_MENTIONS):
        found += _claim(reader, mention)
    found = [each for each in with_releases(reader, _placed(page, found)) if _is_worth_asking(each.claim)]
    if rest := next(mentions, None):
        subject = f"everything past the limit of {limits.WEB_MENTIONS:,} web references"
        why = "the page is too long"
        found.append(Found(Fact("excess", subject, rest.start, rest.end, page.line_of(rest.start)), None, why))
    return sorted(found, key=lambda each: each.claim.start)


def _untaken(text: str, mentions: Iterable[Mention], taken: bytearray) -> Iterator[Mention]:
    for mention in mentions:
        start, end = mention.start, mention.end
        # In a link's text, the address says what is meant.
        linked = mention.kind in ("number", "repository") and _LINK_TEXT.match(text, end)
        if not linked and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            yield mention


def _addresses(reader: Reader, taken: bytearray) -> Iterator[Mention]:
    text = reader.page.text
    for match in _URL.finditer(text) if "://" in text else ():
        start = match.start()
        taken[start : match.end()] = b"\1" * len(match[0])
        opener = text[start - 1 : start]
        address = names.trimmed(match[0].partition(opener)[0] if opener == "'" else match[0])
        address = address.rstrip("_") if opener == "_" else address
        end = start + len(address)
        unfinished = re.match(r"<(?!/|br\b)|\[[\w-]+\](?!\()|\.\.\.|\*(?!\*)[./`]", text[end : end + 40])
        if unfinished or not (known := addresses.classify(address)):
            continue
        outline = reader.outline
        in_code = outline.in_code(start)
        if known[0] == "url":
            first, last = outline.sentence_at(start)
            wording = f"{outline.plain[max(first, start - 40) : start]} {outline.plain[end : min(last, end + 15)]}"
            sample = not outline.is_prose(start) or (in_code and opener + text[end : end + 1] != "``")
            if sample or addresses.is_for_programs(address, in_code=in_code):
                continue
            if opener != "(" and _IS_API.search(wording) and (in_code or not re.search(r"(?i)doc|guide|see", wording)):
                continue
        yield Mention(known[0], start, end, known[1])


def _numbers(reader: Reader) -> Iterator[Mention]:
    text = reader.page.text
    numbers = list(_NUMBER.finditer(text))
    # Most numbers are only cited. One that is called open somewhere is read everywhere, for a later word on it.
    wanted = {each[1] for each in numbers if web_status.may_be_open(text, each.start())}
    for match in numbers if wanted else ():
        before = _QUALIFIER.search(text, max(0, match.start() - 140), match.start())
        repository = before[1] or "" if before else None
        if repository is not None and (repository or match[1] in wanted):
            start = match.start() - len(repository)
            if reader.outline.is_prose(start):
                yield Mention("number", start, match.end(), f"{repository}#{match[1]}")


def _claim(reader: Reader, mention: Mention) -> Iterator[Found]:
    page, (kind, start, end, target) = reader.page, mention
    block, doubt, status = reader.outline.block_at(start), "", None
    if block is None or block.kind == "comment":
        return
    if kind in ("number", "pull", "issue"):
        status = web_status.stated(page.text, start, end, reader.outline.sentence_at(start), row=block.kind == "row")
    if kind == "number":
        if status is None and target.startswith("#"):
            return
        if target.startswith("#") and (home := _IN_REPOSITORY.match(page.text, end)):
            target = home[1] + target
        noun, word = web_status.noun_before(page.text, start)
        if target.startswith("#"):
            if not noun and _COUNTS.fullmatch(word.removesuffix("s")):
                return
            unclear = not noun and len(target) < 4
            doubt = _SEVERAL if _ELSEWHERE.fullmatch(word) else "the number may not be GitHub's" if unclear else ""
        kind = noun or "issue"
    if (
        kind == "url"
        and page.text[start - 1 : start] == "`"
        and not _POINTS.search(page.text[max(0, start - 30) : start])
    ):
        doubt = "it stands in code, and may be a name rather than a link"
    reading = reader.read(start, end)
    # A stated status outranks a cue that merely stands near the number.
    past = "" if status and reading.scope == "token" and "~~" not in reading.sentence else reading.past
    past = past or reader.journal or reader.section(block)
    if not status and (aware := _KNOWN_GONE.search(reader.outline.plain, *reader.outline.sentence_at(start))):
        past = past or aware[0]
    stated = status.state if status else "active" if kind == "repository" and _ACTIVE.search(reading.sentence) else ""
    if kind == "zenodo" and re.search(r"(?i)\b(?:latest|newest)\b", reading.sentence):
        stated = "latest"
    claim = Fact(kind, page.text[start:end], start, end, page.line_of(start), reading.sentence, target, stated, past)
    yield Found(claim, status.span if status else None, doubt)


def _placed(page: Page, found: list[Found]) -> list[Found]:
    """Gives a bare number the repository that the page names for it, and drops a status that the page outdates."""
    homes: dict[str, set[str]] = defaultdict(set)
    merged = set()
    for claim, _, _ in found:
        if claim.kind in ("pull", "issue"):
            repository, _, number = claim.target.partition("#")
            homes[number] |= {repository} - {""}
            merged |= {number} if claim.stated == "merged" else set()
    placed, foreign = [], any(re.match(r"[\w-]+/[\w.-]+#", each.claim.subject) for each in found)
    for each in found:
        claim = each.claim
        if claim.kind in ("pull", "issue"):
            repository, _, number = claim.target.partition("#")
            # The description is loaded without the body, so it has to be right by itself.
            if claim.stated in ("open", "draft") and number in merged and claim.start >= page.body_start:
                continue
            if not repository and homes[number]:
                claim = replace(claim, target=f"{min(homes[number])}#{number}")
                each = Found(claim, each.stated_at, _SEVERAL if len(homes[number]) > 1 else "")
            elif not repository and foreign and not web_status.noun_before(page.text, claim.start)[0]:
                each = each._replace(doubt=each.doubt or _SEVERAL)
        placed.append(each)
    return placed


def _is_worth_asking(claim: Fact) -> bool:
    """A number that is only cited, or is called merged, says nothing that could have changed."""
    cited = claim.kind in ("pull", "issue") and claim.stated in ("", "merged") and "://" not in claim.subject
    return not (claim.past or cited)
