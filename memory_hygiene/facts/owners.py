"""What can have members, and which of these a list or a count may be about."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import islice
from typing import NamedTuple

from memory_hygiene.facts import subjects
from memory_hygiene.facts.context import CheckContext
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import CALLABLES
from memory_hygiene.statements import listings, places, tokens
from memory_hygiene.text import declarations, filenames, shapes

_SCHEMAS = ("prisma", "proto", "graphql", "gql")
_A_NAME = re.compile(r"(?<![\w/-])[A-Za-z_]\w{2,}(?![\w/-]|\.[a-z]{1,4}\b(?!\())")
_HOLDS = re.compile(r"""["']? ?[:=] ?[\w.]*[({\[\n]""")
_TOP_LEVEL = re.compile(r"(?m)^(?:[a-z]+ ){0,4}([A-Za-z_]\w*)(?= ?[:=<({])")
_MOST_NAMES = 4
_LONGEST = 6000  # characters; no page lists all that a longer one has


class Owner(NamedTuple):
    file: File
    name: str
    kind: str
    line: int
    members: tuple[str, ...]
    text: str


def named_before(offset: int, context: CheckContext) -> list[str]:
    """The names in the statement before the offset, in its lead-ins and heading and the line above; nearest first."""
    statements, text = context.statements, context.page.text
    sentence, block, *above = subjects.above(statements, offset)
    spans = [(block[0], offset), *above[:2], *subjects.before(statements, statements.at(offset).block)[:1]]
    if statements.at(offset).block.kind == "code":
        spans[0] = sentence[0], offset
    found = (each for start, end in spans for each in reversed([*_A_NAME.finditer(text, max(start, end - 300), end)]))
    found = (each for each in found if not text[each.end() : each.end() + 1].isalnum())  # cut by the span's end
    marked = (
        each[0]
        for each in found
        if tokens.is_compound(each[0])
        or statements.outline.in_code(each.start())
        or (
            each[0].istitle()
            and re.match(r":?\*\*|:? *(?:$|\n)| (?:[Mm]odel|enum|type|table|class)", text[each.end() : each.end() + 8])
        )
    )
    return [*islice(dict.fromkeys(marked), _MOST_NAMES)]


def in_file(file: File, context: CheckContext, name: str, is_wanted: Callable[[str], bool] = bool) -> list[Owner]:
    """The types, lists and tables of that name. One is parsed only if its text `is_wanted`."""
    text, code = context.contents.text(file) or "", context.contents.code(file) or ""
    ending = filenames.extension(file.path)

    def owner(kind: str, members: tuple[str, ...], own: str) -> Owner:
        at = next(iter(declarations.find(text, name)), None) or next(declarations.mentions(text, name), 0)
        return Owner(file, name, kind, text.count("\n", 0, at) + 1, members, own)

    if ending in _SCHEMAS:
        read = (each for each in shapes.read(text, 0, len(text), ending) if each.name == name)
        return [owner(each.text.split()[0], tuple(own for _, own in each.members), each.text) for each in read]
    if ending == "go" and (constants := _constants_of(name, text)):
        return [owner("enum", constants, "")]
    owners = []
    for at in (declarations.find(code, name) or [*_keys(code, name)])[:_MOST_NAMES]:
        body = declarations.body(code, at)
        if declarations.is_function(code, at, name) or len(body) > _LONGEST or not is_wanted(body):
            continue
        # An entry is legible only in brackets.
        is_entry = ending not in ("yml", "yaml", "toml") and re.match(r"""\s*["']?[\w-]+["']?: *\w*[({\[]""", body)
        piece = f"{'x = ' * (ending != 'json')}{{{body.rstrip().rstrip(',')}}}" if is_entry else body
        definitions = context.contents.excerpt(file.path, piece)
        for each in (each for each in definitions if each.name == name and each.kind not in CALLABLES):
            # A table or a schema is a call that is given its fields.
            inside = (own.name for own in definitions if own.qualified == f"{each.qualified}.{own.name}")
            is_list = each.members and each.kind not in ("class", "enum") and "{" not in body
            if members := each.members or tuple(dict.fromkeys(inside)):
                owners.append(owner("list" if is_list else each.kind, members, body))
    return owners


def around(file: File, word: str, context: CheckContext) -> list[Owner]:
    """Those at the file's top level that have the word."""
    code, names = context.contents.code(file) or "", set[str]()
    for at in islice(declarations.mentions(code, word), _MOST_NAMES):
        names.update(_TOP_LEVEL.findall(code, max(0, at - 2000), at)[-1:])
    return [owner for name in sorted(names) for owner in in_file(file, context, name)]


def _keys(code: str, name: str) -> Iterator[int]:
    """Where the name is a key that holds more."""
    return (at for at in declarations.mentions(code, name) if _HOLDS.match(code, at + len(name)))


def _constants_of(name: str, text: str) -> tuple[str, ...]:
    """Go spells an enum as a group of constants whose first has the type."""
    group = re.search(rf"const \(\n((?:\s*//.*\n)*\s*\w+ +{re.escape(name)} += [^)]*)\n\)", text)
    return tuple(re.findall(r"(?m)^\t([A-Za-z]\w*)", group[1])) if group else ()


def files_of(name: str, offset: int, context: CheckContext, among: Container[str] | None = None) -> Iterator[File]:
    """Those that declare the name; and a cited one that has it, since a key has no declaration."""
    yield from islice(subjects.declaring(name, context, among), 3)
    cited = (path for path in subjects.files_around(offset, context) if among is None or path in among)
    for file in map(context.file, cited):
        text = context.revision.code.has(name, file.path) and context.contents.text(file)
        if text and any(_keys(text, name)) and not declarations.find(text, name):
            yield file


def folder_listed(offset: int, context: CheckContext) -> str:
    """The folder in which a listing's entry lies."""
    for number, listing in enumerate(listings.read(context.statements)):
        for entry in (each for each in listing.entries if each.start <= offset < each.end):
            return context.once(subjects.placing, number).get(entry.path, "").rpartition("/")[0]
    return ""


def folder_before(offset: int, context: CheckContext, *, inherited: bool = True) -> str:
    """The folder that the statement is about, or else that it stands under."""
    statements, paths = context.statements, context.revision.paths
    sentence, _, *above = subjects.above(statements, offset)
    if path := subjects.listed_before(offset, context):
        return path if paths.is_folder(path) else ""
    for span in (sentence, *above[: 2 * inherited]):
        cited = [each for each in subjects.between(places.read(statements), *span) if each.start != offset]
        found = {subjects.path_of(each, context) for each in cited if each.start < offset or not inherited}
        if found - {""}:
            return path if len(found) == 1 and paths.is_folder(path := found.pop()) else ""
    return ""


def entries(files: list[str], folder: str) -> list[str]:
    """What lies directly in the folder. A folder has a final slash."""
    names = ("".join(path[len(folder) + 1 :].partition("/")[:2]) for path in files)
    return [*dict.fromkeys(name for name in names if not name.startswith("."))]


def is_incidental(name: str) -> bool:
    """Whether a list or a count of a folder's content may leave it out."""
    stem = name.rstrip("/").partition(".")[0].lower()
    usual = ("index", "mod", "__init__", "readme", "claude", "agents", "tests", "test", "__tests__", "doc")
    return stem in usual or filenames.is_test(name)
