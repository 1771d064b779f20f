"""`script-gone`: `npm run X`, `make X` or their kin name a target that was removed."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, serves, uncommitted
from memory_hygiene.statements.page import Statements

_SCRIPT = (
    r"(?:^|(?<=[;&|] )|(?<=^\$ ))(?:[A-Z_]+=\S* ){0,5}(?P<whole>(?P<runner>(?:npm|pnpm|yarn|bun|composer|pdm) run"
    r"(?:-script)?|npm(?= (?:test|start)\b)|deno task|pnpm|yarn|bun|composer|make|just|task|poe)"
    r" +(?P<target>[A-Za-z][\w:-]*))(?![^\s;&|)])"
)
_A_RUNNER = re.compile(r"(?:pm|yarn|bun|composer|pdm|make|just|task|poe) ")
_RUNNERS = {"pnpm": "npm", "yarn": "npm", "bun": "npm", "pdm": "poe"}
# What these do themselves when `run` is left out.
_BUILT_IN = (
    r"(?:pnpm|yarn|bun|composer) (?:install|i|ci|add|remove|rm|update|up|upgrade|exec|dlx|x|create|init|link|unlink"
    r"|publish|pack|audit|outdated|why|list|ls|run|store|patch|prune|rebuild|config|info|workspaces?|require"
    r"|dump-autoload|show|validate)|bun (?:test|build)"
)


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is the program whose build file would hold the target."""
    for start, line in statements.commands:
        for found in re.finditer(_SCRIPT, line) if _A_RUNNER.search(line) else ():
            runner, (first, last) = found["runner"].split()[0], found.span("whole")
            if not re.fullmatch(_BUILT_IN, found["whole"]):
                yield statements.fact(
                    "script", start + first, start + last, found["target"], _RUNNERS.get(runner, runner)
                )


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    manifests, name, runner = context.revision.manifests, facts[0].target, facts[0].stated
    paths = [path for path in manifests.of_runner(runner) if serves(path, context.package(facts))]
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
        return uncommitted("script-gone", f"`{SUBJECT}` is gone from {where}")
    removals = [(commit, path) for path in paths if (commit := manifests.script_removal(path, name))]
    if not removals:
        return unknown
    commit, path = max(removals)
    observed = f"`{SUBJECT}` names a target that {path} no longer has"
    return Result("false", observed, "script-gone", context.proof("removed", commit, path), commit=commit)
