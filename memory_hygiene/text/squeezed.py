"""Compares quoted code with its source, whatever a formatter has done to either."""

import re

_LAYOUT = b" \t\r\n,;"
_QUOTES = bytes.maketrans(b"'`", b'""')
_GAP = re.compile(r"\.\.\.(?![\w(\[])|…")
_WORD = re.compile(r"""\w+|(?<== ["'])[^\w\s"']{1,3}(?=["'])""")  # a default such as "-" counts
_BETWEEN = 8  # words that may be added between two quoted ones
_LONGEST_LINE = 140


def of(code: str) -> bytes:
    return code.encode(errors="replace").translate(_QUOTES, _LAYOUT)


def words(code: str) -> list[str]:
    return _WORD.findall(code)


def has(source: bytes | None, code: str) -> bool:
    """Word for word, in squeezed source. An ellipsis stands for anything."""
    at = 0
    for piece in map(of, _GAP.split(code)):
        if (at := (source or b"").find(piece, at)) < 0:
            return False
        at += len(piece)
    return True


def resembles(source: str | None, code: str) -> bool:
    """Whether the source has its words in order, with at most a few added."""
    wanted, own = words(code), words(source or "")
    reach = _BETWEEN * (10 if _GAP.search(code) else 1)
    ends = [at for at, word in enumerate(own) if word == wanted[0]]
    for word in wanted[1:]:
        ends = [
            at + 1 + own[at + 1 : at + 2 + reach].index(word) for at in ends if word in own[at + 1 : at + 2 + reach]
        ]
    return bool(ends)


def closest(source: str, earlier: str, code: str) -> str:
    """The new line that shares most words with the code, if that is over half."""
    wanted, old = set(words(code)), {line.strip() for line in earlier.split("\n")}
    new = (line for line in map(str.strip, source.split("\n")) if line not in old and len(line) <= _LONGEST_LINE)
    best = max(new, key=lambda line: (len(wanted.intersection(words(line))), -len(line)), default="")
    return best if len(wanted.intersection(words(best))) * 2 > len(wanted) else ""
