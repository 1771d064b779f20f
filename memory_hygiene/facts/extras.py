"""`extra-gone`: a command asks for a Python extra or dependency group, or a Cargo feature, that was removed."""

import re
from collections.abc import Iterator

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, contradicted, serves, uncommitted
from memory_hygiene.statements.page import Statements

_RULE = "extra-gone"
_NAMES = r"(?P<names>[\w/,-]+|\"[\w/, -]+\"|'[\w/, -]+')"
_ASKING = (
    ("extra", r"\b(?:pipx?3?|uv)\b[^|;&#]*?[ '\"](?P<of>\.|[\w.-]+)\[(?P<names>[\w, -]+)\]"),
    ("extra", rf"(?<!\S)(?:--extras?|-E)[ =]{_NAMES}"),
    ("group", rf"(?<!\S)(?:--(?:only-)?group|-G)[ =]{_NAMES}"),
    ("group", rf"\bpoetry (?:install|sync)\b[^|;&#]*? --(?:with|only)[ =]{_NAMES}"),
    ("feature", rf"(?<!\S)(?:--features|-F)[ =]{_NAMES}"),
)
_PYTHON = re.compile(r"\b(?:pipx?3?|uv|poetry|pdm) ")
_CARGO = re.compile(r"\bcargo |--features\b")


def read(statements: Statements) -> Iterator[Fact]:
    """`target` is such as "extra dev". `stated` is the package that it is asked of, where the command names one."""
    for start, line in statements.commands:
        if "-" not in line and "[" not in line:
            continue
        is_python, is_cargo = _PYTHON.search(line), _CARGO.search(line)
        for kind, pattern in _ASKING if is_python or is_cargo else ():
            for found in re.finditer(pattern, line[:500]) if (is_cargo if kind == "feature" else is_python) else ():
                # `serde/derive` is another crate's.
                for name in re.finditer(r"(?<![\w/-])\w[\w-]*+(?!/)", found["names"]):
                    at = start + found.start("names") + name.start()
                    option = name[0] if kind == "feature" else name[0].lower().replace("_", "-")
                    package = found.groupdict().get("of", ".").strip(".")
                    yield statements.fact("extra", at, at + len(name[0]), f"{kind} {option}", package)


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    manifests, option = context.revision.manifests, facts[0].target
    kind, _, name = option.partition(" ")
    if facts[0].stated and not manifests.is_own(facts[0].stated):
        return None
    package = context.package(facts)

    def offering(option: str, committed: bool = False) -> str:
        return next((path for path in manifests.offering(option, committed) if serves(path, package)), "")

    if where := offering(option):
        return Result("holds", f"the {kind} `{SUBJECT}` is in {where}")
    if not context.statements.current(facts):
        return None
    file, unknown = "Cargo.toml" if kind == "feature" else "pyproject.toml", f"no manifest has the {kind} `{SUBJECT}`"
    paths = [path for path in context.revision.history.paths.ending(file) if serves(path, package)]
    if offering(f"{kind} *") or {*paths} & {*manifests.unreadable()}:
        return Result("unknown", unknown)
    if where := offering(option, True):
        return uncommitted(_RULE, f"the {kind} `{SUBJECT}` is gone from {where}")
    other = {"extra": "group", "group": "extra"}.get(kind)
    instead = offering(f"{other} {name}") if other else ""
    remark = f"; it is {'an extra' if other == 'extra' else 'a dependency group'} in {instead}" * bool(instead)
    paths = [path for path in paths if path in manifests.paths or not context.revision.paths.is_file(path)]
    if removals := [(commit, path) for path in paths if (commit := manifests.option_removal(path, option))]:
        commit, path = max(removals)
        observed = f"{path} no longer has the {kind} `{SUBJECT}`{remark}"
        return Result("false", observed, _RULE, context.proof("removed", commit, path), commit=commit)
    return contradicted(_RULE, unknown + remark, context.place(instead)) if instead else Result("unknown", unknown)
