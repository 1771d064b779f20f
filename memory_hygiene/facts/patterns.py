"""`path-gone` for a glob that matches nothing now, and for a module that is named without its file's extension."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import paths, subjects
from memory_hygiene.facts.context import REWRITE, SUBJECT, CheckContext, Result, contradicted
from memory_hygiene.statements import listings, tokens
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_GLOB = re.compile(r"(?:\./)?((?=.*\w\w\w)(?=.*/|.*[\w*][_-].*\.\w|.*\w\*\.\w)[\w./\[\]()-]*\*[\w./*-]*)")
_PLACEHOLDER = re.compile(r"\[[\w-]+\](?!/)|<[\w-]+>|\{[\w-]+\}")
_BRACES = re.compile(r"([\w./-]*)\{([\w./-]+(?:, ?[\w./-]+)+)\}([\w./-]*)")
_DOTTED = r"[a-z_]\w*(?:\.[a-z_]\w*)*\.\w{2,}"
_MODULE = re.compile(
    rf"""(?:\bfrom |\bimport |python3? -m |(?<=[:=] )["']|--tests "?)({_DOTTED})(?![\w(])"""
    r"""|(?:\bfrom |\bimport\(|\brequire\(|\.mock\()['"][@~]/([\w/-]+)['"]"""
)
_MOST_STARS = 4
RETIRED = r"(?i)\b(?:archived?|attic|legacy|deprecated|old|backup)\b"
_NUMBERED = re.compile(r"\d{3,}[_-][a-z][\w-]+")


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is "glob" or "module"."""
    for start, code in statements.code:
        span = start, start + len(code)
        if glob := _glob(code):
            yield statements.fact("path", *span, glob, "glob", form="inner")
        elif "{" in code and (braces := _BRACES.fullmatch(code)):
            for part in re.finditer(r"[^, ]+", braces[2]):
                first = start + braces.start(2) + part.start()
                if name := tokens.path(braces[1] + part[0] + braces[3]):
                    yield statements.fact("path", first, first + len(part[0]), name.target, form="inner")
        elif _NUMBERED.fullmatch(code):
            yield statements.fact("path", *span, code, "module", form="inner")
        elif (
            "." in code
            and "/" not in code
            and re.fullmatch(_DOTTED, code)
            and filenames.extension(code) not in filenames.KNOWN
        ):
            yield statements.fact("path", *span, code.replace(".", "/"), "module", form="inner")
        elif "/" in code and re.fullmatch(r"(?:[@~]/)?[\w-]+(?:/[\w-]+)+", code):
            yield statements.fact("path", *span, code.lstrip("@~/"), "module", form="inner")
    for entry in (
        each for listing in listings.read(statements) if listing.block.kind == "code" for each in listing.entries
    ):
        if glob := _glob(entry.path.rpartition("/")[2]):
            yield statements.fact("path", entry.start, entry.end, glob, "glob", form="listed")
    fences = [(each.start, each.end) for each in statements.outline.blocks if each.kind == "code"]
    for first, end in (*fences, *((start, start + len(code)) for start, code in statements.code if " " in code)):
        for found in _MODULE.finditer(statements.page.text, first, end):
            if re.search(r"(?m)^\s*(?:#|//).*\Z", statements.page.text[max(first, found.start() - 80) : found.start()]):
                continue
            number = found.lastindex or 0
            target = re.sub(r"(/[A-Z]\w*)/.*", r"\1", found[number].replace(".", "/"))
            yield statements.fact("path", *found.span(number), target, "module", form="fence")


def _glob(code: str) -> str:
    """A placeholder in a file's name stands for anything, as a star does."""
    code = _PLACEHOLDER.sub("*", code) if filenames.extension(code) in filenames.KNOWN else code
    found = 0 < code.count("*") <= _MOST_STARS and _GLOB.fullmatch(code)
    return found[1] if found else ""


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    now, ever, target = context.revision.paths, context.revision.history.paths, facts[0].target
    if not facts[0].stated:
        result = paths.check(facts, context)
        repair = partial(_moved_part, result.moved_to, context) if result and result.moved_to else None
        return result and result._replace(observed=result.observed.replace(SUBJECT, target), repair=repair)
    if facts[0].stated == "glob":
        once = [] if now.matching(target, 1) else ever.matching(target, 50)
    else:
        once = ever.with_stem(target)
        once = [each for each in once if ever.is_folder(each) == ("/" not in target) or filenames.is_source(each)]
        # `a.b` may also be what the module `a` defines.
        owner, _, name = target.rpartition("/")
        if once and (now.with_stem(target) or _is_defined_by(owner, name, context)):
            return None
    once = [each for each in once if not filenames.is_foreign(each) and not context.repo.is_memory(each)]
    if not once and facts[0].form == "fence":
        return _other_package(target, context)
    result = paths.missing(facts, once, context) if once else None
    if result is None or result.status != "false":
        return None
    if facts[0].stated == "glob":
        return _moved_glob(result, target, once, context)
    return result._replace(repair=partial(_moved_module, once, result.moved_to, context) if result.moved_to else None)


def _moved_part(moved_to: str, context: CheckContext, fact: Fact) -> Splice | None:
    """One of `a/{b,c}.py` takes its new name. The folder before the braces changes only if all of them went there."""
    page, code = context.page, context.statements.outline.code_around(fact.start)
    if not code or not (braces := _BRACES.fullmatch(page.text, *code)):
        return None
    before, parts, after = braces.groups()
    if found := re.search(rf"(?:^|/){re.escape(before)}([\w.-]+){re.escape(after)}$", moved_to):
        return page.splice(fact.start, fact.end, found[1]) if found[1] != fact.subject else None
    new = moved_to.removesuffix(fact.subject + after)
    went = (context.revision.paths.has(context.prefix + new + each.strip() + after) for each in parts.split(","))
    return page.splice(*braces.span(1), new) if new != moved_to and all(went) else None


def _moved_glob(result: Result, glob: str, once: list[str], context: CheckContext) -> Result:
    """Most of its files went below one folder, where the same pattern finds them."""
    result = result._replace(observed=f"`{SUBJECT}` no longer matches any file", fix=REWRITE, repair=None, moved_to="")
    folder = glob.partition("*")[0].rpartition("/")[0]
    moves = [(f"/{old}".partition(f"/{folder}/")[2], context.revision.moved_to(old)) for old in once]
    homes = Counter(new.removesuffix(f"/{rest}") for rest, new in moves if rest and new and new.endswith(f"/{rest}"))
    home, count = homes.most_common(1)[0] if homes else ("", 0)
    is_clear = folder and count > 0.75 * sum(bool(new) for _, new in moves)
    # A pattern tells where such files belong, which an archive of the old ones is not.
    if (
        not is_clear
        or re.search(RETIRED, home)
        or not context.revision.paths.matching(home + glob.removeprefix(folder), 1)
    ):
        return result
    new = home.removeprefix(context.prefix)

    def repair(fact: Fact) -> Splice | None:
        is_whole = fact.subject.startswith(folder)
        return context.page.splice(fact.start, fact.start + len(folder), new) if is_whole else None

    observed, fix = f"{result.observed}; they are in `{new}`", f"Write `{new}{glob.removeprefix(folder)}`."
    return result._replace(observed=observed, fix=fix, repair=repair)


def _moved_module(once: list[str], moved_to: str, context: CheckContext, fact: Fact) -> Splice | None:
    """A module is named from some folder, which is known only if it has stayed below that."""
    old, new = (re.sub(r"\.\w+$", "", each) for each in (once[0], context.prefix + moved_to))
    above, mark = old.removesuffix(fact.target), "/" if "/" in fact.subject or "." not in fact.subject else "."
    at = fact.subject.find(fact.target.replace("/", mark))
    if len(once) > 1 or at < 0 or above == old or not new.startswith(above):
        return None
    text = re.sub(r"/(?:__init__|index)$", "", new.removeprefix(above)).replace("/", mark)
    return context.page.splice(fact.start + at, fact.start + at + len(fact.target), text)


def _is_defined_by(owner: str, name: str, context: CheckContext) -> bool:
    holders = context.revision.code.files_with(name)
    return any(f"/{owner}." in f"/{path}" or f"/{owner}/__init__" in f"/{path}" for path in holders if owner)


def _other_package(target: str, context: CheckContext) -> Result | None:
    """On the JVM a class is named by its package. The project has one of that name, in another of its packages."""
    *package, name = target.split("/")
    own = [path for ending in ("java", "kt") for path in context.revision.paths.ending(f"{name}.{ending}")]
    if len(package) < 3 or len(own) != 1 or not name[0].isupper():
        return None
    found = re.search(r"(?m)^package ([\w.]+)", context.contents.code(context.file(own[0])) or "")
    if not found or found[1].split(".")[:2] != package[:2] or found[1] == ".".join(package):
        return None
    if any(file.path != own[0] for file in subjects.declaring(name, context)):
        return None
    old, new = ".".join(package), found[1]

    def repair(fact: Fact) -> Splice:
        return context.page.splice(fact.start, fact.start + len(old), new)

    result = contradicted("name-moved", f"`{name}` is in the package `{new}`", context.place(own[0]))
    return result._replace(fix=f"Write `{new}`.", repair=repair)
