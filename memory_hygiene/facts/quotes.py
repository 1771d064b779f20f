"""`quote-gone`: quoted code was in the source, and is not now."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import past, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.statements import mood, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments, filenames, secrets, squeezed

_IS_CODE = re.compile(r"""[=<>!?|&]|: ?\S|\([^)]|["']""")
_A_COMMAND = re.compile(r"(?:\$ )?(?:[A-Z_]+=\S* )*(?:\./)?[a-z][\w./-]* [a-z-][\w./:-]*(?: |$)(?![=:({])")
_A_NAME = re.compile(r"\w+(?:::\w+)+|\w+\([\w, ]*\)")  # or a plain call, which `signatures` checks
_SAID = re.compile(r"""(?<![\w=])["“]([^"“”`\n]{8,100})["”]""")
_SHOWS = re.compile(
    r"(?i)\b(?:renders?|shows?|displays?|prints?|logs?|returns?|raises?|throws?|reads?|label\w*|message|text|title)\W*$"
)
_A_LITERAL = re.compile(r"""["']|\b(?:\d|true\b|false\b(?!;))""")
_SHORTEST = 8  # characters, squeezed
_MOST_SOURCES, _MOST_READ = 4, 100  # files


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is where a line's fence begins."""
    for start, code in statements.code:
        if _IS_CODE.search(code) and not (
            tokens.path(code) or _A_COMMAND.match(code) or _A_NAME.fullmatch(code) or "://" in code
        ):
            yield from _quote(statements, start, start + len(code), "", "inner")
    for found in _SAID.finditer(statements.outline.plain):
        is_shown = _SHOWS.search(statements.page.text, max(0, found.start() - 16), found.start())
        if is_shown and " " in found[1] and statements.is_told(found.start()):
            yield from _quote(statements, *found.span(1), "", "plain")
    for block in statements.outline.blocks:
        if block.kind == "code" and block.language not in tokens.SHELLS:
            for start, end in statements.outline.sentences(block):
                line = statements.page.text[start:end]
                code = comments.removed(f".{tokens.ending_of(block.language)}", line).strip()
                if (at := line.find(code)) >= 0:
                    yield from _quote(statements, start + at, start + at + len(code), str(block.start), "fence")


def key(fact: Fact) -> str:
    return fact.stated or fact.target


def _quote(statements: Statements, start: int, end: int, fence: str, form: str) -> Iterator[Fact]:
    code = statements.page.text[start:end]
    if len(squeezed.of(code)) >= _SHORTEST and len(squeezed.words(code)) >= 2:
        yield statements.fact("quote", start, end, code, fence, form=form)


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, contents = facts[0], context.contents
    lines = facts if fact.stated else facts[:1]
    words = tuple(dict.fromkeys(word for each in lines for word in _indexed(each)))
    paths = _sources(lines, context)
    # While a file has all the words, only a number or a sign can differ. That is worth a look in a fence.
    is_only_words = not (fact.stated or re.search(r"\b\d", fact.target))
    if not paths or (is_only_words and not all(context.revision.code.lacked_by(path, words) for path in paths)):
        return None
    if not context.statements.current(facts):
        return None
    if any(all(squeezed.has(contents.squeezed(context.file(path)), each.target) for each in lines) for path in paths):
        return None
    for then in (version for path in paths for version in past.seen(fact, path, context)):
        quoted = [each for each in lines if squeezed.has(contents.squeezed(then), each.target)]
        # A fence that shares a few lines with a file is an example.
        if len(quoted) * 2 <= len(lines) or not contents.text(now := context.file(then.path)):
            continue
        results = (_gone(each, then, now, context) for each in quoted if not context.statements.is_marked(each))
        if found := [*filter(None, results)]:
            first, *others = found
            also = tuple(each for each in others if each.rule and not each.uncommitted)
            return first._replace(also=also) if first.observed else None
    return None


def _gone(fact: Fact, then: File, now: File, context: CheckContext) -> Result | None:
    """None where the line still holds. A result without words ends the search."""
    contents = context.contents

    def holds(file: File) -> bool:
        return squeezed.resembles(contents.code(file), fact.target)

    if not holds(then) or holds(now):
        return None
    if any(_has_it_too(file, fact, now, holds, context) for file in _elsewhere(fact, context)):
        return None
    like = squeezed.closest(contents.code(now) or "", contents.code(then) or "", fact.target)
    if not contents.is_legible(now) or set(squeezed.words(fact.target)) <= set(squeezed.words(like)):
        return Result("unknown", "")
    # In a sentence, code with other names for its variables may still say the same.
    if not fact.stated and (_is_reworded(fact.target, like) or mood.is_example(context.statements, fact.start)):
        return Result("unknown", f"`{SUBJECT}` has been rewritten")
    observed = f"{then.path.removeprefix(context.prefix)} no longer has `{SUBJECT}`"
    observed += f"; it has `{secrets.mask(like)}`" if like else ""
    result = past.broken("quote-gone", observed, then, holds, context)._replace(facts=[fact] if fact.stated else ())
    if not _takes_its_place(like, fact, contents.code(then) or ""):
        is_close = like and squeezed.words(like)[:1] == squeezed.words(fact.target)[:1] and secrets.mask(like) == like
        return result._replace(now=f"`{like}`" if is_close else "")
    return result._replace(fix=f"Write `{like}`.", repair=lambda each: context.page.splice(each.start, each.end, like))


def _takes_its_place(like: str, fact: Fact, earlier: str) -> bool:
    """A whole line of a fence gives way to one that opens alike. A sentence would still tell of the old code."""

    def shape(code: str) -> tuple[list[str], int]:
        return squeezed.words(code)[:2], len(re.findall(r"[(\[{]", code)) - len(re.findall(r"[)\]}]", code))

    is_whole = fact.target in map(str.strip, earlier.split("\n"))
    return bool(fact.stated and like and is_whole) and shape(like) == shape(fact.target) and secrets.mask(like) == like


def _is_reworded(code: str, like: str) -> bool:
    lost = set(squeezed.words(code)).difference(squeezed.words(like))
    return bool(like) and not _A_LITERAL.search(code) and all(word[0].islower() for word in lost)


def _has_it_too(file: File, fact: Fact, source: File, holds: past.Holds, context: CheckContext) -> bool:
    """Where the page says which file it quotes, another counts only if the code moved there."""
    is_cited = source.path in subjects.files_around(fact.start, context)
    return bool(holds(file)) and not (is_cited and holds(past.version(fact, file.path, context)))


def _sources(lines: list[Fact], context: CheckContext) -> list[str]:
    """The files that the page cites around the quotation, and the few that have its rarest name."""
    words = {word for each in lines for word in squeezed.words(each.target) if tokens.is_compound(word)}
    rare = min(filter(None, (subjects.holders(word, context) for word in sorted(words))), key=len, default=[])
    around = subjects.files_around(lines[0].start, context)
    return [*dict.fromkeys([*around, *(rare if len(rare) <= _MOST_SOURCES else ())])]


def _elsewhere(fact: Fact, context: CheckContext) -> list[File]:
    """Where the code may have moved. Tests come last."""
    paths = context.revision.code.with_all(_indexed(fact)) if fact.target.isascii() else []
    return [*map(context.file, sorted(paths, key=lambda path: (filenames.is_test(path), path))[:_MOST_READ])]


def _indexed(fact: Fact) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fact.target, re.A))
