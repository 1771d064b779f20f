"""Finds what a statement is about: the files around it, and those that declare a name."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import CheckContext
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.statements import listings, names, places, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments, declarations, filenames
from memory_hygiene.text.markdown import Block, Span

_VOTERS = 40  # entries of a listing
_NEARBY = 8  # blocks
_MOST_AROUND = 4  # files


def between(facts: Sequence[Fact], start: int, end: int) -> Sequence[Fact]:
    """Of facts in page order."""
    key = attrgetter("start")
    return facts[bisect_left(facts, start, key=key) : bisect_left(facts, end, key=key)]


def above(statements: Statements, offset: int) -> list[Span]:
    """The statement, its block, its lead-ins and its headings."""
    statement, outline = statements.at(offset), statements.outline
    blocks = (statement.block, *outline.lead_ins(statement.block), *outline.headings(statement.block))
    return [(statement.start, statement.end), *((each.start, each.end) for each in blocks)]


def before(statements: Statements, block: Block) -> list[Span]:
    """The last few blocks of its section, nearest first."""
    blocks = statements.outline.blocks
    at = bisect_left(blocks, block.start, key=attrgetter("start"))
    near = reversed(blocks[max(0, at - _NEARBY) : at])
    return [(each.start, each.end) for each in near if each.heading is block.heading]


def path_of(cited: Fact, context: CheckContext) -> str:
    """The one file or folder that a citation means now, or an empty string."""
    found = context.revision.paths.locate(cited.target, context.spellings(cited.target))
    if not found and cited.target.startswith("/") and filenames.extension(cited.target):
        found = context.revision.paths.ending(cited.target[1:])
    own = [path for path in found if path.startswith(context.package([cited]))] if len(found) > 1 else found
    return own[0] if len(own) == 1 else ""


def files_around(offset: int, context: CheckContext) -> list[str]:
    """The code and settings that the page cites in or above a statement, nearest first. Else all of a page's few."""
    return [*context.once(_files_around, context.statements.outline.sentence_at(offset)[0])]


def _files_around(context: CheckContext, offset: int) -> list[str]:
    statements, cited = context.statements, places.read(context.statements)
    spans = [*above(statements, offset), *before(statements, statements.at(offset).block)] if cited else []
    near = [each for span in spans for each in between(cited, *span)]
    named = _named_files(statements.outline.sentence_at(offset), context)
    if not near and len({each.target for each in cited}) <= _MOST_AROUND:
        near = cited
    targets = {each.target: each for each in near if filenames.extension(each.target) not in filenames.PROSE}
    paths = chain((path_of(each, context) for each in targets.values()), named)
    return [*dict.fromkeys(islice((each for each in paths if each and context.file(each).blob), _MOST_AROUND))]


def files_in(offset: int, context: CheckContext) -> list[str]:
    """Those that the statement itself cites or names."""
    span = context.statements.outline.sentence_at(offset)
    cited = (path_of(each, context) for each in between(places.read(context.statements), *span))
    return [path for path in dict.fromkeys(chain(cited, _named_files(span, context))) if context.file(path).blob][:2]


def _named_files(span: Span, context: CheckContext) -> Iterator[str]:
    """A class or a component stands for the one file that is named after it."""
    for name in between(names.read(context.statements), *span):
        stem = name.target.partition(".")[0]
        own = context.revision.paths.with_stem(stem) if stem[0].isupper() and tokens.is_compound(stem) else []
        yield from own if len(own) == 1 and filenames.is_source(own[0]) else ()


def file_before(offset: int, context: CheckContext) -> str:
    """The one file that the statement itself cites, or draws."""
    statements = context.statements
    start, end = statements.outline.sentence_at(offset)
    if path := listed_before(offset, context):
        return path if context.file(path).blob else ""
    cited = [
        each
        for each in between(places.read(statements), start, end)
        if filenames.extension(each.target) and not each.start <= offset < each.end
    ]
    earlier = [each for each in cited if each.start < offset]
    meant = earlier[-1:] if earlier and offset - earlier[-1].end < 20 else cited
    path = path_of(meant[0], context) if len({each.target for each in meant}) == 1 else ""
    return path if path and context.file(path).blob else ""


def listed_before(offset: int, context: CheckContext) -> str:
    """The file or folder whose entry in a listing opens the statement."""
    start = context.statements.outline.sentence_at(offset)[0]
    for number, listing in enumerate(listings.read(context.statements)):
        for entry in (each for each in listing.entries if start <= each.start and each.end <= offset):
            if path := context.once(placing, number).get(entry.path):
                return path
    return ""


def placing(context: CheckContext, number: int) -> dict[str, str]:
    """Each entry's path in the repository. The entries that exist, or did, vote on the folder that is listed."""
    listing, revision = listings.read(context.statements)[number], context.revision
    own = [each.path for each in listing.entries]
    # The top of a drawing is often the checkout's folder, which git does not know.
    top = own[0] if all(each.startswith(f"{own[0]}/") for each in own[1:]) else ""
    votes = Counter[tuple[str, str]]()
    for cut in dict.fromkeys(("", top and f"{top}/")):
        for tail in (each.removeprefix(cut) for each in own[:_VOTERS]):
            now = revision.paths.ending(tail)
            once = () if now and tail in now else revision.history.paths.ending(tail)
            votes.update((cut, path[: -len(tail)]) for path in (*now, *{*now, *once}))
    spans = above(context.statements, listing.block.start)[2:]
    cited = (each for span in spans for each in between(places.read(context.statements), *span))
    named = {f"{path}/" for each in cited if (path := path_of(each, context))}
    named.add(context.name[: context.name.rfind("/") + 1] or "/")  # a page may list its own folder

    def rank(choice: tuple[str, str]) -> tuple[int, bool, bool, bool]:
        return votes[choice], choice[1] in named, choice[1] == context.prefix, not choice[0]

    ranked = sorted(votes, key=rank, reverse=True)
    if not ranked or votes[ranked[0]] < max(3, len(own[:_VOTERS]) * 0.8):
        return {}
    (cut, base), places_meant = (
        ranked[0],
        {(each[1] + own[-1].removeprefix(each[0])) for each in ranked if rank(each) == rank(ranked[0])},
    )
    # Bullets that name no folder may list files from anywhere.
    is_anchored = listing.block.kind == "code" or base in named
    return {
        each.path: base + each.path.removeprefix(cut)
        for each in listing.entries
        if len(places_meant) == 1 and f"{each.path}/" != cut and (is_anchored or "/" in each.path)
    }


def holders(name: str, context: CheckContext) -> list[str]:
    """The project's own files that have the name, without its tests. Those that are named for it come first."""
    return [*context.revision.code.own_files_with(name, context.prefix)]


def declaring(name: str, context: CheckContext, among: Container[str] | None = None) -> Iterator[File]:
    """Reads a file at a time, and parses none."""
    paths = (path for path in holders(name, context) if among is None or path in among)
    for file in map(context.file, filter(filenames.is_source, paths)):
        if declares(file, name, context):
            yield file


def declares(file: File, name: str, context: CheckContext) -> bool:
    text = context.contents.text(file) or ""
    return any(not comments.hides(file.path, text, at) for at in declarations.find(text, name))


def defined(file: File, name: str, context: CheckContext) -> list[Definition]:
    found = [each for each in context.contents.definitions(file) or () if each.name == name]
    return found if found and context.contents.is_legible(file) else []
