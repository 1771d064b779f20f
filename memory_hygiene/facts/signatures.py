"""`signature-changed`: a function cannot be called as the page shows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import past, subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import CONSTRUCTORS
from memory_hygiene.statements import tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import comments, declarations, secrets

_CALL = re.compile(r"\b([A-Za-z_]\w{3,80})(?:<[\w, ]+>)?\(")
_RECEIVER = re.compile(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b.*|[*/]|void")
_ANY_NUMBER = re.compile(r"^\*|\.\.\.|\bvararg |\bparams ")
_OPTIONAL = re.compile(r"=(?!>)|\w\?(?::|$)|^[{\[](?!.*(?:\brequired\b|[}\]]:))")
_KEYWORD = re.compile(r"([A-Za-z_]\w*) ?=(?![=>])")
_A_NAME = re.compile(r"[&*$]*([A-Za-z_]\w*)\??(?: ?[:=].*| [\w*\[\].]+)?|[\w.<>\[\]?]+ \$?(\w+)")
_LONGEST = 6000  # characters from a name to the end of its parameters


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is what stands in the brackets. Inline, empty ones only mark a function."""
    text, blocks = statements.page.text, statements.outline.blocks
    fences = [
        (each.start, each.end, "fence") for each in blocks if each.kind == "code" and each.language not in tokens.SHELLS
    ]
    for start, end, form in (*((at, at + len(code), "") for at, code in statements.code if "(" in code), *fences):
        for call in _CALL.finditer(text, start, end):
            given = declarations.arguments(text, call.end())
            is_distinct = tokens.is_compound(call[1]) or (call[1].istitle() and text[call.start() - 1] == ".")
            if given and given.end <= end and (given.parts or form) and is_distinct:
                inside = text[call.end() : given.end - 1]
                if not re.search(r"\.\.|…", inside):
                    found = statements.fact("signature", *call.span(1), call[1], inside, form=form)
                    yield replace(found, stated_at=(call.end(), given.end - 1))


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    fact, name = facts[0], facts[0].target
    if not subjects.holders(name, context) or not context.statements.current(facts):
        return None
    given = [each for each in _split(fact.stated) if not _RECEIVER.fullmatch(each)]
    files = []
    for file in islice(subjects.declaring(name, context), 3):
        own = _signatures(file, name, context)
        if not own or not all(_fault(given, each) for each in own):
            return None
        files.append(file)
    if len(files) != 1:
        return None
    file, parameters = files[0], _signatures(files[0], name, context)[0]

    def holds(version: File) -> bool:
        return any(not _fault(given, each) for each in _signatures(version, name, context))

    then = past.held(fact, file.path, holds, context, earlier=True)
    # A page may shorten a call, but it does not make up arguments.
    is_made_up = len(given) > len(parameters) and sum(_place(each, parameters) is not None for each in given) >= 2
    if not (then or is_made_up) or not (defined := subjects.defined(file, name, context)):
        return None
    shown = secrets.mask(", ".join(parameters))
    observed = f"`{SUBJECT}` takes ({shown if len(shown) < 160 else ', '.join(defined[0].parameters or [shown[:160]])})"
    observed += f": {_fault(given, parameters)}"
    if then:
        result = past.differs("signature-changed", observed, then, holds, context)
    else:
        result = contradicted("signature-changed", observed, context.place(file.path, defined[0].first_line))
    known = [*parameters, *(part for each in (_signatures(then, name, context) if then else ()) for part in each)]
    new = _respelled(given, known, parameters, defined[0].parameters or ())
    if not new or len(_signatures(file, name, context)) > 1 or secrets.mask(new) != new:
        return result

    def repair(each: Fact) -> Splice | None:
        receiver = "".join(f"{part}, " for part in _split(each.stated) if _RECEIVER.fullmatch(part))
        # Within a longer expression the arguments are the caller's, whatever they are named.
        code = context.statements.outline.code_around(each.start)
        if not each.stated_at or (code and re.search(r"&&|\|\||[=!]=", context.page.text[slice(*code)])):
            return None
        return context.page.splice(*each.stated_at, receiver + new)

    return result._replace(fix=f"Write ({new}).", repair=repair, now=f"`{name}({new})`")


def _respelled(given: list[str], known: list[str], parameters: list[str], names: Sequence[str]) -> str:
    """The parameters, as fully as the page gave them. Empty where it shows a call with arguments of its own."""
    names = [each for each in names if not _RECEIVER.fullmatch(each)]
    if any(_place(each, known) is None for each in given) or len(names) != len(parameters) or "_" in names:
        return ""
    if given and all(re.fullmatch(r"\w+:", each) for each in given):  # Swift's labels
        return "".join(re.split("[ :]", each)[0] + ":" for each in parameters)
    if any(re.search("[:= ]", each) for each in given):
        whole = " ".join(", ".join(parameters).split())
        return whole if len(whole) < 160 and not re.search("[`|]", whole) else ""
    optional = "?" * any(each.endswith("?") for each in given)
    names = ["$" * any(each.startswith("$") for each in given) + name.lstrip("$") for name in names]
    return ", ".join(name + optional * bool(_OPTIONAL.search(own)) for name, own in zip(names, parameters, strict=True))


def _signatures(file: File, name: str, context: CheckContext) -> list[list[str]]:
    """Of the function and its overloads, or of a class's constructor. None at all if one cannot be read."""
    text, found = context.contents.text(file) or "", []
    for start in (each for each in declarations.find(text, name) if not comments.hides(file.path, text, each)):
        line = text.rfind("\n", 0, start) + 1
        code, at = text[line:start] + comments.removed(file.path, text[start : start + _LONGEST]), start - line
        if not re.search(r"\b(?:class|struct|interface|type) +$", code[max(0, at - 12) : at]):
            found.append(declarations.parameters(code, at, name))
            continue
        body = declarations.body(code, at)
        found += (
            declarations.parameters(body, at, each) for each in CONSTRUCTORS for at in declarations.find(body, each)[:1]
        )
        found += [declarations.parameters(code, at, name)] * file.path.endswith((".kt", ".scala", ".cs"))
    own = [[part for part in each if not _RECEIVER.fullmatch(part)] for each in found if each is not None]
    if file.path.endswith(".rb"):
        own = [[re.sub(r"^(\w+): ", r"\1=", part) for part in each] for each in own]
    return own if len(own) == len(found) else []


def _fault(given: list[str], parameters: list[str]) -> str:
    """Why the call does not fit, or an empty string."""
    if any(_ANY_NUMBER.search(each) or each[0] in "{[" for each in parameters if "}:" not in each):
        return ""
    for keyword in filter(None, map(_KEYWORD.match, given)):
        if _place(keyword[1], parameters) is None:
            return f"it has no `{keyword[1]}`"
    if len(given) > len(parameters):
        return f"the page gives {len(given)}"
    required = [each for each in parameters if not _OPTIONAL.search(each)]
    # A lambda may follow the brackets.
    is_excerpt = given and all(map(_KEYWORD.match, given))
    if len(given) < len(required) - bool(required and "->" in required[-1]) and not is_excerpt:
        return f"the page gives {len(given)}"
    # Whoever marks what is optional writes out the whole signature.
    if len(given) < len(parameters) and any(re.match(r"\w+\?", each) for each in given):
        return f"the page gives {len(given)}"
    places = [(number, _place(each, parameters)) for number, each in enumerate(given) if not re.search("[=:]", each)]
    moved = [given[number] for number, place in places if place not in (None, number)]
    return f"`{moved[0]}` stands elsewhere" if moved else ""


def _place(argument: str, parameters: list[str]) -> int | None:
    """Of the parameter that the argument is named for."""
    named = _A_NAME.fullmatch(argument)
    heads = (re.split(r"[:=]", each)[0] for each in parameters)
    return named and next((at for at, head in enumerate(heads) if declarations.has(head, named[1] or named[2])), None)


def _split(inside: str) -> list[str]:
    if re.fullmatch(r"(?:\w+:)+", inside):  # Swift's labels
        return re.findall(r"\w+:", inside)
    found = declarations.arguments(f"{inside})", 0)
    return found.parts if found else []
