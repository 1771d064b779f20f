"""`path-gone` in a directory drawing or a list of a folder's files, where an entry takes its folder from above."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import paths, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.statements import listings
from memory_hygiene.statements.listings import Entry, Listing
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_MOSTLY = 0.5  # of a listing's entries must be there, for one that never was to count against it
_NOT_KEPT = r"optional|generated|output|local|temp\w*|cached?|example"
_UNKEPT_NAME = re.compile(
    rf"(?i)\b(?:{_NOT_KEPT}|new|foo|bar|baz|logs?|uploads?|build|dist|data|secrets?)\b|\.env\b|\[[^\]]*name|\bx{{2,}}|your|^my"
    r"|(?-i:[A-Z]{3}-[A-Z]{2})|YYYY|NNN"
)
_UNKEPT_NOTE = re.compile(
    rf"(?i)\b(?:{_NOT_KEPT}|future|planned|todo|tbd|to be|will|new|created|(?:git-?)?ignored|runtime|if|e\.g|empty"
    r"|not|removed|deleted|phase|build|secrets?)\b"
)


def read(statements: Statements) -> Iterator[Fact]:
    """The target is the path from the listing's top, and `stated` the listing's number."""
    for number, listing in enumerate(listings.read(statements)):
        for entry in listing.entries:
            yield statements.fact("path", entry.start, entry.end, entry.path, str(number), form="listed")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    revision, listing = context.revision, listings.read(context.statements)[int(facts[0].stated)]
    entry = next(each for each in listing.entries if each.start == facts[0].start)
    placed = context.once(subjects.placing, int(facts[0].stated))
    path = placed.get(entry.path, "")
    if not path or _is_there(path, context) or _is_left_to_links(path, entry, context):
        return Result("holds", f"`{SUBJECT}` exists") if path and listing.block.kind == "code" else None
    folder = path.rpartition("/")[0]
    # A folder that is gone stands for all that is drawn in it.
    if placed.get(entry.parent) and not revision.paths.has(placed[entry.parent]):
        return None
    if revision.history.paths.has(path):
        result = paths.missing([replace(facts[0], target=path)], [path], context)
        if result is None:
            return None
        observed = result.observed.replace(SUBJECT, path.removeprefix(context.prefix))
        return result._replace(
            observed=observed, repair=partial(_renamed, path, result.moved_to, context) if result.moved_to else None
        )
    if not _is_trusted(listing, entry, placed, context) or paths.is_unlisted(path, context):
        return None
    disk, shown = context.repo.disk, folder.removeprefix(context.prefix) or "the project's top"
    if disk.is_ignored(path) or disk.is_ignored(f"{path}/x") or revision.history_problem:
        return None
    namesakes = revision.paths.ending(path.rpartition("/")[2])
    # Writers leave out a level of a deep tree, and begin a bullet's path anywhere.
    if any(each.startswith(f"{folder}/") for each in namesakes) or (
        "/" in entry.path and not entry.parent and revision.paths.ending(entry.path)
    ):
        return None
    observed = f"`{SUBJECT}` is not in {shown}" + (f"; there is `{namesakes[0]}`" if len(namesakes) == 1 else "")
    return contradicted("path-gone", observed, f"check: git ls-files -- {context.pathspec(folder or '.')}")


def _renamed(old: str, moved_to: str, context: CheckContext, fact: Fact) -> Splice | None:
    """An entry takes its folder from above, so it can be rewritten only while it stays below that."""
    written = fact.subject.removeprefix("./").strip("/")
    above, new = old.removesuffix(written), context.prefix + moved_to
    if not old.endswith(written) or not new.startswith(above):
        return None
    at = fact.start + fact.subject.index(written)
    slash = "/" * (context.revision.paths.is_folder(new) and context.revision.history.paths.is_file(old))
    return context.page.splice(at, at + len(written), new.removeprefix(above) + slash)


def _is_there(path: str, context: CheckContext) -> bool:
    """A module may be listed without its extension."""
    return bool(context.revision.paths.has(path) or context.revision.paths.with_stem(path))


def _is_left_to_links(path: str, entry: Entry, context: CheckContext) -> bool:
    """Memory is looked at only where a page lists the pages beside it."""
    is_beside = path.rpartition("/")[0] == context.name.rpartition("/")[0] and "/" not in entry.path
    return context.repo.is_memory(f"{path}/") and not is_beside


def _is_trusted(listing: Listing, entry: Entry, placed: dict[str, str], context: CheckContext) -> bool:
    """Whether the listing is of this very folder, and the entry is offered as one of its kept files."""
    written = context.page.text[entry.start : entry.end]
    is_marked = written.endswith("/") or filenames.extension(written) in filenames.KNOWN
    if not is_marked or _UNKEPT_NAME.search(written) or _UNKEPT_NOTE.search(entry.note):
        return False
    siblings = [placed.get(each.path, "") for each in listing.entries if each.parent == entry.parent]
    groups = (siblings, [*placed.values()])
    return all(sum(map(context.revision.history.paths.has, own)) >= _MOSTLY * len(own) for own in groups)
