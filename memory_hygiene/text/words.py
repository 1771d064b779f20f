"""The words of a text, in the form in which they are compared."""

import re
import unicodedata
from itertools import filterfalse

_SPACELESS = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"
_STOP_WORDS = (
    "a about after all also an and any are as at be because been before but by can could did do does each for from "
    "had has have here how i if in into is it its just md may more must of on one only or our out should so some t "
    "than that the their them then there these they this those to up us was we were what when where which while who "
    "why will with would you your "
)
_COMMON = frozenset(_STOP_WORDS.replace("s ", " ").split())
_BREAKS = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "_" else 32 for code in range(256))


def terms(text: str) -> list[str]:
    """Words without a final s; pairs of characters for scripts that have no spaces."""
    if not text.isascii():
        text = re.sub(r"[^\0-\x7f][^\0-\x7f]*", _spaced, unicodedata.normalize("NFC", text))
    words = (text.encode().lower().translate(_BREAKS) + b" ").replace(b"s ", b" ").decode().split()
    return list(filterfalse(_COMMON.__contains__, words))


def stem(word: str) -> str:
    """A lower-case word without its ending, so that "cache", "cached" and "caching" are equal. Always a prefix."""
    return re.sub(r"(?<=[a-z]{3})(?:ies|y|ing|ed|es|(?<!http)s|e)$", "", word)


def _spaced(found: re.Match[str]) -> str:
    run = found[0].casefold()
    if not run.isalnum():
        run = "".join(each if each.isalnum() or unicodedata.category(each)[0] == "M" else " " for each in run)
    return re.sub(_SPACELESS, _pairs, run) if max(run) >= "\u0e00" else run


def _pairs(found: re.Match[str]) -> str:
    run = found[0]
    return f" {' '.join(run[at : at + 2] for at in range(max(len(run) - 1, 1)))} "


def letters(text: str) -> str:
    """What is left of a name or a title in any spelling: its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", text.lower())
