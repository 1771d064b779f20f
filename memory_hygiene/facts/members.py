"""`members-changed`: a listed field or member is not one, or a list that is offered as whole lacks one."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import owners, past, renames, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.facts.owners import Owner
from memory_hygiene.repo.contents import File
from memory_hygiene.statements import enumerations, mood, tokens
from memory_hygiene.statements.enumerations import Enumeration
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments, declarations, filenames, secrets, shapes
from memory_hygiene.text.words import letters

_RULE = "members-changed"
_CLOSED = ("enum", "list")  # any other type's fields are seldom all given
_NO_MEMBERS = {"id", "pk", "creationtime", "true", "false", "null", "none"}  # a database's own, and values
_SHOWN = 6


class Meant(NamedTuple):
    """The owner that a list is about."""

    owner: Owner
    is_named: bool


def read(statements: Statements) -> Iterator[Fact]:
    """A fact for each item, and one for the whole, which has no target. `stated` is the list's number."""
    for number, found in enumerate(enumerations.read(statements)):
        for start, name in found.items:
            yield statements.fact("member", start, start + len(name), name, str(number), form="listed")
        if found.is_whole:
            start, name = found.items[0]
            span = found.title or (start, start + len(name))
            yield statements.fact("member", *span, "", str(number), form="listed")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, listed = facts[0], enumerations.read(context.statements)[int(facts[0].stated)]
    meant = context.once(_meant, int(fact.stated))
    if not meant:
        return None if fact.target else _lacking_files(fact, listed, context)
    result = (_extra if fact.target else _lacking)(fact, listed, meant, context)
    return result if result and context.contents.is_legible(meant.owner.file) else None


def _meant(context: CheckContext, number: int) -> Meant | None:
    """The nearest name that has most of the items; else the one list in the code that has them all."""
    listed, code = enumerations.read(context.statements)[number], context.revision.code
    items = _keys(name for _, name in listed.items)
    words = tuple(re.findall(r"\w+", name)[-1] for _, name in listed.items)
    for name in [listed.owner] if listed.owner else owners.named_before(listed.at, context):
        likely = letters(name) not in items and code.with_most(name, words)
        if not likely or not context.statements.current([_first(listed, context)]):
            continue
        files = owners.files_of(name, listed.at, context, likely)
        found = [owner for file in files for owner in owners.in_file(file, context, name, partial(_has_most, items))]
        best = sorted(found, key=lambda each: -len(items & _keys(each.members)))
        if best and (shared := len(items & _keys(best[0].members))) >= 2 and shared * 2 >= len(items):
            return Meant(best[0], True)
    if len(items) < 3 or not listed.is_whole or not context.statements.outline.in_code(listed.items[0][0]):
        return None
    files = (context.file(path) for path in code.with_all(words, 6) if not filenames.is_test(path))
    near = (file for file in files if _has_together(file, words, context))
    found = [each for file in near for each in owners.around(file, words[0], context) if items <= _keys(each.members)]
    return Meant(found[0], False) if len({frozenset(_keys(each.members)) for each in found}) == 1 else None


def _extra(fact: Fact, listed: Enumeration, meant: Meant, context: CheckContext) -> Result | None:
    owner, key = meant.owner, letters(fact.target)
    if listed.owner and fact.target in owner.members:
        return _retyped(fact, owner, context)
    if key in _NO_MEMBERS or key in _keys(owner.members) or key in _keys(re.findall(r"[\w-]+", owner.text)):
        return None
    observed = f"`{owner.name}` has no `{SUBJECT}`; it has {_shown(owner.members, 12)}"

    def holds(version: File) -> bool:
        return declarations.has(context.contents.text(version), fact.target) and key in _members(
            version, owner, context
        )

    if context.revision.paths.ending(f"{owner.name}/{fact.target}") or _may_inherit(owner, fact.target, context):
        return None
    if then := past.held(fact, owner.file.path, holds, context, earlier=True):
        follow = renames.following(fact.target, context, within=True)
        return past.differs(_RULE, observed, then, holds, context)._replace(is_gone=True, follow=follow)
    # Arguments and a sketch's methods are the writer's own words, and a local object has only the fields that it needs.
    text = context.page.text
    is_call = re.fullmatch(r"[\w`]\(", text[listed.at - 2 : listed.at]) or text.startswith(("(", "<"), fact.end)
    is_local = owner.kind in ("variable", "key") and not owner.name.isupper() and "(" not in owner.text.split("\n")[0]
    if is_call or is_local:
        return None
    items = _keys(name for _, name in listed.items)
    if len(items & _keys(owner.members)) < len(items) * 0.55 or not _is_spelled_alike(fact, listed, owner, context):
        return None
    result = contradicted(_RULE, observed, context.place(owner.file.path, owner.line))._replace(is_gone=True)
    # As `hashed_password` for `password`.
    longer = [each for each in owner.members if each.endswith(f"_{fact.target}") and letters(each) not in items]
    if len(longer) != 1:
        return result
    return result._replace(
        fix=f"Write `{longer[0]}`.", repair=lambda each: context.page.splice(each.start, each.end, longer[0])
    )


def _retyped(fact: Fact, owner: Owner, context: CheckContext) -> Result | None:
    """A quoted field has another type. A page may leave out a wrapper, and quote one language for another."""
    statement, ending = context.statements.at(fact.start), filenames.extension(owner.file.path)
    said = shapes.type_of(fact.target, comments.removed(owner.file.path, statement.text))

    def fits(text: str) -> bool:
        return set(re.findall(r"\w+", said)) <= set(re.findall(r"\w+", shapes.type_of(fact.target, text)))

    def holds(version: File) -> bool:
        return any(fits(each.text) for each in owners.in_file(version, context, owner.name))

    now = shapes.type_of(fact.target, owner.text)
    if not now or fits(owner.text) or tokens.ending_of(statement.block.language).rstrip("x") != ending.rstrip("x"):
        return None
    observed = f"`{owner.name}.{SUBJECT}` has the type `{now}`, not `{said}`"

    def repair(each: Fact) -> Splice | None:
        at = context.page.text.find(said, each.end, statement.end)
        return context.page.splice(at, at + len(said), now) if at >= 0 and secrets.mask(now) == now else None

    if then := past.held(fact, owner.file.path, holds, context, earlier=True):
        # A type that was given a name may be the same type.
        is_alias = re.fullmatch(r"[A-Z]\w+", now) and re.search(r"""["'|{]""", said)
        return None if is_alias else past.differs(_RULE, observed, then, holds, context)._replace(repair=repair)
    are_names = re.fullmatch(r"[A-Z]\w+ [A-Z]\w+|[a-z\d]+ [a-z\d]+", f"{said} {now}")
    result = contradicted(_RULE, observed, context.place(owner.file.path, owner.line))
    return result._replace(repair=repair) if are_names else None


def _lacking(fact: Fact, listed: Enumeration, meant: Meant, context: CheckContext) -> Result | None:
    owner, items = meant.owner, _keys(name for _, name in listed.items)
    lacking = [each for each in owner.members if letters(each) not in items and not _is_told(each, listed, context)]
    if not lacking or (owner.kind not in _CLOSED and meant.is_named and not listed.owner) or owner.kind == "class":
        return None
    observed = f"the list lacks {_shown(lacking)} of `{owner.name}`"

    def holds(version: File) -> bool:
        return _members(version, owner, context) == items

    if then := past.held(fact, owner.file.path, holds, context, earlier=True):
        return _completed(past.differs(_RULE, observed, then, holds, context), listed, lacking, context)
    opening = context.page.text[context.statements.at(listed.at).start : listed.at]
    label = re.fullmatch(r"\W*([A-Za-z]{3,})s\W+", opening)  # as "Roles:" for `UserRole`
    is_said = owner.kind == "enum" and meant.is_named and bool(re.search(r"(?i)\benum|variants", opening))
    is_said = is_said and mood.opens_clause(opening.rpartition(owner.name)[0])
    if items <= _keys(owner.members) and (is_said or (label and owner.name.lower().endswith(label[1].lower()))):
        result = contradicted(_RULE, observed, context.place(owner.file.path, owner.line))
        return _completed(result, listed, lacking, context)
    return None


def _completed(result: Result, listed: Enumeration, lacking: list[str], context: CheckContext) -> Result:
    edit = enumerations.extended(context.statements, listed, lacking)
    return result._replace(fix=f"Add {_shown(lacking)}.", repair=lambda _: edit) if edit else result


def _lacking_files(fact: Fact, listed: Enumeration, context: CheckContext) -> Result | None:
    """The list named all that a folder had."""
    revision, items = context.revision, _keys(name.partition(".")[0] for _, name in listed.items)
    if not any(revision.paths.has_stem(name.partition(".")[0]) for _, name in listed.items):
        return None
    if not (folder := owners.folder_listed(listed.at, context) or owners.folder_before(listed.at, context)):
        return None
    now = owners.entries(revision.paths.below(folder), folder)
    if len(items & _keys(each.partition(".")[0] for each in now)) * 2 <= len(items):
        return None
    then = owners.entries(revision.history.files_in(folder, context.written_in(fact)), folder)
    # A list of folders says nothing of the files beside them.
    sorts = {each.endswith("/") for each in then if letters(each.partition(".")[0]) in items}

    def lacking(names: list[str]) -> list[str]:
        own = (each for each in names if each.endswith("/") in sorts and not owners.is_incidental(each))
        return [each for each in own if letters(each.partition(".")[0]) not in items]

    new = [each for each in lacking(now) if not declarations.has(context.page.text, each.rstrip("/").partition(".")[0])]
    # A list that overlooked one in eight was still meant as whole.
    if not (new := [each for each in new if each not in then]) or not then or len(lacking(then)) * 8 > len(items):
        return None
    observed = f"the list lacks {_shown(new)} of {folder.removeprefix(context.prefix)}"
    result = past.added(_RULE, observed, [f"{folder}/{each}".rstrip("/") for each in new], context)
    has_endings = any("." in name for _, name in listed.items)
    spelled = [each if has_endings or each.endswith("/") else each.partition(".")[0] for each in new]
    return _completed(result, listed, spelled, context)


def _members(file: File, owner: Owner, context: CheckContext) -> set[str]:
    return _keys(name for each in owners.in_file(file, context, owner.name) for name in each.members)


def _may_inherit(owner: Owner, name: str, context: CheckContext) -> bool:
    """Whether a type that the owner is built from has the name, or another file adds it to the owner."""
    own, code = owner.name, context.revision.code
    head = re.split(r"[{\n]", owner.text[owner.text.find(own) + len(own) :], maxsplit=1)[0]
    spread = re.findall(r"(?:\.\.\.|& |\binclude |\buse |^\t\*?(?:\w+\.)?(?=\w+$))(\w+)", owner.text, re.M)
    bases = [*re.findall(r"\b[A-Z]\w+|\w+(?=\.(?:extend|merge))", head), *spread]
    if re.search(r"\b(?:extends|partial)\b|&", head) and code.has(name):
        return True
    files = {file for base in bases[:6] for file in subjects.declaring(base, context)}
    if any(code.has(name, file.path) for file in files):
        return True
    return any(code.has(own, file.path) for file in subjects.declaring(name, context))


def _is_spelled_alike(fact: Fact, listed: Enumeration, owner: Owner, context: CheckContext) -> bool:
    """Whether the page spells its items as the code does, and this one as the others: else it may only describe."""
    outline, exact = context.statements.outline, [start for start, name in listed.items if name in owner.members]
    if owner.kind == "enum" and not outline.in_code(fact.start):
        return len(exact) >= 2 or "enum" in context.statements.at(fact.start).text
    is_short = fact.target.isupper() and not any(each.isupper() for each in owner.members)
    return len(exact) >= 2 and outline.in_code(exact[0]) == outline.in_code(fact.start) and not is_short


def _is_told(member: str, listed: Enumeration, context: CheckContext) -> bool:
    return declarations.has(context.page.text, member) and (
        len(member) > 8 or not member.islower() or f"`{member}`" in context.page.text
    )


def _has_most(items: set[str], code: str) -> bool:
    text = code.lower().replace("_", "").replace("-", "")
    return sum(each in text for each in items) * 2 >= len(items)


def _has_together(file: File, words: tuple[str, ...], context: CheckContext) -> bool:
    text = context.contents.text(file) or ""
    return any(
        all(each in text[max(0, at - 1500) : at + 1500] for each in words)
        for at in declarations.mentions(text, words[0])
    )


def _first(listed: Enumeration, context: CheckContext) -> Fact:
    start, name = listed.items[0]
    return context.statements.fact("member", start, start + len(name), name)


def _keys(names: Iterable[str]) -> set[str]:
    return set(map(letters, names))


def _shown(names: Iterable[str], most: int = _SHOWN) -> str:
    own = [*names]
    return ", ".join(f"`{each}`" for each in own[:most]) + f" and {len(own) - most} more" * (len(own) > most)
