"""`section-gone`: the page points to a heading that another document no longer has."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import past, subjects
from memory_hygiene.facts.context import CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.statements.page import Statements
from memory_hygiene.text.words import letters

_DOCUMENT = re.compile(r"\.mdx?\b")
_FILE = r"(?P<file>(?<![\w./-])[\w./-]+\.mdx?)"
_TITLE = r"""["“*`]+(?P<title>[^"”*`\n]{3,80})["”*`]+"""
_WORDS = r"(?P<title>[A-Z][\w&/-]*(?: [A-Z&][\w&/-]*){0,5})"
_POINTERS = (
    rf"{_FILE}#(?P<title>(?!L\d)[\w-]{{3,}})",
    rf"{_FILE}[`*)]*(?:'s|,)? \(?(?:§|→|>|section|under) ?(?:{_TITLE}|{_WORDS.replace('title', 'words')})",
    rf"{_FILE}[`*)]*(?:'s|,)? \(?(?:{_TITLE}|{_WORDS.replace('title', 'words')}) section",
    rf"(?:{_TITLE}|{_WORDS.replace('title', 'words')}) section (?:in|of) [`*\[]*{_FILE}",
)


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the document, and `stated` its heading."""
    text = statements.page.text
    sentences = {statements.outline.sentence_at(found.start()) for found in _DOCUMENT.finditer(text)}
    for start, end in sorted(sentences):
        if re.search(r"section|under|[#§→>]", text[start:end]) and statements.is_told(start):
            for found in (each for pointer in _POINTERS for each in re.compile(pointer).finditer(text, start, end)):
                group = "title" if found["title"] else "words"
                target = found["file"].removeprefix("./")
                yield statements.fact("section", *found.span(group), target, letters(found[group]))


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, path = facts[0], subjects.path_of(facts[0], context)

    def has_it(file: File) -> bool:
        titles = re.findall(r"(?m)^(?:#+ |\W*\*\*|<a (?:id|name)=).*", context.contents.text(file) or "")
        return any(fact.stated in letters(each) for each in titles)

    if not path or not context.contents.text(context.file(path)) or has_it(context.file(path)):
        return None
    then = past.held(fact, path, has_it, context, earlier=True)
    return then and past.broken(
        "section-gone", f"{path} no longer has the section `{fact.subject}`", then, has_it, context
    )
