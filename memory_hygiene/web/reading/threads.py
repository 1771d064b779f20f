"""Pull requests and issues: their numbers, their repositories, and the status that a page gives them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.web.reading import fact_at
from memory_hygiene.web.reading.addresses import REPOSITORY

KINDS = ("pull", "issue")

_CITED = re.compile(r"#([1-9][0-9]{0,6})(?![\w-]|\.\d)")
_QUALIFIER = re.compile(rf"(?<![\w/#&.-])(?:({REPOSITORY})|PR)?\Z")
_IN_REPOSITORY = re.compile(rf"[\w ]{{1,24}} in `?({REPOSITORY})(?<!\.)(?![\w/-])")
_COUNTS = re.compile(
    r"(?i)item|step|fix|bug|finding|question|task|phase|point|option|rule|case|comment|gap|risk|blocker|decision"
)
_ELSEWHERE = re.compile(r"(?i)upstream|submodule|fork|their|.*['’]s|`.*|[\w.]+(?:[/.][\w-]+|-(?:js|rs|py|go))")
_SEVERAL = "the page may mean another repository"

_NOUN = r"(?:PRs?|pull[ -]requests?|issues?)"
_NUMBER = r"(?:[\w.-]+/[\w.-]+)?#\d+"
_AND = r"(?:, and |, | and | & | \+ |/)"
_STILL = r"(?:still|currently|now)"
_STATES = (
    rf"(?P<draft>(?:{_STILL} )?(?:(?:an? |in )?(?:open )?draft|open as a draft))"
    rf"|(?P<open>(?:{_STILL} )?(?:open|unmerged|not (?:yet )?merged(?: yet)?|(?:in|under) review"
    r"|(?:awaiting|pending|waiting (?:for|on)) (?:review|merge)))"
    r"|(?P<merged>(?:was |has been )?(?:squash[- ])?merged)"
)
# "#12 open, needs review" is a status. In "#12 open books slowly" and "#12; open: the icon", it is not.
_ENDS = (
    r"(?=[*_]*(?:\s*(?:$|[.,;!()\]|\"—–·+]|- )"
    r"|\s+(?:since|as|on|at|and|but|against|pending|awaiting|waiting"
    r"|upstream|until|because|so|for|into|to|in `?[\w-]+/\w+|20\d\d)\b))"
)
_AFTER = re.compile(
    r"[*_`>]{0,3}\)?[*_]{0,2}"
    rf"(?:(?:{_AND}{_NUMBER}){{1,20}} (?:are|remain)(?: both| all)?"
    r"|(?: \([^()#]{1,120}\)| \"[^\"#]{1,120}\")? (?:is|remains?|stays|are(?: both| all)?)"
    rf"|,? which is|,(?= {_STILL} )| ?[:=—–]| -)?"
    rf" ?\(?[*_]{{0,2}}(?:(?:status|state):[*_]{{0,2}} )?(?<![a-z0-9])(?:{_STATES}){_ENDS}",
    re.I,
)
_OPENING = r"[*_`(<]{0,3}(?:\[[^\[\]]{0,120}\]\()?$"
_BEFORE = re.compile(
    rf"(?<![\w-])(?:(?:(?P<draft>draft)|(?P<open>(?:still[- ])?open|unmerged))[*_]{{0,2}} {_NOUN}(?: is| are)?"
    rf"|(?P<merged>merged)(?: (?:as|in|via))?(?: {_NOUN})?)[*_:]{{0,3}} (?:{_NUMBER}{_AND}){{0,20}}{_OPENING}",
    re.I,
)
_WORD = re.compile(r"(?i)still|open|draft|unmerged|merged")  # far quicker to rule out than the whole phrase
_HINTS = ("open", "draft", "unmerged", "not merged", "yet merged", " review", "ing merge", "for merge", "on merge")
_ANOTHER = re.compile(r"(?i)[^#]{0,80}?\b(?:not (?:yet )?merged|unmerged|draft|awaiting|waiting|(?:in|for) review)\b")
_LISTED = re.compile(rf"#\d+{_AND}$")
_OWN = re.compile(r"\b(?:is|are|remains?)\b|\(")
_CELL = re.compile(rf"\|\s*[*_`]{{0,2}}(?:{_STATES})[*_`]{{0,2}}\s*(?=\||$)", re.I)
_NOT_A_STATEMENT = re.compile(
    r"\b(?:if|when|whenever|while|until|unless|once|whether|keep|keeps|kept|leave|left|not|no|never|e\.g\.|like|said)"
    rf",? (?:(?:the|an?|yet) )?(?:{_NOUN} )?{_OPENING}",
    re.I,
)
_NAMED = re.compile(rf"(?<![\w-])(?P<noun>{_NOUN})[*_:]{{0,3}} ?(?:{_NUMBER}{_AND}){{0,20}}{_OPENING}", re.I)


def numbers(reader: Reader) -> Iterator[Fact]:
    """Each `#N` that may have a status or names its repository. Its kind is "number" until it is read."""
    text = reader.page.text
    cited = list(_CITED.finditer(text))
    # Most numbers are only cited. One that is called open somewhere is read everywhere, for a later word on it.
    wanted = {each[1] for each in cited if _may_be_open(text, each.start())}
    for match in cited if wanted else ():
        if before := _QUALIFIER.search(text, max(0, match.start() - 140), match.start()):
            repository = before[1] or ""
            start = match.start() - len(repository)
            if (repository or match[1] in wanted) and reader.outline.is_prose(start):
                yield fact_at(reader.page, "number", (start, match.end()), f"{repository}#{match[1]}")


def read(reader: Reader, fact: Fact, *, in_row: bool) -> Fact | None:
    """The number or link with its status. None for a bare number that has none, or that counts something else."""
    text = reader.page.text
    fact = _with_status(fact, text, reader.outline.sentence_at(fact.start), in_row) or fact
    if fact.kind != "number":
        return fact
    noun, word = _noun_before(text, fact.start)
    fact = replace(fact, kind=noun or "issue")
    if not fact.target.startswith("#"):
        return fact
    if not fact.stated:
        return None
    if repository := _IN_REPOSITORY.match(text, fact.end):
        return replace(fact, target=repository[1] + fact.target)
    if not noun and _COUNTS.fullmatch(word.removesuffix("s")):
        return None
    if _ELSEWHERE.fullmatch(word):
        return replace(fact, doubt=_SEVERAL)
    return replace(fact, doubt="the number may not be GitHub's") if not noun and len(fact.target) < 4 else fact


def resolve(page: Page, facts: list[Fact]) -> list[Fact]:
    """Gives a bare number the repository that the page names for it, and drops a status that the page outdates."""
    repositories: dict[str, set[str]] = defaultdict(set)
    merged = set()
    for fact in facts:
        if fact.kind in KINDS:
            repository, _, number = fact.target.partition("#")
            repositories[number] |= {repository} - {""}
            merged |= {number} if fact.stated == "merged" else set()
    resolved, names_another = [], any(re.match(r"[\w-]+/[\w.-]+#", fact.subject) for fact in facts)
    for fact in facts:
        if fact.kind in KINDS:
            repository, _, number = fact.target.partition("#")
            # The description is loaded without the body, so it has to be right by itself.
            if fact.stated in ("open", "draft") and number in merged and fact.start >= page.body_start:
                continue
            if not repository and (named := repositories[number]):
                fact = replace(fact, target=f"{min(named)}#{number}", doubt=_SEVERAL if len(named) > 1 else "")
            elif not repository and names_another and not _noun_before(page.text, fact.start)[0]:
                fact = replace(fact, doubt=fact.doubt or _SEVERAL)
        resolved.append(fact)
    return resolved


def is_only_cited(fact: Fact) -> bool:
    """A number that has no status, or is called merged, says nothing that could have changed."""
    return fact.kind in KINDS and fact.stated in ("", "merged") and "://" not in fact.subject


def _may_be_open(text: str, at: int) -> bool:
    """A quick look around a number, which rules out nearly all of them."""
    near = text[max(0, at - 200) : at + 300].lower().replace("\n", " ")
    return any(word in near for word in _HINTS)


def _with_status(fact: Fact, text: str, sentence: tuple[int, int], in_row: bool) -> Fact | None:
    """The words must touch the number or its link to be taken as its own."""
    start, end = fact.start, fact.end
    first, last = max(sentence[0], start - 200), min(sentence[1], end + 300)
    before, after = text[first:start].replace("\n", " "), text[end:last].replace("\n", " ")
    if found := _AFTER.match(after):
        # In "we left (#1, #2) open", the word may speak of the last number, of all, or of the past.
        if _NOT_A_STATEMENT.search(before) or (_LISTED.search(before) and not _OWN.search(found[0])):
            return None
        # One new word would not mend "#1 and #2 are open", nor "#1 is open, not merged".
        shared = "#" in found[0] or re.search(r"\b(?:are|remains?|stays)\b", found[0])
        return _stating(fact, found, None if shared or _ANOTHER.match(after, found.end()) else end)
    word = _WORD.search(before)
    if word and (found := _BEFORE.search(before, word.start())):
        if _NOT_A_STATEMENT.search(before[: found.start()]):
            return None
        if re.search(r"(?i)(?:PR|request|issue)s\b", found[0]):
            return _stating(fact, found, None)
        # "Merged #1, #2 is next": only a plural noun reaches along a list.
        return None if _LISTED.search(found[0]) else _stating(fact, found, first)
    line = text[sentence[0] : sentence[1]]
    if in_row and len(set(re.findall(r"(?:#|/pull/|/issues/)(\d+)", line))) == 1:
        opens_cell = re.search(rf"(?:^|\|)\s*(?:{_NOUN} )?{_OPENING}", before, re.I)
        cells = list(_CELL.finditer(line))
        return _stating(fact, cells[0], sentence[0]) if opens_cell and len(cells) == 1 else None
    return None


def _noun_before(text: str, start: int) -> tuple[str, str]:
    """Whether the number is called a "pull" or an "issue", and the word before that. Either may be empty."""
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    found = _NAMED.search(before)
    kind = "" if not found else "issue" if found["noun"].lower().startswith("issue") else "pull"
    word = re.search(r"(?<![\w`/.'’-])([\w`/.'’-]*[\w`]) $", before[: found.start()] if found else before)
    return kind, word[1] if word else ""


def _stating(fact: Fact, found: re.Match[str], offset: int | None) -> Fact:
    """`offset` is that of the text that was matched, or None where the words speak of other numbers too."""
    state = next(name for name in ("draft", "open", "merged") if found[name])
    span = None if offset is None else (offset + found.start(state), offset + found.end(state))
    return replace(fact, stated=state, stated_at=span)
