"""Tells whether a page offers a library or a tool as part of the project's stack."""

import re

from memory_hygiene.core.model import Fact
from memory_hygiene.statements.page import Statements

_REACH = 100  # characters
_TERSE = 8  # words of an entry, before the name
STACK = re.compile(
    r"(?i)\b(?:stack|te[ck]h?nolog\w+|tech|dependenc\w+|deps|frameworks?|librar\w+|libs|crates|gems|packages|toolchain"
    r"|tooling|prerequisites?|requirements|languages?|runtime|build (?:config\w*|system|tools?|settings)|built with"
    r"|versions?|database|orm|sdks?|dépendances|abhängigkeiten|стек|зависимости)\b|技術|技术|기술|依存|依赖|의존"
)
_ABOUT = re.compile(
    r"(?i)\b(?:overview|about|identity|architecture|environment|setup|platform|infrastructure|backend|frontend|testing"
    r"|project (?:info\w*|context|summary|facts|basics)|key facts|quick (?:facts|reference))\b|概要|概述|개요"
)
_IN_USE = re.compile(
    r"(?i)\b(?:use|uses|using|(?:we're|are|is) (?:on|at)|pinned|pins|built (?:on|with)|depends on|runs?(?: on)?"
    r"|requires?|needs?|current(?:ly)?|targets?|targeting|written in|powered by|based on)\b|使用|사용"
)
_DENIED = re.compile(
    r"(?i)(?:\b(?:no|not|never|without|avoid\w*|instead of|rather than|unlike|versus|vs|over|than|nor|like|style"
    r"|replac\w+|drop\w*|ban(?:s|ned)?|forbid\w*|nicht|kein\w*|sin|sem|não|pas"
    r"|alternatively|could|would|might|consider\w*|such as|for example)\b|\be\.g\.|n['’]t\b|❌|🚫)[^.;:—]{0,50}$"
)
_DENIED_ABOVE = re.compile(
    r"(?i)\b(?:avoid|(?:not|never|n['’]t) (?:to )?us\w+|banned|forbidden|rejected|unused|alternatives|considered)\b"
)
# It was tried on that version, or some other thing needs it.
_INCIDENTAL = re.compile(
    r"(?i)\b(?:prob|measur|observ|reproduc|verifi|confirm|check|benchmark)ed\b|\bseen (?:on|in|with)\b"
    r"|(?:`|\bwhich|\bthat) (?:requires|needs) $"
)
_UNDERLINE = re.compile(r"[\s|]+:?--")
_OPENS = re.compile(r"(?:^|[,:：|(（+、·•/]| [-–—]| and| with| on|\b[Aa]n?)[ `*\[]*$")
_FOLLOWS = re.compile(r"\b[A-Z][\w.#-]*(?: v?[\d.x]+\+?)?[`*)]*(?:[,、]| [+·•/]) ?(?:and )?[`*]*$")
_END = r"(?:\.x)?\+?[`*]*(?: \([^()]{0,40}\))?"
_ENDS = re.compile(rf"{_END}(?:[,、)）|]|\.?\s*$| [+·•/] )")
_GOES_ON = re.compile(rf"{_END}(?:[,、]| [+·•/]| with) ?[`*]*[A-Z]")
_PRODUCT = re.compile(
    rf"{_END}(?: [A-Z+][\w.-]*| \w+-\w+| web){{0,3}}"
    r" (?:app|application|project|front-?end|back-?end|monorepo|monolith|service|site|website|SPA|PWA)\b"
)
_DENIED_AFTER = re.compile(
    r"(?i)[`*)]*(?:-(?:like|style|free|compatible|inspired)\b|[^.;,]{0,20}(?:\b(?:is|are) (?:not|no|never|banned"
    r"|forbidden|gone|unused)\b|n['’]t\b|禁止|不要|不使用|금지))"
)


def is_listed(fact: Fact, statements: Statements, most: int = _TERSE) -> bool:
    """Whether it is an entry in a list of the stack: under such a heading or label, with few words before it."""
    statement = statements.at(fact.start)
    label, entry = _label_and_entry(fact, statements)
    if len(entry.split()) > most:
        return False
    if STACK.search(label) or (not label and STACK.search(fact.subject)):
        return True
    above = statements.context(statement)[:3] if statement.block.kind != "text" or label else ()
    return any(STACK.search(text) for text in above if len(text) < _REACH)


def is_described(fact: Fact, statements: Statements, most: int = _TERSE) -> bool:
    """Whether it opens an entry of any list, or stands in a few words on what the project is."""
    statement = statements.at(fact.start)
    label, entry = _label_and_entry(fact, statements)
    if not re.search(r"\w", entry) and statement.block.kind in ("item", "row"):
        # "- X 1.2 has a bug" goes on as a sentence.
        return not re.match(r"[`*+]* (?!for |with |via |and )[a-z]", statements.page.text[fact.end : statement.end])
    above = statements.context(statement)[:1] if statement.block.kind != "heading" else []
    return len(entry.split()) <= most and any(_ABOUT.search(text[:_REACH]) for text in (label, *above))


def is_in_a_row(fact: Fact, statements: Statements) -> bool:
    """As in "X 1 + Y 2", "a shop (X 1, Y, Z)" and "an X 1 application"."""
    statement, text = statements.at(fact.start), statements.page.text
    before, after = text[max(statement.start, fact.start - _REACH) : fact.start], text[fact.end : statement.end]
    if _FOLLOWS.search(before) and _ENDS.match(after):
        return True
    return bool(_OPENS.search(before) and (_GOES_ON.match(after) or _PRODUCT.match(after)))


def is_used(fact: Fact, statements: Statements, reach: int = _REACH) -> bool:
    """Whether its sentence has words such as "we use" before it."""
    opening = statements.page.text[max(statements.at(fact.start).start, fact.start - reach) : fact.end]
    return bool(_IN_USE.search(opening) or STACK.search(opening))


def is_denied(fact: Fact, statements: Statements) -> bool:
    """As in "never use X", "Y instead of X", "we could use X" and "X is not used"."""
    statement, plain = statements.at(fact.start), statements.outline.plain
    before, after = plain[max(statement.start, fact.start - _REACH) : fact.start], plain[fact.end : statement.end]
    above = "".join(statements.context(statement)[:1])[-_REACH:]
    return bool(_DENIED.search(before) or _DENIED_AFTER.match(after) or _DENIED_ABOVE.search(above))


def is_incidental(fact: Fact, statements: Statements) -> bool:
    """As in "measured on X 1", "`match` needs X 1" and a column's title, which stay true after an upgrade."""
    statement, text = statements.at(fact.start), statements.page.text
    is_title = statement.block.kind == "row" and _UNDERLINE.match(text, statement.end)
    return bool(is_title or _INCIDENTAL.search(text, max(statement.start, fact.start - _REACH), fact.start))


def _label_and_entry(fact: Fact, statements: Statements) -> tuple[str, str]:
    """The label that opens its statement, and the words between the last separator and it."""
    before = statements.page.text[statements.at(fact.start).start : fact.start]
    label = re.match(r"[^:：|\n]{1,40}[:：|]", before)
    return label[0] if label else "", re.split(r"[,;:：|(（+、]| [-–—/] ", before)[-1]
