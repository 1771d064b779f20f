"""Finds a page's claims about its project. `claims.of_page` keeps the result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from memory_hygiene.claims import files, tokens, wording
from memory_hygiene.claims.blocks import Block, Outline
from memory_hygiene.claims.reader import Reader
from memory_hygiene.claims.tokens import Token
from memory_hygiene.model import Claim
from memory_hygiene.pages.secrets import MASK

_SHELLS = ("", "sh", "bash", "shell", "zsh", "console", "powershell", "cmd")
_LINK = re.compile(r"\]\(<?([^\s()<>:]{1,400})>?\)")
_BARE_PATH = re.compile(
    r"(?<![^\s(*\"'])[\w.][\w.-]{0,80}(?:/[\w.-]{1,80}){1,20}\.\w{1,10}(?::\d[\d-]*)?(?![\w/*{-]|\.\w)"
)
_VERSION = re.compile(
    r"(?<![\w@/.-])(?P<name>@?[A-Za-z][\w./-]{0,80}(?: [A-Z][a-z]{2,12})?)"
    r"(?:@|==|[`*]{0,3}(?::[`*]{0,2}|(?: is)?(?: pinned)?(?: at| to| on)?(?: version)?| \|) [`*(]{0,3})"
    r"[v^~]?(?P<version>\d{1,4}(?:\.\d{1,4}){0,2})(?![\w%+/:-]|[.,]\w| ?\+)"
)
_SHA = re.compile(r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}")
_REF = re.compile(r"\w[\w./+-]{1,200}")
_REF_WORDS = {
    "branch": "branch",
    "rama": "branch",
    "branche": "branch",
    "ветка": "branch",
    "ветке": "branch",
    "tag": "tag",
}


def claims(reader: Reader) -> list[Claim]:
    page, outline = reader.page, reader.outline
    found = []
    for token in sorted(
        (*_inline(reader), *_fenced(outline), *_prose(outline), *_versions(outline)), key=lambda t: t.start
    ):
        subject = page.text[token.start : token.end]
        if MASK not in subject:
            reading = reader.read(token.start, token.end)
            line = page.line_of(token.start)
            found.append(
                Claim(
                    token.kind,
                    subject,
                    token.start,
                    token.end,
                    line,
                    reading.sentence,
                    token.target,
                    token.stated,
                    "" if reading.as_of else reading.past,
                )
            )
    return [*found, *_open_statuses(reader)]


def _inline(reader: Reader) -> Iterator[Token]:
    outline = reader.outline
    for start, end in outline.code_spans:
        code = outline.text[start:end]
        if outline.is_prose(start):
            ref = _ref(outline.text, start, end)
            yield from [ref] if ref else (_shifted(token, start) for token in tokens.in_code(code))


def _ref(text: str, start: int, end: int) -> Token | None:
    code = text[start:end]
    if _SHA.fullmatch(code):
        return Token("commit", start, end, code)
    before = text[max(0, start - 20) : start].lower().rstrip("`*: \n").split()[-1:]
    after = text[end : end + 12].lower().lstrip("`* ").split()[:1]
    kind = _REF_WORDS.get("".join(before).lstrip("*(")) or (
        "branch" if "".join(after).rstrip(".,;)") == "branch" else ""
    )
    # Code has branches and markup has tags, so the name must look like git's.
    plausible = re.search(r"\d\.\d" if kind == "tag" else r"[/-]|^(?:main|master|dev|develop|staging)$", code)
    if (
        kind
        and plausible
        and _REF.fullmatch(code)
        and files.extension(code) not in files.KNOWN
        and code[-1] not in "/-"
    ):
        return Token(kind, start, end, code)
    return None


def _fenced(outline: Outline) -> Iterator[Token]:
    for block in outline.blocks:
        if block.kind == "code" and block.language in _SHELLS:
            for start, end in outline.sentences(block):
                line = outline.text[start:end]
                indent = len(line) - len(line.lstrip())
                yield from (_shifted(token, start + indent) for token in tokens.in_command(line.strip()))


def _prose(outline: Outline) -> Iterator[Token]:
    """Links to files, and paths without backticks. Links between pages are the review's."""
    linked = set()
    for found in _LINK.finditer(outline.plain):
        linked.add(found.start(1))
        token = tokens.path(unquote(found[1]))
        if (
            token
            and outline.is_prose(found.start())
            and (
                token.target.startswith("../")
                or "/" in token.target
                or files.extension(token.target) not in files.PROSE
            )
        ):
            yield token._replace(start=found.start(1), end=found.end(1))
    for found in _BARE_PATH.finditer(outline.plain):
        token = tokens.path(found[0])
        if token and found.start() not in linked and outline.is_prose(found.start()):
            folders = token.target.split("/")[:-1]
            # "a.ts/b.ts" is a list, and "example.com/a.html" an address.
            if files.extension(token.target) in files.KNOWN and not any(
                "." in folder[1:].strip(".") for folder in folders
            ):
                yield _shifted(token, found.start())


def _versions(outline: Outline) -> Iterator[Token]:
    """Any name before a number. The manifests decide which of them are dependencies."""
    for block in outline.blocks:
        if block.kind not in ("code", "comment", "front"):
            for found in _VERSION.finditer(outline.text, block.start, block.end):
                if "." in found["version"] or (found["name"][0].isupper() and len(found["version"]) < 3):
                    yield Token("version", found.start(), found.end("version"), found["name"], found["version"])


def _open_statuses(reader: Reader) -> Iterator[Claim]:
    """At most one claim a block: the subject is the cue, such as "in progress"."""
    outline = reader.outline
    for block in outline.blocks if not reader.journal else ():
        if block.kind not in ("code", "comment") and (span := _open_status(reader, block)):
            sentence = " ".join(outline.text[slice(*outline.sentence_at(span[0]))].split())
            yield Claim("status", outline.text[slice(*span)], *span, reader.page.line_of(span[0]), sentence)


def _open_status(reader: Reader, block: Block) -> tuple[int, int] | None:
    if block.kind == "item" and reader.page.text.startswith("[ ]", block.start):
        return block.start, block.start + 3
    for span in reader.outline.sentences(block):
        words = reader.words(span)
        for at, word in enumerate(words):
            if "open" in word.roles and not wording.first(words[max(0, at - 1) : at], "not", "was", "before"):
                return word.start, word.end
    return None


def _shifted(token: Token, by: int) -> Token:
    return token._replace(start=token.start + by, end=token.end + by)
