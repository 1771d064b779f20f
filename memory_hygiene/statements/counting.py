"""Counts a page's statements as proven, false or open. When in doubt, a statement is open.

The proven words are taken out of each statement. What is left may only link them, or label them in a few words.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import Literal

from memory_hygiene.core.model import Counts, Marks, Proof
from memory_hygiene.pages import last_verified
from memory_hygiene.statements.page import Statement, Statements
from memory_hygiene.statements.tense import wording

_QUOTED = 80  # characters
_MOST_WORDS = 30  # more than any of the wordings below has
_PROVEN = "\0"  # stands for proven words; no page can hold it
_ALL = rf"{_PROVEN}(?:,? (?:and )?{_PROVEN}){{0,50}}"
_LABELLED = r"(?P<label>[^:|—–]{1,60}?) ?(?:[:|—–]| -) "
_PLACED = (
    r"(?:is|are|lives?|starts?|comes?)(?: (?:defined|handled|kept|stored|declared|documented|implemented))?"
    r" (?:in|at|from)"
)
_WORDINGS = {
    "place": (
        rf"(?:{_LABELLED})?(?:see )?{_ALL}",
        rf"{_ALL}(?::| [|—–-]) (?P<label>.{{1,60}})",
        rf"(?:{_LABELLED})?(?P<subject>.{{1,60}}?) {_PLACED} {_ALL}",
    ),
    "definition": (rf"{_PROVEN} (?:is defined|is declared|lives) in {_PROVEN}",),
    "value": (rf"(?:{_LABELLED})?{_PROVEN} ?(?:is|=|:|\|) ?{_PROVEN}",),
    "version": (
        rf"(?:{_LABELLED})?(?:(?:we |(?:the|this) (?:project|app|repo|repository) )?"
        rf"(?:uses?|(?:are|is) on|depends? on|(?:is )?built (?:on|with)) )?{_ALL}",
    ),
    "status": (rf"(?:{_LABELLED})?(?:(?:pr|pull request|issue) )?{_PROVEN}(?: is| remains|:| [|—–-])? {_PROVEN}",),
    "release": (rf"(?:(?:the|latest|newest|version|release|of|on|is|pypi|npm|github|v?{_PROVEN}):? ?){{1,20}}",),
}
_TOPIC = (
    r"about [\w-]+|(?:about|notes on) (?P<subject>.+)|where (?P<place>.+) (?:lives?|is|are)"
    r"|which (?P<thing>.+) we use|(?P<label>.+)"
)
_WORDLESS = r"[][(){}<>,;.:|/\\*#`'\"=\s…←-⇿─-╿▲▼-]*"  # a closing brace, or the lines of a drawing
_NUMBERING = r"[*_]*\d{1,2}(?:\.\d{1,2})?\.[*_]*"  # as in "## 1. Overview"
_ARTICLES = {"the", "a", "an", "our", "for", "of", "and", "to"}
_SAYS_MORE = re.compile(
    r"is|are|was|were|be|been|has|have|had|do|does|did|can|cannot|may|must|shall|should|will|would|use|keep|run|avoid"
    r"|prefer|need|see|not?|non-.*|none|nothing|never|nor|without|.*n't|only|always|all|every|each|both|most|more|less"
    r"|same|sole|single|if|when|while|unless|until|once|before|after|since|because|but|except|still|now|yet|too|then"
    r"|via|with|by|from|in|at|as|zero|eleven|twelve|.+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|twice|first|last|next|latest|new|old|default|current|legacy"
    r"|broken|gone|dead|done|empty|missing|frozen|wrong|slow|safe|unsafe|flaky|bugs?|todo|wip|open|on|off|true|false"
    r"|.{2,}[^e]ed|.{3,}ly"
)
# A word in -s may be a verb, as in "Upload retries".
_PLURALS = {"docs", "notes", "tests", "settings", "files", "links", "references", "dependencies", "versions", "types"}


State = Literal["false", "proven", "silent", "open"]


def states(statements: Statements, marks: Marks) -> Iterator[tuple[Statement, State]]:
    """By the checks alone, but for a reader's objections. One that is `silent` claims nothing about now."""
    starts = [proof.start for proof in marks.proofs]
    for statement in statements:
        own = marks.proofs[bisect_left(starts, statement.start) : bisect_left(starts, statement.end)]
        if _within(statement, marks.refuted):
            yield statement, "false"
        elif statements.tense(statement) == "past":
            yield statement, "silent"
        elif _within(statement, marks.doubted) or not _is_settled(statement, own, statements):
            yield statement, "open"
        else:
            yield statement, "proven" if own else "silent"


def count(statements: Statements, marks: Marks) -> tuple[Counts, str]:
    """Also quotes the first that is open."""
    counts, first_open, covered = Counter[str](), "", 0
    readings = {each.start: each.status for each in marks.readings}
    for statement, state in states(statements, marks):
        covered += _within(statement, marks.refuted)
        read = readings.get(statement.start)
        if state == "open" and read in ("holds", "no-claim") and not _within(statement, marks.doubted):
            counts.update(answered=1, proven=read == "holds")
            continue
        counts.update({state: 1, "unasked": state == "open" and not read})
        if state == "open" and not first_open:
            quoted = f'"{statement.text[:_QUOTED]}{"…" * (len(statement.text) > _QUOTED)}"'
            first_open = f"line {statements.page.line_of(statement.start)}: {quoted}"
    # A field such as `expires` is no statement until it is false.
    counts["false"] += len(marks.refuted) - covered
    return Counts(*(int(counts[name]) for name in vars(Counts()))), first_open


def _within(statement: Statement, offsets: Sequence[int]) -> int:
    return bisect_left(offsets, statement.end) - bisect_left(offsets, statement.start)


def _is_settled(statement: Statement, proofs: Sequence[Proof], statements: Statements) -> bool:
    """Whether its proofs account for it, or it says nothing."""
    (start, end, block, said), text = statement, statements.page.text
    if re.fullmatch(_WORDLESS, said) or (start == block.start and end < block.end and re.fullmatch(_NUMBERING, said)):
        return True
    if last_verified.is_all_of(said):
        return True
    is_header = block.kind == "row" and re.match(r"\n[ |:]*-[-| :]*(?:\n|$)", text[block.end : block.end + 500])
    may_name_a_topic = block.kind in ("front", "heading", "comment") or bool(is_header)
    most_words = _MOST_WORDS + 4 * len(proofs) if proofs or may_name_a_topic else 0
    if said.count(" ") >= most_words and said.lstrip("*`[(")[:1].isalnum():
        return False  # as most are, and without the work below
    marked = list(text[start:end])
    for _, first, last in proofs:
        marked[first - start : last - start] = _PROVEN * (last - first)
    if not (words := _plain("".join(marked))):
        return True
    kinds = {proof.kind for proof in proofs}
    kinds -= {"place"} if "definition" in kinds else set()
    if block.kind == "code" or not _is_accounted_for(words, kinds, may_name_a_topic):
        return False
    # "Pending" is no topic, and what is told as past is not proven by being there.
    is_unfinished = "open" in wording.split(words, 0, len(words)).roles
    told = (statements.reader.read(each.start, each.end) for each in proofs if each.kind not in ("status", "release"))
    return not is_unfinished and all(each.as_of or not each.past for each in told)


def _plain(text: str) -> str:
    """Without markup, and in lower case unless that hides a name. A link reads as its text, a colon and its target."""
    text = re.sub(r"<!--\s*memory-hygiene:.*?-->|<!--|-->|[*\"]|\b_|_\b", "", text).replace("’", "'")
    text = re.sub(r"(?i)`?(?:doi: ?|arxiv: ?|pip install |npm (?:i|install) )?\0+`?", _PROVEN, text)
    text = re.sub(r"\[([^\[\]]*)\]\(<?(\0)>?\)", lambda link: link[2] if link[1] == link[2] else f"{link[1]}: \0", text)
    words = re.sub(r"[<(](\0)[>)]", r"\1", text).split()
    is_name = re.compile(r"(?!GitHub|PyPI).*[a-z][A-Z]").match
    return " ".join(word if is_name(word) else word.lower() for word in words).strip(" .'|>:-")


def _is_accounted_for(words: str, kinds: Set[str], is_title: bool) -> bool:
    wordings = [_TOPIC] * is_title if not kinds else _WORDINGS[min(kinds)] if len(kinds) == 1 else []
    found = (re.fullmatch(wording, words) for wording in wordings)
    return any(each and all(_is_label(text, name) for name, text in each.groupdict().items() if text) for each in found)


def _is_label(text: str, role: str) -> bool:
    """A few words that only name a topic. Beside the sentence's own verb, a word in -s is a plural."""
    if " | " in text:
        return all(_is_label(cell, role) for cell in text.split(" | "))
    words = [word for word in unicodedata.normalize("NFC", text).split() if word not in _ARTICLES]
    may_be_verb = role == "label" and len(words) > 1
    return len(words) <= 3 and all(
        re.fullmatch(r"[a-zà-ɏ][a-zà-ɏ'-]*", word)
        and not any(map(_SAYS_MORE.fullmatch, (word, *word.split("-"))))
        and not (may_be_verb and re.search(r"[^'su]s$", word) and word not in _PLURALS)
        for word in words
    )
