"""Which pages may rest on some edits, by their words. Checking every page of a large memory would take too long."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.agent.uncommitted_work import Lost
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.repo.code import MOST_HOLDERS
from memory_hygiene.repo.formats.manifest import Manifest
from memory_hygiene.repo.formats.names import aliases, brand, short_names
from memory_hygiene.repo.formats.table import Format, among, parse
from memory_hygiene.repo.own_work import FileChange, OwnWork
from memory_hygiene.repo.repository import Repository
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
_MANAGERS = r"\b(?:p?npm|yarn|bun|poetry|uv|pdm|pipenv)\b"
_COMMON = 0.02  # of the pages; a word that more of them have tells nothing
_NEVER_COMMON = 10  # pages
_LONGEST = 300  # characters of a line; a minified one has no end
_MOST_FILES = 300  # after a larger change, it is quicker to check every page than to find out which


class Words(NamedTuple):
    patterns: set[str]  # these count wherever they stand in a page, in any case
    of_paths: set[str]  # these count if few pages cite them
    of_code: set[str]  # and these if few files have them, unless they are plain words that many pages cite


def words_of(work: OwnWork, lost: Lost, repo: Repository) -> Words | None:
    """None where any page may rest on it."""
    if len(work.paths) > _MOST_FILES:
        return None
    found, builds = Words(set(), _words(" ".join([*lost.files, *lost.names, *lost.undone])), set()), among(work.paths)
    for edit in work.edits():
        *folders, name = edit.path.split("/")
        stem = name.lstrip(".").partition(".")[0]
        found.of_paths.update(_words(" ".join([stem, *(folders if None in edit else ())])))
        if edit.after is None:
            gone = (each for at, each in enumerate(folders, 1) if not repo.at().paths.is_folder("/".join(folders[:at])))
            found.patterns.update(re.escape(each.lower()) for each in (name, f"/{stem}`", f"`{stem}`", *gone))
        if None in edit and re.search(r"[.-]lock\b", name):
            found.patterns.add(_MANAGERS)
        if edit.path in builds:
            found.patterns.update(_of_a_build_file(edit, builds[edit.path]))
        if filenames.extension(name) not in filenames.PROSE and filenames.extension(name) not in filenames.OPAQUE:
            # A column that is dropped stays in many migrations.
            (found.of_paths if re.search("(?i)migrat|schema", edit.path) else found.of_code).update(_of_code(edit))
    return found


def pages(candidates: Sequence[Page], edited: Words | None, repo: Repository) -> set[Path]:
    if edited is None:
        return {page.path for page in candidates}
    if not any(edited):
        return set()
    wanted = edited.of_paths | edited.of_code
    found = {page.path: wanted.intersection(cited_words(page).split()) for page in candidates}
    counts, most = Counter(word for own in found.values() for word in own), max(_NEVER_COMMON, _COMMON * len(found))
    rare = {word for word, count in counts.items() if count <= most}
    named = {each for each in counts if each in edited.of_code and (each in rare or _is_no_plain_word(each))}
    # A name that is all over the code is checked only in a file that the page names.
    telling = rare & edited.of_paths | {each for each in named if len(repo.at().code.files_with(each)) <= MOST_HOLDERS}
    pattern = edited.patterns and re.compile("|".join(edited.patterns))
    return {
        each.path
        for each in candidates
        if found[each.path] & telling or (pattern and pattern.search(each.text.lower()))
    }


def _of_code(edit: FileChange) -> Iterator[str]:
    before, after = ((each or b"").decode(errors="replace") for each in (edit.before, edit.after))
    yield from (word for word in _words(before) - _words(after) if _is_no_plain_word(word))
    for line in () if filenames.is_test(edit.path) else {*_changed(before, after), *_changed(after, before)}:
        yield from _subjects(line) if filenames.is_source(edit.path) else _words(line)


def _of_a_build_file(edit: FileChange, form: Format) -> Iterator[str]:
    """A page tells of these in plain words. It has its own name for a toolchain, so that is found by its number."""
    old, new = (parse(form, each) if each else Manifest() for each in (edit.before, edit.after))
    if old is None or new is None:  # a file that is not valid proves nothing
        return
    yield from [_MANAGERS] * (old.manager != new.manager)
    for name in {*old.scripts, *old.options} - {*new.scripts, *new.options}:
        yield re.escape(name.rpartition(" ")[2].lower())
    packages = {*old.dependencies} ^ {*new.dependencies}
    for each in {*old.versions} - {*new.versions}:
        if each.name in old.dependencies:
            packages.add(each.name)
        else:
            major, *minor = each.number.split(".")
            stays = any(own.name == each.name and own.agrees(major) for own in new.versions)
            yield rf"{major}\.{minor[0]}(?!\d)" if minor and stays else rf"{major}(?<![\d.#/-]{major})(?![\d-])"
    for name in packages:
        yield from (re.escape(each) for each in (name, *short_names(name), *aliases(name), brand(name)) if each)


@per_page
def cited_words(page: Page) -> str:
    return " ".join(_words(" ".join(_OF_CODE.findall(page.text))))


def _subjects(line: str) -> set[str]:
    routes = (f"{method.upper()} {path}" for method, path in _ROUTE.findall(line[:_LONGEST]))
    return set() if _COMMENT.match(line) else _words(" ".join([*_SUBJECT.findall(line[:_LONGEST]), *routes]))


def _is_no_plain_word(word: str) -> bool:
    return not word[1:].islower() or "_" in word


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
