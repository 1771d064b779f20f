"""Reads script targets and versions out of build files. To add a format, write a reader and list it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

OWN = ""  # the key of the project's own version


class Facts(NamedTuple):
    scripts: frozenset[str] = frozenset()
    # Name, version, and as much of that as no install can change: "react", "18.2.0" and "18" for `^18.2.0`.
    versions: tuple[tuple[str, str, str], ...] = ()
    dynamic: bool = False  # it can have targets that it does not spell out


class Format(NamedTuple):
    names: str  # a pattern for the file's name
    runner: str  # the `stated` of the script claims that it answers
    read: Callable[[str], Facts]


def parse(form: Format, data: bytes) -> Facts | None:
    """None for a file that is not valid, and so proves nothing."""
    try:
        return form.read(data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _versions(pairs: Iterable[tuple[str, Any]]) -> tuple[tuple[str, str, str], ...]:
    """Only the number is kept: the rest of a specifier may be an address with a token in it."""
    specifiers = ((name, spec.get("version") if isinstance(spec, dict) else spec) for name, spec in pairs)
    numbers = (
        (name, re.match(r"[\s^~=>v]*(\d+(?:\.\d+){0,2})", spec)) for name, spec in specifiers if isinstance(spec, str)
    )
    return tuple((name.lower(), number[1], _fixed(number.string, number[1])) for name, number in numbers if number)


def _fixed(specifier: str, number: str) -> str:
    sign, parts = specifier.strip()[:1], number.split(".")
    if sign == ">" or re.search(r"\|| - ", specifier):
        return ""
    return parts[0] if sign == "^" else ".".join(parts[:-1] or parts) if sign == "~" else number


def _own(table: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(OWN, table.get("version")), (str(table.get("name", OWN)), table.get("version"))]


def _package(text: str) -> Facts:
    data = json.loads(text)
    tables = ("dependencies", "devDependencies", "optionalDependencies", "require", "require-dev")
    pairs = [pair for name in tables for pair in (data.get(name) or {}).items()]
    manager = str(data.get("packageManager", "")).partition("@")[::2]
    scripts = frozenset({**(data.get("scripts") or {}), **(data.get("tasks") or {})})
    return Facts(scripts, _versions([*pairs, manager, *_own(data)]))


def _requirements(lines: Iterable[Any]) -> list[tuple[str, str]]:
    found = (re.match(r"\s*([\w.-]+)(?:\[[^\]]*\])?[ (]*([=~>]=.*)", line) for line in lines if isinstance(line, str))
    return [(each[1], each[2]) for each in found if each]


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _pyproject(text: str) -> Facts:
    data = _toml(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry = tool.get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *data.get("dependency-groups", {}).values()]
    pairs = _requirements(line for group in (project.get("dependencies", ()), *groups) for line in group)
    tables = (poetry, *poetry.get("group", {}).values())
    pairs += [pair for table in tables for pair in table.get("dependencies", {}).items() if pair[0] != "python"]
    scripts = frozenset({**tool.get("poe", {}).get("tasks", {}), **tool.get("pdm", {}).get("scripts", {})})
    return Facts(scripts, _versions([*pairs, *_own(project), *_own(poetry)]))


def _cargo(text: str) -> Facts:
    data = _toml(text)
    tables = (data, data.get("workspace", {}))
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    pairs = [pair for table in tables for kind in kinds for pair in table.get(kind, {}).items()]
    # To Cargo, a bare number is a range.
    pairs = [
        (name, re.sub(r"^(?=\d)", "^", str(spec.get("version") if isinstance(spec, dict) else spec)))
        for name, spec in pairs
    ]
    return Facts(versions=_versions([*pairs, *(pair for table in tables for pair in _own(table.get("package", {})))]))


def _lines(pattern: str) -> Callable[[str], Facts]:
    return lambda text: Facts(versions=_versions(re.findall(pattern, text, re.M)))


def _pubspec(text: str) -> Facts:
    pairs = re.findall(r"^  (\w+): *['\"]?(\S+)", text, re.M)
    return Facts(versions=_versions([*pairs, *((OWN, each) for each in re.findall(r"^version: *(\S+)", text, re.M))]))


def _makefile(text: str) -> Facts:
    heads = [head for head in re.findall(r"^([^\s:=#][^:=#\n]{0,300})::?(?!=)", text, re.M) if not head.startswith(".")]
    targets = frozenset(name for head in heads for name in head.split())
    return Facts(targets, dynamic=any("$" in name or ("%" in name and "." not in name) for name in targets))


def _justfile(text: str) -> Facts:
    recipes = re.findall(r"^@?([\w-]+)[^\n:]{0,200}:(?!=)", text, re.M)
    return Facts(frozenset([*recipes, *re.findall(r"^(?:alias|mod) ([\w-]+)", text, re.M)]))


def _taskfile(text: str) -> Facts:
    return Facts(
        frozenset(re.findall(r"^ {2,4}['\"]?([\w:-]+)['\"]?:(?:\s|$)", text, re.M)), dynamic="\nincludes:" in text
    )


FORMATS = (
    Format(r"package\.json", "npm", _package),
    Format(r"deno\.jsonc?", "deno", _package),
    Format(r"composer\.json", "composer", _package),
    Format(r"pyproject\.toml", "poe", _pyproject),
    Format(r"requirements[\w.-]*\.txt", "", lambda text: Facts(versions=_versions(_requirements(text.split("\n"))))),
    Format(r"Cargo\.toml", "", _cargo),
    Format(r"go\.mod", "", _lines(r"^(?:require |\t)?(\S+) (v?\d\S*)$")),
    Format(r"Gemfile", "", _lines(r"^ *gem ['\"]([\w-]+)['\"], *['\"]([^'\"\n]+)")),
    Format(r"pubspec\.yaml", "", _pubspec),
    Format(
        r"libs\.versions\.toml", "", lambda text: Facts(versions=_versions(_toml(text).get("versions", {}).items()))
    ),
    Format(r"(?:GNUm|[Mm])akefile|.*\.mk", "make", _makefile),
    Format(r"\.?[Jj]ustfile|.*\.just", "just", _justfile),
    Format(r"[Tt]askfile[\w.]*\.ya?ml", "task", _taskfile),
)
