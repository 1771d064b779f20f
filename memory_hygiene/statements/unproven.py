"""Finds what a page says beyond the words that were proven. When in doubt, a statement is unproven.

The proven words are taken out of each sentence. What is left may only link them, or label them in a few words.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set

from memory_hygiene.core.model import Proof
from memory_hygiene.pages.page import Page
from memory_hygiene.text.markdown import Block

_QUOTED = 80  # characters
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
_TELLING_KEYS = ("description", "summary", "title", "name")


def first(page: Page, proofs: Sequence[Proof]) -> str:
    """The first such statement, with its line; or an empty string."""
    outline = page.outline
    text = list(page.text)
    kinds = {proof.start: proof.kind for proof in proofs}
    for _, start, end, _ in proofs:
        text[start:end] = _PROVEN * (end - start)
    marked = "".join(text)
    above = re.search(r"(?m)^#* *([^\s<].*)", page.text[: page.front[0]]) if page.front else None
    for block in [*([Block("heading", *above.span(1))] if above else []), *outline.blocks]:
        for start, end in _statements(page, block, outline.sentences(block)):
            words = _plain(marked[start:end])
            own = {kinds[at] for at in range(start, end) if at in kinds}
            if words and (block.kind == "code" or not _is_accounted_for(words, own, _is_title(page, block))):
                said = " ".join(page.text[start:end].split())
                return f'line {page.line_of(start)}: "{said[:_QUOTED]}{"…" * (len(said) > _QUOTED)}"'
    return ""


def _statements(page: Page, block: Block, sentences: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    if block.kind == "front":
        key, _, value = page.text[block.start : block.end].partition(":")
        # One word, which may be a YAML anchor or alias, is what the page is called.
        is_slug = key.lower() in ("name", "title") and re.fullmatch(r"(?:&\w+ )?[!-~]*", value.strip())
        if key.strip().lower() in _TELLING_KEYS and not is_slug:
            yield block.start + len(key) + 1, block.end
    else:
        yield from sentences


def _is_title(page: Page, block: Block) -> bool:
    """Whether it may name a topic with nothing proven in it."""
    is_header = block.kind == "row" and re.match(r"\n[ |:]*-[-| :]*(?:\n|$)", page.text[block.end : block.end + 500])
    return block.kind in ("front", "heading", "comment") or bool(is_header)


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
