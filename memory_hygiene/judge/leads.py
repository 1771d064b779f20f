"""The code that a statement seems to rest on, what has changed there since, and the odds that it is false."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from memory_hygiene.facts.context import CheckContext
from memory_hygiene.facts.record import PageRecord
from memory_hygiene.judge import keys, sendable
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.reports.summary import plural
from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statement, Statements
from memory_hygiene.text import filenames
from memory_hygiene.text.words import terms

_FILES = 3
_RARE = 12  # files; a word in more than these points nowhere
_TOKEN = re.compile(r"(?a)[\w@.-]*[\w\]](?:/[\w@.\[\]-]+)+/?|[\w-]+(?:\.[\w-]+)*/?")
_CUES = {
    "number": r"(?<![\w#.-])(?!20\d\d\b)\d",
    "unfinished": r"(?i)\[ \]|\b(?:todo|pending|planned|remain\w*|still|currently|missing|next|wip|yet)\b",
    "backticks": r"`",
    "order": r"(?i)^\W*(?:always|never|do not|don't|avoid|prefer|keep|make|ensure|when|if|why|how)\b",
}
# Log odds, fitted to the pages of benchmarks/audit/tuned.
WEIGHTS = {
    "": -4.1, "unfinished": 1.0, "number": 0.7, "text": 0.6, "changed": 0.5, "changed nearby": 0.5, "drifted page": 0.5,
    "long": 0.4, "missing": 0.3, "backticks": 0.3, "item": 0.3, "doubted": 0.1, "front": -0.3, "short": -0.6,
    "heading": -1.1, "order": -1.1,
}  # fmt: skip

_Named = tuple[tuple[str, ...], tuple[str, ...]]


class Lead(NamedTuple):
    path: str  # from the repository's top
    blob: str
    changed: str  # what happened to it since the statement was written


class Leads(NamedTuple):
    files: tuple[Lead, ...]
    missing: tuple[str, ...]  # names and paths that the project does not have
    signs: tuple[str, ...]


def odds(signs: tuple[str, ...]) -> float:
    return 1 / (1 + math.exp(-sum(WEIGHTS.get(sign, 0) for sign in ("", *signs))))


def of(page: Page, record: PageRecord, around: Surroundings) -> dict[int, Leads]:
    """By each statement's start."""
    statements = Statements(page, journal=record.journal)
    context = CheckContext(statements, record, around) if around.repo else None
    named = cache(partial(_named, context))
    return {each.start: _leads(each, statements, context, named) for each in statements}


def _leads(
    statement: Statement, statements: Statements, context: CheckContext | None, named: Callable[[str], _Named]
) -> Leads:
    signs = [statement.block.kind, *(name for name, cue in _CUES.items() if re.search(cue, statement.text))]
    if context is None:
        return Leads((), (), tuple(signs))
    own, missing = named(statement.text)
    inherited = (named(text)[0] for text in keys.context(statements, statement))
    paths = own or next(filter(None, inherited), ()) or _guessed(statement.text, context)
    signs += ["long"] * (len(statement.text) > 120) + ["short"] * (statement.text.count(" ") < 4 and not own)
    base = context.written_in(statements.fact("", statement.start, statement.end, "")) if paths else ""
    files = tuple(_lead(path, base, context) for path in paths[:_FILES])
    signs += ["named"] * bool(own) + ["missing"] * bool(missing)
    signs += ["changed" if own else "changed nearby"] * any(each.changed for each in files)
    return Leads(files, missing, tuple(signs))


def _named(context: CheckContext | None, text: str) -> _Named:
    """The files that the text names, or that have its names; and what it names that is nowhere."""
    assert context
    files, missing = Counter[str](), []
    in_backticks = "".join(re.findall(r"`[^`]+`", text))
    text = re.sub(r"https?://\S+|\[\[.*?\]\]|\]\(\S+\.md\)", " ", text)
    for token in dict.fromkeys(_TOKEN.findall(text)):
        if filenames.extension(token) in filenames.KNOWN or token.endswith("/"):
            found = context.revision.paths.locate(token, context.spellings(token))
            files.update({path: 3 for path in found[:_FILES] if context.revision.paths.is_file(path)})
            missing += [token] * (not found and _should_be_there(token, context))
            continue
        for name in filter(tokens.is_compound, re.findall(r"\w{4,}", token)):
            holders = context.revision.code.own_files_with(name, context.prefix)
            files.update({path: 2 if rank == 0 else 1 for rank, path in enumerate(holders[:2])})
            missing += [name] * (not holders and not _is_spelled_otherwise(name, context))
    return _sendable(files, context), tuple(each for each in missing if each in in_backticks)


def _is_spelled_otherwise(name: str, context: CheckContext) -> bool:
    spellings = dict.fromkeys((name, name.lower(), name[0].lower() + name[1:]))
    return name.endswith("_") or context.revision.paths.has_stem(name) or any(map(context.revision.code.has, spellings))


def _should_be_there(path: str, context: CheckContext) -> bool:
    """A bare name may be another page, a library, or a file that the program writes."""
    is_file = "/" in path.strip("/") and not context.repo.is_memory(path)
    return is_file and not any(map(context.repo.disk.is_ignored, context.spellings(path)))


def _guessed(text: str, context: CheckContext) -> tuple[str, ...]:
    """For plain prose: files that are named for one of its words, or that have several rare ones."""
    code, files = context.revision.code, Counter[str]()
    for word in dict.fromkeys(each for each in terms(text) if len(each) > 3 and each.isascii()):
        spellings = (word, f"{word}s", word.title(), word.upper())
        own = {path for each in spellings for path in code.files_with(each, _RARE) if _is_own_code(path)}
        files.update({path: 1 + (word in path.rpartition("/")[2].lower()) for path in sorted(own)})
    return _sendable(Counter({path: score for path, score in files.items() if score > 1}), context)


def _is_own_code(path: str) -> bool:
    return filenames.is_source(path) and not filenames.is_test(path) and not filenames.is_foreign(path)


def _sendable(files: Counter[str], context: CheckContext) -> tuple[str, ...]:
    inside = (path for path, _ in files.most_common() if path.startswith(context.prefix))
    return tuple(path for path in inside if not filenames.is_credentials(path) and not sendable.is_notes(path))


def _lead(path: str, base: str, context: CheckContext) -> Lead:
    later = context.revision.history.later(path, base) if base else None
    changed = f"{plural(later.commits, 'commit')} since {base[:10]}, last {later.last}" if later else ""
    return Lead(path, context.file(path).blob, changed)
