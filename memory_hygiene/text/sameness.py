"""Whether a text is already said: the same words and signs, in the same order, in the same context.

Whatever drops text as a repeat asks here. In doubt it is not said, since one word or sign can reverse a statement.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from memory_hygiene.text.markdown import Block, Outline
from memory_hygiene.text.words import stem

Gist = tuple[str, ...]

PAUSE = ","  # stands for any punctuation between clauses
_ARTICLES = ("a", "an", "the")
_EMPHASIS = r"(?<![\w*/.])(\*{1,3}|_(?!_))(?=[\w\0])([^*\n]{1,300}?)(?<![\s/])\1(?![\w*/])"
_NEGATIONS = r"not|no|never|none|nor|cannot|\w+n't|don'?ts?|avoid\w*|without|forbid\w*|banned|stop"
# Words that turn, limit or date what stands with or under them.
_TURNS = (
    rf"{_NEGATIONS}|unless|except|only|if|when|until|before|after|instead|than|bad|wrong|incorrect|anti-?patterns?"
    r"|mistakes?|pitfalls?|myths?|rejected|failed|deprecated|obsolete|outdated|old|legacy|previously|formerly|was|were"
    r"|planned|todo"
)
_ORDERS = r"do|dos|use|prefer|always|must|should|good|right|correct|is|are"
_POINTERS = r"following|follows|below|these|this|here"
# Words that a heading or a description can have without saying anything.
_TOPICAL = (
    r"about|on|of|for|and|md|note|overview|summary|detail|info|guide|reference|memory|page|see|copy|lesson|learn"
    r"|learnt|validated|pattern|rule|guideline|instruction|step|workflow|tip|convention|general|key|best|practice"
)
_STOP = r"(?<=[.!?;])\s+"
_LONGEST_LABEL = 3  # words
_DEEPEST = _MOST_SENTENCES = 20


class Passage(NamedTuple):
    text: str
    above: tuple[str, ...] = ()  # the headings and lead-ins that it stands under


def gist(text: str) -> Gist:
    """The words and signs, without articles, emphasis, opening capitals and the last full stop. Code stays as it is."""
    parts = re.split(r"`+([^`]+)`+", unicodedata.normalize("NFC", text.replace("\0", "")))
    code = iter(parts[1::2])
    prose = re.sub(_EMPHASIS, r"\2", "\0".join(parts[::2]).replace("’", "'"))
    prose = re.sub(r"(?<=[^\s.,;:!])[.,;:!]+(?=[\"”]?(?:\s|$))|[。，；：！—]|\s–\s", " \1 ", prose)
    words: list[str] = []
    written = re.sub(r"[\"“”](?=[\w\0])|(?<=[\w\0])[\"“”]|(?<=\x01 )[\"”]", "", prose).split()
    for last, word in pairwise(["", *written]):
        opens = not words or words[-1] == PAUSE
        if "\0" in word:
            words += re.sub("\0", lambda _: next(code), word).split()
        elif word == "\1":
            words += [] if opens else [PAUSE]
        elif word == "A" and not opens:  # "plan A"
            words.append(word)
        elif word.lower() in ("few", "little") and last.lower() == "a":  # "a few" is not "few"
            words.append(f"a {word.lower()}")
        elif word.lower() not in _ARTICLES:
            # Capitals may open a sentence or shout, but `-D` is not `-d`, nor MB Mb.
            plain = (word[0].isalpha() and word[1:] == word[1:].lower()) or re.fullmatch(r"[A-Z']{3,}", word)
            words.append(word.lower() if plain else word)
    return tuple(words[:-1] if words and words[-1] == PAUSE else words)


def says(text: str, claim: str) -> bool:
    """Whether the claim stands in the text as whole clauses, and nothing next to it turns it."""
    have, wanted = (PAUSE, *gist(text), PAUSE), (PAUSE, *gist(claim), PAUSE)
    if have == wanted:
        return True
    if not set(wanted) <= set(have):
        return False
    parts = re.split(_STOP, text)
    size = len(re.split(_STOP, claim.strip()))
    for at in range(len(parts)):
        have = (PAUSE, *gist(" ".join(parts[at : at + size])), PAUSE)
        if (at and _points_on(parts[at - 1])) or _takes_back("".join(parts[at + size : at + size + 1])):
            continue
        for start in (start for start in range(len(have)) if have[start : start + len(wanted)] == wanted):
            if not turns(" ".join((*have[:start], *have[start + len(wanted) :]))):
                return True
    return False


def turns(text: str) -> bool:
    """Whether it has a word or sign such as "never", "unless" or ❌."""
    return _has(_TURNS, text) or bool(re.search("[❌✗✘🚫⛔]|~~", text))


def asserts(text: str) -> bool:
    """Whether a short text surely does more than name a topic."""
    return turns(text) or _has(_ORDERS, text) or bool(re.search(r"[<>=≤≥✅✓]", text))


def only_names(label: str, text: str) -> bool:
    """Whether a heading or a description adds nothing: it names a topic in words that the text has too."""
    words = _topic(label)
    if asserts(label) or len(words) > _LONGEST_LABEL:
        return False
    # "Squash commits" is no topic of "Never squash commits".
    parts = (part for part in re.split(r"[.!?]\s|\n", text) if len(words) == 1 or not _has(_NEGATIONS, part))
    return not words or any(f" {' '.join(words)} " in f" {' '.join(_topic(part))} " for part in parts)


def repeats_name(text: str, name: str) -> bool:
    """True of "About billing notes" for `billing-notes`."""
    return _topic(text) in ([], _topic(name)) and not re.search(r"[^\w\s.,:*`/()—–-]", text)


def introduces(paragraph: str) -> bool:
    """Whether a list after it could be misread without it."""
    last = re.split(r"[.!?]\s", paragraph.strip())[-1]
    return not re.search(r"[.!?。][*_)\"”]*$", last) or _has(_POINTERS, last) or _has(_NEGATIONS, last)


def title_of(outline: Outline) -> Block | None:
    """The heading that the page opens with, unless it is one of several of its rank."""
    blocks = [block for block in outline.blocks if block.kind not in ("front", "comment")]
    if not blocks or blocks[0].kind != "heading":
        return None
    return None if any(each.kind == "heading" and each.depth <= blocks[0].depth for each in blocks[1:]) else blocks[0]


def leads(outline: Outline) -> dict[Block, Block | None]:
    """What each block stands directly under: its parent bullet, table header or lead-in, a bold label, its heading."""
    found: dict[Block, Block | None] = {}
    label: Block | None = None
    last: Block | None = None
    for block in (each for each in outline.blocks if each.kind != "front"):
        is_label = block.kind == "text" and re.fullmatch(r"(\*\*|__)[^*\n]+\1:?\s*", outline.text_of(block))
        label = None if is_label or block.kind == "heading" else label
        colon = last and last.kind == block.kind == "text" and re.search(r"[:：][*_\s]*$", outline.text_of(last)[-9:])
        found[block] = block.lead or (last if colon and not is_label else None) or label or block.heading
        label, last = block if is_label else label, block
    return found


def passages(outline: Outline) -> dict[Block, Passage]:
    """Each block with its context. A title is left out of that unless it says something."""
    lead, title, found = leads(outline), title_of(outline), dict[Block, Passage]()
    for block in outline.blocks:
        above: tuple[str, ...] = ()
        if parent := lead.get(block):
            text = found[parent].text
            idle = not asserts(text) if parent is title else parent.kind == "text" and not introduces(text)
            above = found[parent].above if idle else (*found[parent].above, text)[-_DEEPEST:]
        found[block] = Passage(outline.text_of(block), above)
    return found


def context(above: Iterable[str], text: str) -> list[str]:
    """Those headings and lead-ins that add to what the text says."""
    return [each for each in above if not only_names(each, text)]


def openings(text: str) -> Iterator[str]:
    """The text, and its first sentence, its first two and so on, unless the next one takes them back."""
    yield text
    for stop in islice(re.finditer(r"(?<=[.!])\s+(?=([^.!?]+))", text), _MOST_SENTENCES):
        if stop[1][0].isupper() and not _takes_back(stop[1]):
            yield text[: stop.start()]


def at_odds(one: str, other: str) -> bool:
    """Whether two like wordings show a sign of meaning different things. False does not make them the same."""
    from difflib import SequenceMatcher

    if _has(_NEGATIONS, one) != _has(_NEGATIONS, other):
        return True
    ones, others = (_in_order(text[:2000]) for text in (one, other))
    own = [" ".join(set(words) - set(rest)) for words, rest in ((ones, others), (others, ones))]
    if all(turns(words) or re.search(r"[\d<>=≤≥+]", words) for words in own):
        return True
    # Neighbours may change places ("bump a dependency", "a dependency bump"); subject and object may not.
    shared = [word for word in dict.fromkeys(ones) if word in others]
    places = [sorted(shared, key=others.index).index(word) for word in shared]
    if any(abs(at - place) > 1 for at, place in enumerate(places)):
        return True
    steps = SequenceMatcher(None, ones, others, autojunk=False).get_opcodes()
    changed = [max(end - start, stop - begin) for tag, start, end, begin, stop in steps if tag == "replace"]
    return bool(changed) and all(own) and sum(changed) <= 2 and len(shared) >= 2


def _in_order(text: str) -> list[str]:
    """Reads "After X, do Y" as "do Y after X"."""
    text = re.sub(r"(?is)^((?:after|before|when|if|once|on|in|for) [^,]+), (.+?)\.?$", r"\2 \1", text.strip())
    return [stem(word) for word in gist(text) if word != PAUSE]


def _points_on(sentence: str) -> bool:
    return turns(sentence) and _has(_POINTERS, sentence)


def _takes_back(sentence: str) -> bool:
    opening = re.match(r"(?i)\W*(?:but|however|only|unless|except|not)\b", sentence)
    return bool(opening) or (turns(sentence) and _has("this|that|these|so", sentence))


def _has(words: str, text: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{words})\b", text.replace("’", "'")))


def _topic(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    idle = rf"(?:{_TOPICAL})(?:s|ed|ings?)?|an|the" + "|a" * (words[-1:] != ["a"])
    return [stem(word) for word in words if not re.fullmatch(idle, word)]
