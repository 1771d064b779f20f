"""`name-moved`: a name is still in the code, but not in the file or class that the page gives for it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.core.model import Fact, Proof, Splice
from memory_hygiene.facts import past, paths, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.statements import mood, names, places, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import declarations, filenames

_KIND = r"(?: (?:function|method|class|struct|enum|type|hook|helper|constant|component|interface|trait|model))?"
_DEFINED = r"(?:is |are )?(?:defined|declared|implemented|lives?|located|can be found) (?:in|at|from|by)"
# What may stand between a name and its file, either way round, once the markup is gone.
_NAME_FIRST = re.compile(
    rf"{_KIND}(?:,(?= \w))? *(?:[—–(|:-] ?)?(?:(?P<defined>{_DEFINED})|(?:is )?in|at|(?:is exported )?from|@)? ?\(?"
)
_FILE_FIRST = re.compile(r" ?(?:[—–(|:#-]|::|'s|exports|contains|provides|(?P<defined>defines|declares))? ?")
_MORE_NAMES = re.compile(r"(?:`[^`]+`)?(?:(?:,| ?/| ?\+|,? and) ?`[^`]+`)*")
_OPENING = re.compile(r"[\s\d|*`~:-]*(?:\w+ )?")
_OWNER = re.compile(r"(?<![\w.])(\w+)(?:\.|::)$")
_SAYS_NO = re.compile(r"(?i)\b(?:no|not|never|without|lacks?|missing|instead|unlike|must|needs?)\b|n't")


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is the file or class. The form tells how plainly: "defined", "beside", or "under" a heading."""
    cited = [each for each in places.read(statements) if filenames.is_source(each.target)]
    for name in names.read(statements):
        owner, _, own = name.target.rpartition(".")
        if owner and name.form == "":
            yield replace(name, kind="member", target=own, stated=owner.rpartition(".")[2])
        elif name.form == "fence" and (
            found := _OWNER.search(statements.page.text, max(0, name.start - 40), name.start)
        ):
            yield replace(name, kind="member", stated=found[1])
        if cited and name.form != "fence" and not own.startswith("-") and (tie := _tie(name, cited, statements)):
            file, form = tie
            span = file.start, file.end
            yield replace(name, kind="location", target=own, stated=file.target, stated_at=span, form=form)


def _tie(name: Fact, cited: list[Fact], statements: Statements) -> tuple[Fact, str] | None:
    text, (sentence, _, *above) = statements.page.text, subjects.above(statements, name.start)
    near = subjects.between(cited, *sentence)
    for file in sorted(near, key=lambda file: file.start < name.start):
        if file.start <= name.start < file.end:
            return file, "defined"
        first, last = sorted((name, file), key=lambda fact: fact.start)
        if last.start - first.end <= 120:
            gap = text[first.end : last.start].removeprefix("`").removeprefix("()")
            gap = " ".join(f"|{re.sub(r'[*`]', '', _MORE_NAMES.sub('', gap))}|".split())[1:-1]
            if found := (_NAME_FIRST if first is name else _FILE_FIRST).fullmatch(gap):
                return file, "defined" if found["defined"] or (file.stated and first is name) else "beside"
    if not near and _OPENING.fullmatch(text, statements.at(name.start).block.start, name.start):
        files = next(filter(None, (subjects.between(cited, *span) for span in above)), ())
        return (files[0], "under") if len({each.target for each in files}) == 1 else None
    return None


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    if facts[0].kind != "member":
        return _in_file(facts, context)
    return (_in_class if context.revision.code.has(facts[0].target) else _never_in)(facts, context)


def _in_file(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, name, code = facts[0], facts[0].target, context.revision.code
    path = subjects.path_of(replace(fact, target=fact.stated), context)
    if not path or not (file := context.file(path)).blob:
        return None
    is_used = code.has(name, path)
    if is_used and fact.form != "defined" and not _was_removed(name, path, fact, context):
        return None
    if is_used and subjects.declares(file, name, context):
        spans = (
            (each.start, each.end, *each.stated_at)
            for each in facts
            if each.stated_at and each.subject.removesuffix("()") == name
        )
        is_whole = fact.form == "defined" and fact.stated == context.page.text[slice(*fact.stated_at or (0, 0))]
        is_whole = is_whole and context.record.due and bool(subjects.defined(file, name, context))
        proofs = tuple(Proof("definition", *pair) for own in spans for pair in (own[:2], own[2:]) if is_whole)
        return Result("holds", f"`{SUBJECT}` is defined in {path}", proofs=proofs)
    if not context.statements.possibly_current(facts) or not any(subjects.declaring(name, context)):
        return None

    def declares(version: File) -> bool:
        return subjects.declares(version, name, context)

    statement, then = context.statements.at(fact.start).text, past.held(fact, path, declares, context, earlier=True)
    if not then and (fact.form == "under" or _SAYS_NO.search(statement) or _may_reach(file, fact, context)):
        return None
    if not then and not _is_the_subject(fact, context):
        return None
    homes = _homes(name, context)
    if not homes or not context.contents.is_legible(file) or subjects.defined(file, name, context):
        return None
    if any(
        each.path.rpartition("/")[2] in statement and each.path.rpartition("/")[2] != path.rpartition("/")[2]
        for each, _ in homes
    ):
        return None
    (home, definition), shown = homes[0], homes[0][0].path.removeprefix(context.prefix)
    observed = f"`{SUBJECT}` is defined in `{shown}`, not in {path.removeprefix(context.prefix)}"

    def repair(each: Fact) -> Splice | None:
        statements = context.statements
        alone = len(subjects.between(names.read(statements), *statements.at(each.start)[:2])) == 1
        if not alone or each.form == "under":
            return None
        cited = subjects.between(places.read(statements), *each.stated_at or (0, 0))[0]
        if not (edit := paths.rewritten(home.path, context, cited)) or not cited.stated:
            return edit
        is_line = re.fullmatch(r":\d+", context.page.text[edit.end : cited.end])
        return replace(edit, end=cited.end, text=f"{edit.text}:{definition.first_line}") if is_line else None

    if then and subjects.defined(then, name, context):
        # "Import it from there" stays true of a file that passes it on.
        if is_used and _is_passed_on(file, name, context) and fact.form != "defined":
            return None
        result = past.differs("name-moved", observed, then, declares, context)
    elif len(homes) == 1 and not then:
        result = contradicted("name-moved", observed, context.place(home.path, definition.first_line))
    else:
        return None
    return result._replace(fix=f"Write `{shown}`.", repair=repair, moved_to=shown) if len(homes) == 1 else result


def _in_class(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, name, owner, code = facts[0], facts[0].target, facts[0].stated, context.revision.code
    removal = _was_removed(name, "", fact, context) if owner[:1].isupper() else None
    if not removal or not code.has(owner, removal) or not context.statements.possibly_current(facts):
        return None

    def belongs(version: File) -> bool:
        return any(_owner(each) == owner for each in subjects.defined(version, name, context))

    file = context.file(removal)
    if code.has(name, removal) and subjects.declares(file, name, context):
        return None
    homes, types = _homes(name, context), subjects.defined(file, owner, context)
    if (
        not homes
        or not types
        or belongs(file)
        or not (then := past.held(fact, removal, belongs, context, earlier=True))
    ):
        return None
    text = context.contents.text(file) or ""
    heading = " ".join(text.split("\n")[types[0].first_line - 1 : types[0].first_line + 12])
    # It may be inherited, mixed in, or added to the type in another file.
    if any(_owner(each) == owner or (_owner(each) and declarations.has(heading, _owner(each))) for _, each in homes):
        return None
    observed = f"`{name}` is no longer a member of `{owner}`; there is `{homes[0][1].qualified}` in {homes[0][0].path}"
    return past.differs("name-moved", observed, then, belongs, context)._replace(is_gone=True)


def _never_in(facts: list[Fact], context: CheckContext) -> Result | None:
    """The class or Go package is the project's own, takes nothing from elsewhere, and no code has the name."""
    fact, name, owner, revision = facts[0], facts[0].target, facts[0].stated, context.revision
    if not tokens.is_compound(name) or _SAYS_NO.search(context.statements.at(fact.start).text):
        return None
    if owner[0].isupper():
        homes = _homes(owner, context) if tokens.is_compound(owner) else []
        if len(homes) != 1 or homes[0][1].kind != "class" or not _stands_alone(*homes[0], context):
            return None
        evidence = context.place(homes[0][0].path, homes[0][1].first_line)
    else:
        folders = [each for each in revision.paths.ending(owner) if revision.paths.is_file(f"{each}/{owner}.go")]
        if len(folders) != 1 or not name[0].isupper():
            return None
        evidence = context.place(folders[0])
    if not revision.code.is_whole():
        return None
    return contradicted("symbol-gone", f"`{owner}` has no `{name}`, and neither has any other code", evidence)


def _stands_alone(file: File, definition: Definition, context: CheckContext) -> bool:
    """No base, decorator or macro could give it members."""
    lines = (context.contents.text(file) or "").split("\n")[max(0, definition.first_line - 2) : definition.first_line]
    is_plain = re.search(rf"\bclass {re.escape(definition.name)} ?(?:\{{|:)?\s*$", lines[-1])
    return bool(is_plain) and not re.search(r"^\s*[@\[#]|partial", "\n".join(lines), re.M)


def _was_removed(name: str, path: str, fact: Fact, context: CheckContext) -> str:
    """The last file that lost, or rewrote, a line that defined the name."""
    removal = context.name_removal(name, fact, path)
    return removal[1] if removal else ""


def _homes(name: str, context: CheckContext) -> list[tuple[File, Definition]]:
    own = ((file, subjects.defined(file, name, context)) for file in subjects.declaring(name, context))
    return [(file, found[0]) for file, found in own if found]


def _owner(definition: Definition) -> str:
    return definition.qualified.rpartition(".")[0].rpartition(".")[2]


def _is_passed_on(file: File, name: str, context: CheckContext) -> bool:
    passing = rf"(?:export (?:type )?|pub(?:\(\w+\))? use [\w:]*|__all__ = )[{{\[]?[^;}}\]]*\b{re.escape(name)}\b"
    return bool(re.search(passing, context.contents.code(file) or ""))


def _is_the_subject(fact: Fact, context: CheckContext) -> bool:
    """As it is not in "the schedule for `charge` is in `cron.py`"."""
    start = min(fact.start, (fact.stated_at or (fact.start,))[0])
    return mood.opens_clause(context.page.text[context.statements.at(start).start : start])


def _may_reach(file: File, fact: Fact, context: CheckContext) -> bool:
    """Whether the page may mean a use of the name, a module's export, or the file's own name."""
    code = context.contents.code(file) or ""
    is_stem = fact.target.lower().replace("_", "") in re.sub(r"[-_]", "", file.path.lower())
    if is_stem or re.search(r"export \*|import \*|::\*|^part ", code, re.M):
        return True
    says_defined = re.search(r"\b(?:defined|declared)\b", context.statements.at(fact.start).text)
    return declarations.has(code, fact.target) and not says_defined
