"""Which pages may rest on some edits, by their words. Checking every page of a large memory would take too long."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.agent.loose_work import Lost
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.repo.formats.table import among
from memory_hygiene.repo.own_work import OwnWork
from memory_hygiene.text import filenames
from memory_hygiene.text.declarations import KEYWORDS

_WORD = re.compile(r"[^\W\d]\w+|\d{3,}")
# In backticks, a fence or a condition, with a slash or a dot, or spelled as no word of prose is.
_OF_CODE = re.compile(
    r"```.*?```|`[^`\n]+`|[Ff]alse[_ -]if[^\n]*|\b\w*+[/.]\w[\w/.-]*+|\b\w+/|\b[a-z]*+[A-Z_\d]\w*+", re.S
)
# What a line of source is about: a name that it opens with, declares or sets, and its flags, colours and numbers.
_SUBJECT = re.compile(rf"(?:^\W*|\b(?:{KEYWORDS}) +)(?!(?:{KEYWORDS}) )\w+|\w+ ?[=(](?![{{>])|(?:#|--)[\w-]+|\b\d+")
_COMMENT = re.compile(r"\s*(?://|/?\*|# |\{/\*)")
_ROUTE = re.compile(r"""(\w*)\W{0,3}["'`](/[^"'`]*)""")
_COMMON = 0.02  # of the pages; a word that more of them have tells nothing
_NEVER_COMMON = 10  # pages
_LONGEST = 300  # characters of a line; a minified one has no end
_MOST_FILES = 300  # after a larger change, it is quicker to check every page than to find out which


class Words(NamedTuple):
    sure: set[str]
    if_rare: set[str]


def words_of(work: OwnWork, lost: Lost) -> Words | None:
    """None where any page may rest on it: a page tells of versions and dependencies in its own words."""
    if len(work.paths) > _MOST_FILES or among(work.paths):
        return None
    found = Words(set(), _words(" ".join([*lost.files, *lost.names, *lost.undone])))
    for edit in work.edits():
        *folders, name = edit.path.split("/")
        before, after = ((each or b"").decode(errors="replace") for each in (edit.before, edit.after))
        stem = _words(name.lstrip(".").partition(".")[0])
        (found.sure if edit.after is None else found.if_rare).update(stem)
        if None in edit:  # a file came or went, and with it perhaps its folder
            if re.search(r"[.-]lock\b", name):
                return None
            found.if_rare.update(_words(" ".join(folders)))
        if filenames.extension(name) in filenames.PROSE or filenames.extension(name) in filenames.OPAQUE:
            continue
        found.if_rare.update(word for word in _words(before) - _words(after) if not word[1:].islower() or "_" in word)
        if not filenames.is_test(edit.path):
            for line in {*_changed(before, after), *_changed(after, before)}:
                found.if_rare.update(_subjects(line) if filenames.is_source(name) else _words(line))
    return found


def pages(candidates: Sequence[Page], edited: Words | None) -> set[Path]:
    if edited is None:
        return {page.path for page in candidates}
    if not (wanted := edited.sure | edited.if_rare):
        return set()
    found = {page.path: wanted.intersection(cited_words(page).split()) for page in candidates}
    counts, most = Counter(word for own in found.values() for word in own), max(_NEVER_COMMON, _COMMON * len(found))
    telling = edited.sure | {word for word, count in counts.items() if count <= most}
    return {path for path, own in found.items() if not own.isdisjoint(telling)}


@per_page
def cited_words(page: Page) -> str:
    return " ".join(_words(" ".join(_OF_CODE.findall(page.text))))


def _subjects(line: str) -> set[str]:
    routes = (f"{method.upper()} {path}" for method, path in _ROUTE.findall(line[:_LONGEST]))
    return set() if _COMMENT.match(line) else _words(" ".join([*_SUBJECT.findall(line[:_LONGEST]), *routes]))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _changed(text: str, other: str) -> Iterator[str]:
    """The lines that the other has less often, and those that they stand under, which name what has changed."""
    spare, above = Counter(other.splitlines()), list[tuple[int, str]]()
    for line in filter(str.strip, text.splitlines()):
        indent = len(line) - len(line.lstrip())
        while above and above[-1][0] >= indent:
            above.pop()
        spare[line] -= 1
        if spare[line] < 0:
            yield from (line, *(each for _, each in above))
        above.append((indent, line))
