"""What a page says about a pull request or an issue. The words must touch the number to be taken as its own."""

from __future__ import annotations

import re
from typing import NamedTuple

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


class Status(NamedTuple):
    state: str  # open, draft or merged
    span: tuple[int, int] | None  # the words, where they speak of this number alone


def may_be_open(text: str, at: int) -> bool:
    """A quick look around a number, which rules out nearly all of them."""
    near = text[max(0, at - 200) : at + 300].lower().replace("\n", " ")
    return any(word in near for word in _HINTS)


def stated(text: str, start: int, end: int, sentence: tuple[int, int], *, row: bool = False) -> Status | None:
    """`start` and `end` are those of the number or its link."""
    first, last = max(sentence[0], start - 200), min(sentence[1], end + 300)
    before, after = text[first:start].replace("\n", " "), text[end:last].replace("\n", " ")
    if found := _AFTER.match(after):
        # In "we left (#1, #2) open", the word may speak of the last number, of all, or of the past.
        if _NOT_A_STATEMENT.search(before) or (_LISTED.search(before) and not _OWN.search(found[0])):
            return None
        # One new word would not mend "#1 and #2 are open", nor "#1 is open, not merged".
        shared = "#" in found[0] or re.search(r"\b(?:are|remains?|stays)\b", found[0])
        return _status(found, None if shared or _ANOTHER.match(after, found.end()) else end)
    word = _WORD.search(before)
    if word and (found := _BEFORE.search(before, word.start())):
        if _NOT_A_STATEMENT.search(before[: found.start()]):
            return None
        if re.search(r"(?i)(?:PR|request|issue)s\b", found[0]):
            return _status(found, None)
        # "Merged #1, #2 is next": only a plural noun reaches along a list.
        return None if _LISTED.search(found[0]) else _status(found, first)
    line = text[sentence[0] : sentence[1]]
    if row and len(set(re.findall(r"(?:#|/pull/|/issues/)(\d+)", line))) == 1:
        opens_cell = re.search(rf"(?:^|\|)\s*(?:{_NOUN} )?{_OPENING}", before, re.I)
        cells = list(_CELL.finditer(line))
        return _status(cells[0], sentence[0]) if opens_cell and len(cells) == 1 else None
    return None


def noun_before(text: str, start: int) -> tuple[str, str]:
    """Whether the number is called a "pull" or an "issue", and the word before that. Either may be empty."""
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    found = _NAMED.search(before)
    kind = "" if not found else "issue" if found["noun"].lower().startswith("issue") else "pull"
    word = re.search(r"(?<![\w`/.'’-])([\w`/.'’-]*[\w`]) $", before[: found.start()] if found else before)
    return kind, word[1] if word else ""


def _status(found: re.Match[str], offset: int | None) -> Status:
    state = next(name for name in ("draft", "open", "merged") if found[name])
    return Status(state, None if offset is None else (offset + found.start(state), offset + found.end(state)))
