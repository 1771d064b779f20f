"""Counts a page's statements as proven, false or open. When in doubt, a statement is open.

The proven words are taken out of each statement. What is left may only link them, or label them in a few words.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence, Set

from memory_hygiene.core.model import Counts, Proof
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


def count(
    statements: Statements, proofs: Sequence[Proof], refuted: Sequence[int], doubted: Sequence[int]
) -> tuple[Counts, str]:
    """Also quotes the first that is open. The proofs, and the offsets of refuted and doubted words, are sorted."""
    counts, first_open, covered = Counter[str](), "", 0
    starts = [proof.start for proof in proofs]
    for statement in statements:
        start, end = statement.start, statement.end
        own = proofs[bisect_left(starts, start) : bisect_left(starts, end)]
        if inside := bisect_left(refuted, end) - bisect_left(refuted, start):
            counts["false"], covered = counts["false"] + 1, covered + inside
        elif statements.tense(statement) != "past":
            is_doubted = bisect_left(doubted, end) > bisect_left(doubted, start)
            if is_doubted or not _is_settled(statement, own, statements):
                counts["open"] += 1
                quoted = f'"{statement.text[:_QUOTED]}{"…" * (len(statement.text) > _QUOTED)}"'
                first_open = first_open or f"line {statements.page.line_of(start)}: {quoted}"
            elif own:
                counts["proven"] += 1
    # A field such as `expires` is no statement until it is false.
    return Counts(counts["proven"], counts["false"] + len(refuted) - covered, counts["open"]), first_open


def _is_settled(statement: Statement, proofs: Sequence[Proof], statements: Statements) -> bool:
    """Whether its proofs account for it, or it says nothing."""
    (start, end, block, said), text = statement, statements.page.text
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
