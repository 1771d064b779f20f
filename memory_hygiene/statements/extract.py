"""Finds a page's claims about its project. `claims.of_page` keeps the result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from urllib.parse import unquote

from memory_hygiene.statements import tokens
from memory_hygiene.statements.tense import wording
from memory_hygiene.statements.tense.reader import Reader
from memory_hygiene.statements.tokens import Token
from memory_hygiene.text import filenames
from memory_hygiene.text.markdown import Outline, Span
from memory_hygiene.text.secrets import MASK

_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "powershell", "cmd")
_TELLING_KEYS = ("description:", "summary:", "title:")  # other frontmatter is bookkeeping
_LINK = re.compile(r"\]\(<?([^\s()<>:]{1,400})>?\)")
_BARE_PATH = r"(?<![^\s(*\"'])[\w.][\w.-]{0,80}(?:/[\w.-]{1,80}){1,20}\.\w{1,10}(?::\d[\d-]*)?(?![\w/*{-]|\.\w)"
_NUMBER = re.compile(r"\d(?<=[ @=`*(v^~]\d)\d{0,3}(?:\.\d{1,4}){0,2}(?![\w%+/:-]|[.,]\w| ?\+)")
_NAME_BEFORE = re.compile(
    r"(?<![\w@/.-])((?:[A-Z][a-z]{1,12} (?=[A-Z]))?@?[A-Za-z][\w./-]*+)"
    r"(?:@|==|[`*]{0,3}(?::[`*]{0,2}|(?: is)?(?: pinned)?(?: at| to| on)?(?: version)?| +\|) +[`*(]{0,3})[v^~]?$"
)


def tokens_of(outline: Outline) -> list[Token]:
    named = (*_inline(outline), *_in_prose(outline), *_versions(outline))
    found = [*(token for token in named if _is_told(outline, token.start)), *_fenced(outline)]
    if MASK in outline.text:
        found = [token for token in found if MASK not in outline.text[token.start : token.end]]
    return sorted(found, key=attrgetter("start"))


def open_statuses(reader: Reader) -> list[list[str | bool]]:
    """Each in words, with whether its sentence has a link or a number. The list ends at the first that has none."""
    found: list[list[str | bool]] = []
    for start, end in () if reader.journal else _open_statuses(reader):
        sentence, _ = reader.sentence(reader.outline.sentence_at(start))
        linked = bool(re.search(r"://|#\d", sentence))
        words = f'line {reader.page.line_of(start)} states an open status ("{reader.page.text[start:end]}")'
        found.append([words, linked])
        if not linked:
            break
    return found


def _is_told(outline: Outline, offset: int) -> bool:
    block = outline.block_at(offset)
    if block and block.kind == "front":
        return outline.text[block.start : block.start + 20].lower().lstrip().startswith(_TELLING_KEYS)
    return outline.is_prose(offset)


def _inline(outline: Outline) -> Iterator[Token]:
    text = outline.text
    for start, end in outline.code_spans:
        code = text[start:end]
        ref = tokens.ref(text[max(0, start - 20) : start], code, text[end : end + 12])
        for token in [ref] if ref else tokens.in_code(code):
            yield token.shifted(start)


def _fenced(outline: Outline) -> Iterator[Token]:
    for block in outline.blocks:
        if block.kind == "code" and block.language in _SHELLS:
            for start, end in outline.sentences(block):
                line = outline.text[start:end].lstrip()
                yield from (token.shifted(end - len(line)) for token in tokens.in_command(line.rstrip()))


def _in_prose(outline: Outline) -> Iterator[Token]:
    """Links to files, and paths without backticks. Links between pages are the review's."""
    linked = set()
    for found in _LINK.finditer(outline.plain):
        linked.add(found.start(1))
        token = tokens.path(unquote(found[1]))
        if token and ("/" in token.target or filenames.extension(token.target) not in filenames.PROSE):
            yield token._replace(start=found.start(1), end=found.end(1))
    for found in _bare_paths(outline.plain):
        token = tokens.path(found[0])
        if token and found.start() not in linked and filenames.extension(token.target) in filenames.KNOWN:
            # "a.ts/b.ts" is a list, and "example.com/a.html" an address.
            dotted = any("." in folder.lstrip(".") for folder in token.target.split("/")[:-1])
            yield from () if dotted else [token.shifted(found.start())]


def _bare_paths(plain: str) -> Iterator[re.Match[str]]:
    """Only the words that hold a slash are searched, which is many times quicker."""
    end = 0
    for word in re.finditer(r"/[^\s./]*+\.\S+", plain):
        near = max(end, word.start() - 200)
        yield from re.compile(_BARE_PATH).finditer(plain, max(near, plain.rfind(" ", near, word.start())), word.end())
        end = word.end()


def _versions(outline: Outline) -> Iterator[Token]:
    """Any name before a number. The manifests decide which of them are dependencies."""
    for number in _NUMBER.finditer(outline.text):
        if "." not in number[0] and len(number[0]) > 2:
            continue
        name = _NAME_BEFORE.search(outline.text, max(0, number.start() - 80), number.start())
        if name and ("." in number[0] or name[1][0].isupper() or "@" in name[0]):
            yield Token("version", name.start(), number.end(), name[1], number[0])


def _open_statuses(reader: Reader) -> Iterator[Span]:
    """Unticked boxes and words such as "pending", at most one a block."""
    outline = reader.outline
    lower = outline.plain.lower()
    cues = [cue for cue in wording.spellings("open") if cue in lower]
    for block in outline.blocks:
        if block.kind == "item" and outline.text.startswith("[ ]", block.start):
            yield block.start, block.start + 3
        elif cues and _is_told(outline, block.start):
            text = outline.plain[block.start : block.end].lower()
            spans = outline.sentences(block) if any(cue in text for cue in cues) else []
            yield from islice((found for span in spans for found in _open_words(reader.sentence(span)[1])), 1)


def _open_words(phrase: wording.Phrase) -> Iterator[Span]:
    for at, word in enumerate(phrase.words):
        if "open" in word.roles and not wording.first(phrase.words[max(0, at - 1) : at], "not", "was", "before"):
            yield phrase.starts[at], phrase.ends[at]
