"""`package-manager-changed`: the page says `yarn install` or "we use Poetry", and the project has another manager."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.core.model import Edit, Fact
from memory_hygiene.facts import stack
from memory_hygiene.facts.context import CheckContext, Result, contradicted, serves, uncommitted
from memory_hygiene.repo.manifests import is_aside
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames

_RULE = "package-manager-changed"


class Manager(NamedTuple):
    family: str
    files: tuple[str, ...]  # which show that a project has it
    commands: str  # a pattern for those that need such a project. `npm run` and `bun test` work in any
    install: str = ""
    add: str = ""
    run: str = ""


_ANY_SCRIPT = r"(?!global|dlx|create|init|info|config|workspaces\b)[a-z][\w:-]*"
_MANAGERS = {
    "npm": Manager("js", ("package-lock.json",), "npm (?:install|ci|i)", "install", "install", "run"),
    "yarn": Manager("js", ("yarn.lock",), f"yarn {_ANY_SCRIPT}", "install", "add", "run"),
    "pnpm": Manager("js", ("pnpm-lock.yaml",), f"pnpm {_ANY_SCRIPT}", "install", "add", "run"),
    "bun": Manager("js", ("bun.lock", "bun.lockb"), "bun (?:install|add|i)", "install", "add", "run"),
    "poetry": Manager("py", ("poetry.lock",), "poetry (?:install|add|run|shell|lock|update)", "install", "add", "run"),
    "uv": Manager("py", ("uv.lock",), "uv (?:sync|add|lock)", "sync", "add", "run"),
    "pdm": Manager("py", ("pdm.lock",), "pdm (?:install|sync|add|run|lock)", "install", "add", "run"),
    "pipenv": Manager("py", ("Pipfile",), "pipenv (?:install|sync|run|shell|lock)", "install", "install", "run"),
    "maven": Manager("jvm", ("pom.xml",), r"(?:\./)?mvnw? [a-z][\w:-]*"),
    "gradle": Manager("jvm", ("build.gradle", "build.gradle.kts"), r"(?:\./)?gradlew? [a-z:][\w:-]*"),
    "cocoapods": Manager("apple", ("Podfile",), "pod (?:install|update)"),
    "swiftpm": Manager("apple", ("Package.swift", "Package.resolved", "Project.swift"), "swift package resolve"),
}
_COMMAND = re.compile(
    r"(?:^|(?<=[;&|] )|(?<=^\$ ))(?:"
    + "|".join(f"(?P<{name}>{each.commands})" for name, each in _MANAGERS.items())
    + r")(?![^\s;&|)])"
)
_SAID = re.compile(
    r"(?i)(?:\b(?:use|uses|using|(?:managed|built|installed) (?:with|by|via))"
    r"|\b(?:package|dependency) manage(?:r|ment)(?: is)?|\bbuild (?:tool|system)(?: is)?)[ :：*`|]+$"
)
_SAID_AFTER = re.compile(
    r"(?i)[`*]* (?:workspaces?|monorepo|\(?(?:for|as|is) (?:the |our )?(?:package|dependency) manage)"
)
# "Use npm link" and "uses Bun as its runtime" are not about installing.
_GOES_ON = re.compile(
    r"(?i) (?!for (?:dep|pack|all|every)|as (?:the |our |its )?pack"
    r"|to (?:install|manage) (?:dep|pack)|work|mono|and |with |v?\d)\w"
)
_ELSEWHERE = re.compile(r" (?:-g|--global|--prefix)\b")


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is the rest of a command's line; for prose it is empty."""
    text, lower = statements.page.text, statements.page.text.lower()
    for start, line in statements.commands:
        for found in _COMMAND.finditer(line):
            rest = re.split(r"[;&|#]", line[found.end() :])[0].rstrip()
            if not _ELSEWHERE.search(rest):
                span = start + found.start(), start + found.end()
                yield statements.fact("package manager", *span, found.lastgroup or "", found[0] + rest)
    names = "|".join(name for name in _MANAGERS if name in lower)
    for found in re.finditer(rf"(?i)(?<![\w./-])(?:{names})(?![\w/:-]|\.\w)", text) if names else ():
        start, end = found.span()
        is_before = _SAID.search(text, max(0, start - 40), start) and not _GOES_ON.match(text, end)
        is_said = (is_before or _SAID_AFTER.match(text, end)) and statements.is_told(start)
        if is_said and statements.outline.code_around(start) in (None, (start, end)):
            yield statements.fact("package manager", start, end, found[0].lower())


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    if context.around.repo is None:
        return None
    old, revision, package = facts[0].target, context.revision, context.package(facts)
    present = _present(_MANAGERS[old].family, package, context)
    if not present or old in present.values():
        return None
    path = min(present, key=lambda each: each.count("/"))
    new, folder = present[path], path[: path.rfind("/") + 1]
    facts = [each for each in facts if _is_meant(each, new, context)]
    if not facts or any(each.endswith("package.json") for each in revision.manifests.unreadable()):
        return None
    observed = f"the page says {old}, but the project now uses {new} ({path})"
    fix, files = f"Write it for {new}.", [folder + name for name in _MANAGERS[old].files]

    def repair(fact: Fact) -> Edit | None:
        written = _translated(fact, new) if fact.stated else _named(fact, new, context.statements)
        return context.page.splice(fact.start, fact.end, written) if written and len({*present.values()}) == 1 else None

    left = [each for each in files if not revision.paths.is_file(each)]
    if any(context.is_ignored_now(each) for each in left) and not path.endswith("package.json"):
        return None  # it may only have stopped committing that file
    if any(map(revision.is_committed, left)) or revision.manifests.managers(True).get(path) == old:
        return uncommitted(_RULE, observed)._replace(facts=facts)
    ends = [(revision.history.removal(each), each) for each in left]
    if path in revision.manifests.managers():
        ends.append((revision.manifests.manager_change(path, old), path))
    if last := max(((commit, each) for commit, each in ends if commit), default=None):
        evidence = context.proof("changed", *last)
        return Result("false", observed, _RULE, evidence, fix, last[0], facts=facts, repair=repair, now=new)
    # With no history, a manager that the manifest insists on contradicts the page, though only where it installs.
    # A lock file contradicts only a line that names the package manager as such.
    plain = [each for each in facts if re.fullmatch(r"(?:\w+ (?:install|ci|i))?", each.stated)]
    if not path.endswith("package.json"):
        plain = [each for each in plain if "package manager" in context.statements.at(each.start).text.lower()]
    if plain:
        return contradicted(_RULE, observed, context.place(path))._replace(fix=fix, facts=plain, repair=repair)
    return Result("unknown", f"the page says {old}, and the project has {path}", facts=facts)


def _present(family: str, package: str, context: CheckContext) -> dict[str, str]:
    """Each file that shows a manager, with that. `packageManager` overrules the lock files beside it."""
    asked = {
        path: name for path, name in context.revision.manifests.managers().items() if _MANAGERS[name].family == family
    }
    shown = {
        path: name
        for name, manager in _MANAGERS.items()
        for file in (manager.files if manager.family == family else ())
        for path in context.revision.paths.ending(file)
        if not filenames.is_foreign(path) and path.removesuffix(file) + "package.json" not in asked
    }
    return {path: name for path, name in (asked | shown).items() if serves(path, package) and not is_aside(path)}


def _is_meant(fact: Fact, new: str, context: CheckContext) -> bool:
    """Not where the page knows of the other manager, or tells users how to install the project or some tool."""
    statements = context.statements
    if re.search(rf"(?i)\b{new}\b", statements.outline.text_of(statements.at(fact.start).block)):
        return False
    if re.match(r"npm i(?:nstall)? +(?:-\S+ +)*[\w@]", fact.stated):
        return False
    return not stack.is_denied(fact, statements)


def _named(fact: Fact, new: str, statements: Statements) -> str:
    """Empty where more follows, such as a version, which may be the old one's too."""
    if not re.match(r"[`*]* *(?:\||\.?\s*$)", statements.page.text[fact.end : statements.at(fact.start).end]):
        return ""
    return new if fact.subject.islower() or new in ("npm", "pnpm", "uv") else new.title()


def _translated(fact: Fact, new: str) -> str:
    """Empty where there is no sure equivalent. Flags differ from one manager to the next."""
    old, manager, verb = _MANAGERS[fact.target], _MANAGERS[new], fact.subject.partition(" ")[2]
    if not manager.install or (" -" in fact.stated and verb != "run"):
        return ""
    if fact.stated == fact.subject and verb in (old.install, "i", "ci"):
        return f"{new} {manager.install}"
    return {old.add: f"{new} {manager.add}", old.run: f"{new} {manager.run}"}.get(verb, "")
