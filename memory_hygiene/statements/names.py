"""The names that a page mentions: in backticks, inside quoted code, in plain prose and in fences."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments, declarations, filenames

_SYMBOL = re.compile(
    rf"(?:new |await |(?:(?:pub|async|export) )*(?:{declarations.KEYWORDS}) )?"
    r"(?P<whole>[@$]?(?P<name>[A-Za-z_]\w*(?:(?:\.|::|#|->)[A-Za-z_]\w*)*)(?P<call>\(.*\))?);?",
    re.S | re.A,
)
_OTHER_NAMES = {"<": r"(?P<whole><(?P<name>[A-Z]\w+) ?/?>)", "-": r"(?P<whole>(?P<name>--[a-z][a-z0-9-]+)(?:[= ]\S+)?)"}
# A word that no language has, which shows by an underscore or a capital inside it. Not the part of a path or a slug.
_COMPOUND = re.compile(
    r"\b(?<![\\~-])(?=[A-Za-z0-9]*_[A-Za-z0-9]|[A-Za-z][A-Z0-9]*[a-z][a-z0-9]*[A-Z]|[a-z]+[A-Z]|[A-Z]{2,}[a-z]{3})"
    r"[A-Za-z_]\w{4,80}+(?![*{\\]|-\w|…|\.\.\.)",
    re.A,
)
_ENDING = re.compile(r"(?:\.[\w-]+)*\.(\w+)")
_NO_NAMES = re.compile(r"\[\[[^\]\n]*\]\]|\]\([^)\n]*\)|://\S+")
_STRINGS = r""""[^"\n]*"|'[^'\n]*'"""


def read(statements: Statements) -> list[Fact]:
    """In page order. The target is the dotted name; `stated` is "call" where brackets follow."""
    return statements.once(_all)


def last(fact: Fact) -> str:
    """The name without its owners."""
    return fact.target.rpartition(".")[2]


def _all(statements: Statements) -> list[Fact]:
    found = [fact for start, code in statements.code for fact in _in_code(statements, start, code)]
    plain = statements.outline.plain
    for block in statements.outline.blocks:
        if block.kind == "code":
            found += _in_fence(statements, block.start, block.end, block.language)
        else:
            own = _compounds(statements, plain[block.start : block.end], block.start, "plain")
            found += (fact for fact in own if statements.is_told(fact.start))
    return sorted(found, key=lambda fact: fact.start)


def _in_code(statements: Statements, start: int, code: str) -> Iterator[Fact]:
    if tokens.path(code):
        if inside := re.search(r"\.\w+(?:::?|#)(?!L\d)(?:\w+(?:::|\.))?([A-Za-z_]\w{2,})(?:\(\))?$", code):
            yield statements.fact("symbol", start + inside.start(1), start + inside.end(1), inside[1], form="inner")
        return
    found = re.fullmatch(_OTHER_NAMES[code[0]], code) if code[0] in _OTHER_NAMES else _SYMBOL.fullmatch(code)
    done = 0
    if found and len(found["name"]) <= 200:
        name = found["name"].replace("::", ".").replace("#", ".").replace("->", ".")
        own, call, done = name.rpartition(".")[2], "call" * found["whole"].endswith(")"), found.end("name")
        if len(own) >= 3 and (call or not (own.isalnum() and own.islower())):
            yield statements.fact("symbol", start + found.start("whole"), start + found.end("whole"), name, call)
        yield from _compounds(statements, code[: done - len(own)], start, "inner")
    # What stands in a call's brackets is the writer's word for an argument.
    if not (found and found.groupdict().get("call")):
        yield from _compounds(statements, code[done:], start + done, "inner")


def _in_fence(statements: Statements, start: int, end: int, language: str) -> Iterator[Fact]:
    """Calls, members, types and constants. Any other word may be a variable that the writer made up."""
    text = statements.page.text[start:end]
    code = re.sub(_STRINGS, "", comments.removed(f".{tokens.ending_of(language)}", text))
    for fact in _compounds(statements, text, start, "fence"):
        is_member = text[fact.start - start - 1] == "." or text.startswith("(", fact.end - start)
        if (is_member or fact.target[0].isupper()) and (fact.target in code or language in tokens.SHELLS):
            yield fact


def _compounds(statements: Statements, text: str, offset: int, form: str) -> Iterator[Fact]:
    if "[[" in text or "](" in text or "://" in text:
        text = _NO_NAMES.sub(lambda found: " " * len(found[0]), text)
    for found in _COMPOUND.finditer(text):
        start, end = found.span()
        ending = _ENDING.match(text, end)
        is_file = ending and ending[1] in filenames.KNOWN and text[ending.end() : ending.end() + 1] != "("
        if not is_file and not _is_folder(text, start, end):
            call = "call" * text.startswith("(", end)
            yield statements.fact("symbol", offset + start, offset + end, found[0], call, form=form)


def _is_folder(text: str, start: int, end: int) -> bool:
    """`OneThing/OtherThing` is a list, and `src/OneThing` a path."""
    if "/" not in (text[start - 1 : start], text[end : end + 1]):
        return False
    word = text[max(0, start - 200) : start].rpartition(" ")[2] + text[start : end + 200].partition(" ")[0]
    return not all(re.fullmatch(r"\W*\w*[A-Z_]\w*\W*", part) for part in word.split("/"))
