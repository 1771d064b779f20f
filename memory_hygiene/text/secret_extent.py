"""Where a value begins and ends. Its surroundings decide that, since a secret may hold any character."""

from __future__ import annotations

import re
from typing import NamedTuple

from memory_hygiene.text.secret_values import JUDGED, is_plain_word, jumbled

_NEARBY = 400  # how far back on the line an open quote or bracket is looked for
_OPENING = r'''(?:[bfru@$N](?=["']))?("""|\'\'\'|\\"|''(?=\w)|``+ ?|<!\[CDATA\[|<code>|\*\*|["'`“‘„«「])'''
_CLOSING = {"“": "”", "‘": "’", "„": "“", "«": "»", "「": "」", "<![CDATA[": "]]>", "<code>": "</code>", "`` ": " ``"}
_IN_SINGLE = r"""(?:[^'\\\n]|\\.|'\\''|''|'"'"')*+"""
_WITH_ESCAPES = {
    '"': r'((?:[^"\\\n]|\\.|""(?=\w))*+)"',
    "'": rf"({_IN_SINGLE}(?:'(?=[A-Za-z\d]){_IN_SINGLE}){{0,3}})'",  # an apostrophe closes nothing
}
_WORD = r"[^\s，。、；（）「」”\u3040-\u9fff\uac00-\ud7af]"
_NEXT_FIELD = r"[;,&](?:amp;)?(?:[A-Z]?[a-z]{2}|[A-Z]{2})[A-Za-z_ ]{1,30}="
_LINE_END = r"[ \t]*(?:\n|\Z)|[ \t]+#"


class Value(NamedTuple):
    start: int
    end: int
    quote: str = ""
    alone: bool = False  # nothing follows in its field


def before(text: str, at: int) -> str:
    """The line up to here, or the last of it."""
    return text[max(0, at - _NEARBY) : at].rpartition("\n")[2]


def line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def past(pattern: str, text: str, at: int) -> int:
    """Where the pattern ends, if it stands here."""
    match = re.compile(pattern).match(text, at)
    return match.end() if match else at


def read(text: str, at: int, limit: int, *, field: bool = False) -> Value:
    """The value at this place. A `field` runs to the end of its line or cell, and so may hold spaces."""
    if value := _quoted(text, at, limit):
        inner = _quoted(text, value.start, value.end)
        return inner if inner and inner.end + len(inner.quote) == value.end else value
    if opening := re.compile(_OPENING).match(text, at, limit):  # never closed
        at = opening.end()
    line = before(text, at)
    if line[-5:].lower().endswith(("pwd=", "word=")) and (
        odbc := re.compile(r"\{([^\n{}]+)\};").match(text, at, limit)
    ):
        return Value(*odbc.span(1))
    end = _bare(text, at, limit, line)
    if italic := re.compile(r"([*_])(.+)\1").fullmatch(text, at, end):
        return Value(*italic.span(2), italic[1])
    if re.search(r";\s?\w+=$", line) and (spaced := re.compile(r"[^\s;\"'`][^\n;\"'`=]*;").match(text, at, limit)):
        end = max(end, spaced.end() - 1)  # a connection string
    elif field and end > at and not _unclosed(line):
        end = _with_more_words(text, at, end, limit)
    return Value(at, end, "", bool(re.compile(_LINE_END).match(text, end, limit)))


def _quoted(text: str, at: int, limit: int) -> Value | None:
    opening = re.compile(_OPENING).match(text, at, limit)
    if not opening:
        return None
    quote, start = opening[1], opening.end()
    if quote in _WITH_ESCAPES and (escaped := re.compile(_WITH_ESCAPES[quote]).match(text, start, limit)):
        return Value(start, escaped.end(1), quote)
    closing = _CLOSING.get(quote, quote)
    stop = re.compile(rf"{re.escape(closing)}|{re.escape(quote)}|\n").search(text, start, limit)
    return Value(start, stop.start(), quote) if stop and stop[0] == closing else None


def _bare(text: str, at: int, limit: int, line: str) -> int:
    stops = [r"</\w+>|<br ?/?>|&&(?= )"]
    stops.append("`" if line.count("`") % 2 else r"`(?!\w)")
    stops += [rf"\\?{quote}(?![^\s,;:)\]}}>.|/])" for quote in "\"'" if quote in line]
    if line.count('"') % 2:
        stops.append(r"\\n")
    if "{" in line:
        stops.append(r",[A-Za-z_]{1,40}:")
    if line.lstrip(" >").startswith("|"):
        stops.append(r"(?<!\\)\|")
    if line.endswith(("=", "= ")):
        in_query = re.search(r"[?&#][\w.-]{1,60}=$", line)
        stops.append(r"&(?:amp;)?[\w.\[\]-]{1,40}=|\)" if in_query else _NEXT_FIELD)
    run = re.compile(rf"(?:(?!{'|'.join(stops)}){_WORD})*+").match(text, at, limit)
    return at + len(_trimmed(run[0] if run else "", line))


def _trimmed(value: str, line: str) -> str:
    """Without the punctuation of the sentence, or the brackets that were opened before it."""
    value, unclosed = value.rstrip(".,;:\"'\\"), _unclosed(line)
    if line.count("**") % 2:
        value = value.removesuffix("**").rstrip(".,;:")
    while value and value[-1] in unclosed:
        unclosed.remove(value[-1])
        value = value[:-1].rstrip(".,;:")
    return value


def _unclosed(line: str) -> list[str]:
    """The closing brackets that this line still owes."""
    return [pair[1] for pair in ("()", "[]", "{}", "<>") for _ in range(line.count(pair[0]) - line.count(pair[1]))]


def _with_more_words(text: str, start: int, end: int, limit: int) -> int:
    """Takes in the rest of the field, unless that reads as a remark."""
    rest = re.compile(rf"((?: [^\s(#|`\"'<=:,;—–→-][^\s|`\"'=:]{{0,40}}){{1,8}}?)(?:{_LINE_END})")
    more = rest.match(text, end, limit)
    if not more or not more[1].isascii() or end - start > JUDGED:
        return end
    words = more[1].rstrip(".").split()
    remark = any(
        is_plain_word(word.strip(",")) or re.fullmatch(r"[a-z]+(?:ed|ly)|\W+|[\d/.-]{8,}", word) for word in words
    )
    is_key = end - start >= 20 and jumbled(text[start:end])
    return end if remark or is_key else end + len(more[1].rstrip("."))
