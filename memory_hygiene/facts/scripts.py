"""`script-gone`: `npm run X`, `make X` or their kin name a target that was removed, or that never was."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import renames, withdrawn
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted, serves, uncommitted
from memory_hygiene.repo.target_readers import TARGETS
from memory_hygiene.statements import runners, shell
from memory_hygiene.statements.page import Statements

_RULE = "script-gone"
_IN_MANIFESTS = ("npm", "deno", "composer", "poe", "make", "just", "task")
_CALLED = {"crate": "crate", "program": "binary", "example": "example", "module": "module", "service": "service"}
# Only these fail for sure without the target: `pnpm x` also starts a dependency's program.
_STRICT = (
    r"(?:npm|pnpm|deno|composer) (?:.* )?(?:run|run-script|task) .*|(?:npm|make|just) .*|(?:pnpm|yarn|bun) .*\w:\w\S*"
)
_STAND_INS = (
    r"(?i)x+|[a-z]|foo|bar|(?:my|your|some)\W?\w*|script|target|task|command|name|recipe|sure|it|the|an?|.*[:-]"
)
_OF_RAILS = r"(?:test|db|assets|log|tmp|routes|server|console|runner|generate|stats|notes|about|credentials)(?::.*)?"
_DENIED = r"(?i)\b(?:no|not|never|without|missing|instead|upstream|repo(?:sitory)?)\b|n't\b"
_OPEN_ENDED = r"(?m)^(?:[-s]?include|import\??|mod\??|set fallback|\.DEFAULT:|\$\((?:eval|foreach|call))(?:\s|$)"


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is the program whose build file would hold the target, then the place that the command picks."""
    for command in shell.commands(statements):
        for at, name, kind, place in runners.targets(command):
            yield statements.fact("script", *command.span(at), name, f"{kind} {place}".strip())


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    manifests, name, (runner, _, place) = context.revision.manifests, facts[0].target, facts[0].stated.partition(" ")
    if runner not in _IN_MANIFESTS:
        return _declared(facts, runner, name, context)
    every = manifests.of_runner(runner)
    picked = _picked(place, every, context) if place else []
    if place and not picked and runner == "npm" and (result := _declared(facts, "package", place, context)):
        return result
    paths = picked or [path for path in every if serves(path, context.package(facts))]
    having = {path: manifests.has_script(path, name) for path in paths}
    if where := next(filter(having.get, paths), None):
        return Result("holds", f"`{SUBJECT}` is in {where}")
    unknown = Result("unknown", f"no build file has the target of `{SUBJECT}`")
    if None in having.values():
        return unknown
    # Without `run`, these also start a dependency's program: `pnpm tsc`.
    is_program = not facts[0].subject.startswith("npm") and runner == "npm" and manifests.versions(name)
    if is_program or not context.statements.current(facts):
        return None
    if where := next((path for path in paths if manifests.has_script(path, name, True)), None):
        return uncommitted(_RULE, f"`{SUBJECT}` is gone from {where}")
    removals = [(commit, path) for path in paths if (commit := manifests.script_removal(path, name))]
    if not removals:
        is_known = picked or not (place or any(manifests.has_script(path, name) for path in every))
        return (_never(facts, paths, context) if is_known else None) or unknown
    commit, path = max(removals)
    observed = f"`{SUBJECT}` names a target that {path} no longer has"
    follow = renames.following(name, context, within=True)
    return Result("false", observed, _RULE, context.proof("removed", commit, path), commit=commit, follow=follow)


def _picked(place: str, paths: list[str], context: CheckContext) -> list[str]:
    """The build files of a folder, or of a package by its name. Yarn and make also reach the files around them."""
    revision = context.revision
    named = revision.offers.declaring(TARGETS.name, "package", place) if paths and paths[0].endswith(".json") else []
    found = named or [path for path in paths if f"/{path}".rpartition("/")[0].endswith(f"/{place}")]
    if not any(map(revision.paths.is_file, found)):
        return []
    return found + [path for path in paths if path.endswith((".mk", ".just"))]


def _never(facts: list[Fact], paths: list[str], context: CheckContext) -> Result | None:
    """No version of the build files had it. It may be another project's, so the page must be at home here."""
    revision, statements, fact = context.revision, context.statements, facts[0]
    present, runner = [*filter(revision.paths.is_file, paths)], fact.stated.partition(" ")[0]
    if not present or not re.fullmatch(_STRICT, fact.subject) or re.fullmatch(_STAND_INS, fact.target):
        return None
    if fact.target == "start" or (revision.submodules and runner != "npm") or revision.history_problem:
        return None
    if any(re.search(_DENIED, statements.at(each.start).text.partition(" #")[0]) for each in facts):
        return None
    if runner in ("make", "just"):
        texts = [context.contents.text(context.file(path)) for path in present]
        # make also builds a file by its own rules, and a target may stand where we do not read it.
        if revision.paths.has_stem(fact.target) and runner == "make" and "-" not in fact.target:
            return None
        spelled = rf"{_OPEN_ENDED}|^[^\t#\n]*(?<![\w-]){re.escape(fact.target)}(?![\w-])[^\n]*:"
        if any(text is None or re.search(spelled, text) for text in texts):
            return None
    others = {each.target for each in read(statements) if each.stated.startswith(runner)} - {fact.target}
    ours = sum(any(revision.manifests.has_script(path, name) for path in present) for name in sorted(others))
    if ours * 2 < len(others) or not (ours or context.name):
        return None
    observed = f"`{SUBJECT}` names a target that the build files do not have, and never had"
    return contradicted(_RULE, observed, context.place(min(present, key=len)))


def _declared(facts: list[Fact], kind: str, name: str, context: CheckContext) -> Result | None:
    """Plugins and the tools themselves bring more of these, so only one that the project had can be missed."""
    offers = context.revision.offers
    if now := offers.declaring(TARGETS.name, kind, name):
        return Result("holds", f"`{SUBJECT}` is in {now[0]}") if kind != "package" else None
    if kind == "rake" and re.fullmatch(_OF_RAILS, name) and context.revision.manifests.versions("rails"):
        return None
    paths = offers.declaring(TARGETS.name, kind, name, True)
    if not paths or not (offered := context.statements.possibly_current(facts)):
        return None
    # It may be made in a loop now, by a plugin of the project's, or be a dependency.
    word = re.escape(name.rpartition(":")[2])
    texts = (context.contents.code(context.file(path)) or "" for path in paths)
    if kind not in (*_CALLED, "package") and any(re.search(rf"\b{word}\b", text) for text in texts):
        return None
    if kind == "gradle" and context.revision.code.has(name):
        return None
    if kind == "module" and context.revision.paths.ending(f"{name.replace(':', '/')}/src"):
        return None
    called = _CALLED.get(kind, kind if kind == "package" else "task")
    holds = withdrawn.declares(TARGETS, lambda each: each[:2] == (kind, name), context)
    observed = f"`{SUBJECT}`: the project no longer has the {called} `{name}`"
    return withdrawn.proof(_RULE, observed, offered[0], paths, holds, context)
