"""The values that a page gives: to a name, or only to a few words such as "port" or "primary"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statement, Statements
from memory_hygiene.text.literals import COLOUR, NUMBER, UNIT

_NUMERIC = rf"{NUMBER}(?:[fL]\b|{UNIT}(?!\w))?(?: ?\* ?{NUMBER})*(?![\w/+%×*-]|[.,:]\d|–\d| ?[/×+] ?\d| (?:to|-) \d)"
_TEXT = r"""(?:"[^"\n`]{1,80}"|'[^'\n`]{1,80}'|(?:[Tt]rue|[Ff]alse)\b)(?! ?[|+])"""
_VALUE = rf"(?P<value>{_NUMERIC}|{COLOUR}|{_TEXT}|(?<=[ (]`)[\w./:@-]{{1,80}}(?=`))"
_NAME = r"(?P<name>(?<![\w/-])(?:--[a-z][\w-]*|[A-Za-z_][\w]{2,}))"
_MARKUP = r"""[`*"']{0,3}"""
_DEFAULT = r"(?:(?:the |by )?default(?:s)?(?: value)?(?: is| to| of|:| =)?|currently|now)"
_SAYS = rf"(?:(?:is|are)(?: set to| fixed at| hard-?coded to| still)?(?: {_DEFAULT})?|{_DEFAULT}|maps to|equals|of|at)"
_IN_A_FILE = r" (?:in `?[\w./@-]+\.\w+`?|\((?:in )?`[\w./@-]+\.\w+`\))"
_ASIDE = r" \(`\w+`\) (?:is|defaults) "  # in "the timeout (`TIMEOUT`) is 60", the value is the name's
_GIVEN = re.compile(
    rf"(?P<aside>(?<= \(`))?(?![a-z]+{_ASIDE}){_NAME}{_MARKUP}(?(aside)(?:\)(?= is | defaults ))?)"
    rf"(?:(?P<sign>(?:: [\w.&<>\[\]]+)? ?=(?!=) ?|:\*{{0,2}} )|"
    rf"(?: (?:constant|token|setting|env var))?(?:{_IN_A_FILE}(?= is | defaults ))?"
    rf" (?:\((?:{_DEFAULT} )?|[—–=-] |\| +|(?:\([^()]{{1,40}}\) )?{_SAYS} ))"
    rf"[`*]{{0,3}}{_VALUE}"
)
_ANY_VALUE = re.compile(rf"(?<![\w.#/:§-])(?P<value>{_NUMERIC}|{COLOUR})|(?<=[a-z]:)(?P<port>\d{{4,5}})\b")
_A_SETTING = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b|(?<=`)(?:--)?[A-Za-z][\w.-]{2,}(?=`)")
_A_VALUE = re.compile(r"""[\d"'#]|[Tt]rue|[Ff]alse|` ?(?:[(=|:]|is|default|maps)""")
_NO_QUANTITY = re.compile(
    r"(?i)(?:\b(?:lines?|l|step|phase|pr|issue|task|item|v|version|wave|round|from|was|to)|→|->) ?[`*~]*$"
)
_A_MEASURE = re.compile(
    r"(?i)port|default|limit|max|min|timeout|size|ttl|interval|threshold|retr|cap|count|rate|length|per |attempts"
)
_REACH = 70  # characters between a name and its value
_A_CONDITION = re.compile(r"(?i)\b(?:when|whenever|if|unless|while|until|once) [`*]*$")


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the name, `stated` the value. The form is "given" to the name, "near" it, or "unnamed"."""
    text = statements.page.text
    for block in statements.outline.blocks:
        if _A_VALUE.search(text, block.start, block.end) and (block.kind == "code" or statements.is_told(block.start)):
            for span in statements.outline.sentences(block):
                yield from _in_statement(statements, Statement(*span, block, ""))


def _in_statement(statements: Statements, statement: Statement) -> Iterator[Fact]:
    text, (start, end, block, _) = statements.page.text, statement
    taken = set()

    def fact(first: int, last: int, name: str, value: tuple[int, int], form: str) -> Fact:
        found = statements.fact("value", first, last, name, text[slice(*value)], form=form)
        return replace(found, stated_at=value)

    for found in _GIVEN.finditer(text, start, end):
        name = found["name"]
        if (
            tokens.is_compound(name)
            or name.isupper()
            or statements.outline.in_code(found.start())
            or block.kind == "code"
        ):
            taken.add(found.start("value"))
            if block.kind == "code" or not _A_CONDITION.search(text, start, found.start("name")):
                yield fact(*found.span("name"), name, found.span("value"), "given")
    if block.kind == "code":
        return
    for found in _ANY_VALUE.finditer(text, start, end):
        at = found.start()
        if at in taken or _NO_QUANTITY.search(text, max(start, at - 12), at):
            continue
        reach = end if block.kind == "row" else _REACH
        near = [*_A_SETTING.finditer(text, max(start, at - reach), min(end, found.end() + _REACH))]
        name = min(near, key=lambda each: abs(each.start() - at) * (block.kind != "row"), default=None)
        is_close = name and (name[0].isupper() or block.kind == "row" or abs(name.end() - at) < _REACH // 2)
        if name and is_close and not tokens.path(name[0]):
            yield fact(*name.span(), name[0].rpartition(".")[2], found.span(), "near")
            continue
        is_measure = not found[0][-1].isdigit() or found[0][0] == "#" or found["port"]
        if len(found[0]) > 1 and (is_measure or _A_MEASURE.search(text, max(start, at - 40), found.end() + 25)):
            yield fact(*found.span(), "", found.span(), "unnamed")
