"""`now-done`: the page says that something is missing, or still to do, and the project has gained it since."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import past, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.repo.contents import File
from memory_hygiene.statements import mood, names, places, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import declarations, filenames, squeezed

_RULE = "now-done"
_A_CUE = re.compile(
    r" yet|missing|lack|\[ \]|todo|pend[ie]|t exist|not implemented|not started|remaining|next step|required fix"
)
_MADE = r"(?:implemented|written|created|built|added|defined|there|present|exists?)"
_AFTER = re.compile(
    r"(?i)[`*]*(?: \w+)? ?[(:—–|-]? ?\**(?:(?:is|are|has|have|does|do)(?: still)?(?: not|n't)(?: yet)?(?: been)? "
    rf"{_MADE}(?= yet|\W*$|[.,;:)]| [—–(-])|(?:is |are )?(?:still )?missing(?= ?[.,;)|]|\W*$)"
    rf"|not (?:yet {_MADE}|{_MADE} yet|implemented|started)|to be {_MADE})"
)
_BEFORE = re.compile(
    r"(?i)\b(?:(?<!\ba )(?<!the )missing(?: an?| the)?:?"
    r"|(?:don't|do not) have(?= )|(?:still )?lacks?(?: an?| the)?|no) [`*]*$"
)
_TO_MAKE = re.compile(
    r"(?i)(?:\[ \] |\W*todo\W+)?\**(?:\w+: )?"
    r"(?:create|add|implement|write|build|introduce|define|install|crear|instalar)(?: an?| the| new)*(?: \w+)?:? [`*]*"
)
_PURPOSE = re.compile(
    r"[`*]* (?:for|para|that|which|so|column|field"
    r"|function|method|class|component|helper|hook|module|file)\b"
)
_A_STUB = re.compile(r"(?i)not.?(?:yet.)?implemented|unimplemented|\btodo\b|:\s+(?:pass|\.\.\.)\s*$")
_TO_DO = re.compile(r"(?i)\b(?:to-?do|pending|pendientes?|remaining|next steps?|not yet|required fix|backlog)\b")
_ATTRIBUTE = re.compile(r"""\b[\w-]+=["'][^"'\n]+["']""")
_MOST_HOLDERS = 20


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is what sort of thing is missing: "path", "symbol" or "quote"."""
    text, outline = statements.page.text, statements.outline
    cued = {outline.block_at(found.start()) for found in _A_CUE.finditer(text.replace("İ", "I").lower())}
    for block in outline.blocks if cued else ():
        if block.kind == "code" or (
            block not in cued and cued.isdisjoint((block.lead, block.heading) if block.kind == "item" else ())
        ):
            continue
        above = " ".join(outline.text_of(each)[:100] for each in (block.lead, block.heading) if each)
        is_open = text.startswith("[ ]", block.start) or _TO_DO.search(f"{text[block.start : block.start + 8]} {above}")
        quotes = (
            statements.fact("quote", *each.span(), each[0])
            for each in _ATTRIBUTE.finditer(text, block.start, block.end)
        )
        cited = (
            subjects.between(own, block.start, block.end) for own in (places.read(statements), names.read(statements))
        )
        for fact in (*quotes, *(each for own in cited for each in own)):
            start, end = outline.sentence_at(fact.start)
            before = _BEFORE.search(text, max(start, fact.start - 30), fact.start)
            is_missing = before and (
                not re.match("(?i)no|do", before[0]) or re.match(r"[`*]*(?: \w+){0,3} yet\b", text[fact.end : end])
            )
            is_to_do = (
                is_open
                and _TO_MAKE.fullmatch(text, block.start, fact.start)
                and (mood.ends_clause(text[fact.end : end]) or _PURPOSE.match(text, fact.end, end))
                and not re.search("✅|~~|(?i:done)", text[start:end])
            )
            if is_missing or is_to_do or _AFTER.match(text, fact.end, end):
                target = names.last(fact) if fact.kind == "symbol" else fact.target
                yield replace(
                    fact, kind="absence", target=target, stated=fact.kind, form="missing" if before else "to do"
                )


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact = facts[0]
    result = (_path(fact, context) or _package(fact, context)) if fact.stated == "path" else _code(fact, context)
    return result and result._replace(of_absence=True)


def _path(fact: Fact, context: CheckContext) -> Result | None:
    path, history = subjects.path_of(fact, context), context.revision.history
    if not path or not (base := context.written_in(fact)):
        return None
    earlier = history.paths.locate(fact.target, context.spellings(fact.target))
    if any(history.first_added(each, base) is None for each in earlier if history.paths.has(each)):
        return None
    return past.added(_RULE, f"`{SUBJECT}` exists now", [path], context)


def _package(fact: Fact, context: CheckContext) -> Result | None:
    def lacks(file: File) -> bool:
        return f'"{fact.target}"' not in (context.contents.text(file) or "")

    manifests = [each for each in context.revision.manifests.paths if fact.target.startswith("@")]
    own = [each for each in manifests if not lacks(context.file(each))]
    if not own or not all(lacks(past.version(fact, each, context)) for each in own):
        return None
    then = past.held(fact, own[0], lacks, context)
    return then and past.broken(_RULE, f"`{SUBJECT}` is in {own[0]} now", then, lacks, context)


def _code(fact: Fact, context: CheckContext) -> Result | None:
    """It is in the file that the statement is about; or else the code declares it, and had no such word."""
    name, history, base = fact.target, context.revision.history, context.written_in(fact)

    def lacks(file: File) -> bool:
        code = context.contents.code(file)
        return code is not None and not (
            squeezed.has(squeezed.of(code), name) if fact.stated == "quote" else declarations.has(code, name)
        )

    def lacked(path: str) -> bool:
        return not (then := past.version(fact, path, context)).blob or lacks(then)

    own = subjects.file_before(fact.start, context) if fact.form == "missing" or fact.stated == "quote" else ""
    paths = [own] if own else context.revision.code.files_with(name, _MOST_HOLDERS) if tokens.is_compound(name) else []
    homes = [
        path
        for path in paths
        if not filenames.is_test(path) and context.contents.code(context.file(path)) and not lacks(context.file(path))
    ]
    if not base or not homes:
        return None
    if not all(map(lacked, paths)):
        # A list of faults is often committed together with their repair.
        is_mended = own and fact.form == "missing" and past.held(fact, own, lacks, context, earlier=True)
        return contradicted(_RULE, f"`{SUBJECT}` is in {own} now", context.place(own)) if is_mended else None
    removal = None if own else context.name_removal(name, fact)
    if removal and not history.has(removal[0].sha, base) and not lacked(removal[1]):
        return None  # it has only moved
    path = max(homes, key=lambda each: subjects.declares(context.file(each), name, context))
    text = context.contents.text(context.file(path)) or ""
    is_stub = any(_A_STUB.search(declarations.body(text, at)[:400]) for at in declarations.find(text, name))
    if is_stub or not context.contents.is_legible(context.file(path)):
        return None
    observed = f"`{SUBJECT}` is in {path.removeprefix(context.prefix)} now"
    if history.first_added(path, base) or not (then := past.held(fact, path, lacks, context)):
        return past.added(_RULE, observed, [path], context)
    return past.broken(_RULE, observed, then, lacks, context)
