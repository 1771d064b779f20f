"""Reads script targets and versions out of build files. To add a format, write a reader and list it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.text.encoding import decode

OWN = ""  # the key of the project's own version


class Version(NamedTuple):
    name: str
    number: str
    fixed: str  # as much of it as no install can change: "18" for `^18.2.0`

    def agrees(self, stated: str) -> bool:
        return all(
            int(one) == int(other) for one, other in zip(stated.split("."), self.number.split("."), strict=False)
        )


class Manifest(NamedTuple):
    scripts: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()
    dynamic: bool = False  # it can have targets that it does not spell out


class Format(NamedTuple):
    names: str  # a pattern for the file's name
    runner: str  # the program that runs its targets
    read: Callable[[str], Manifest]


def parse(form: Format, data: bytes) -> Manifest | None:
    """None for a file that is not valid, and so proves nothing."""
    try:
        return form.read(decode(data).text)
    except (Unreadable, ValueError, TypeError, AttributeError, RecursionError):
        return None


def _versions(pairs: Iterable[tuple[str, Any]]) -> tuple[Version, ...]:
    """Only the number is kept: the rest of a specifier may be an address with a token in it."""
    specifiers = ((name, spec.get("version") if isinstance(spec, dict) else spec) for name, spec in pairs)
    numbers = (
        (name, re.match(r"[\s^~=>v]*(\d+(?:\.\d+){0,2})", spec)) for name, spec in specifiers if isinstance(spec, str)
    )
    return tuple(Version(name.lower(), found[1], _fixed(found.string, found[1])) for name, found in numbers if found)


def _fixed(specifier: str, number: str) -> str:
    sign, parts = specifier.strip()[:1], number.split(".")
    if sign == ">" or re.search(r"\|| - ", specifier):
        return ""
    return parts[0] if sign == "^" else ".".join(parts[:-1] or parts) if sign == "~" else number


def _own(table: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(OWN, table.get("version")), (str(table.get("name", OWN)), table.get("version"))]


def _package(text: str) -> Manifest:
    data = json.loads(text)
    tables = ("dependencies", "devDependencies", "optionalDependencies", "require", "require-dev")
    pairs = [pair for name in tables for pair in (data.get(name) or {}).items()]
    manager = str(data.get("packageManager", "")).partition("@")[::2]
    scripts = tuple({**(data.get("scripts") or {}), **(data.get("tasks") or {})})
    return Manifest(scripts, _versions([*pairs, manager, *_own(data)]))


def _requirements(lines: Iterable[Any]) -> list[tuple[str, str]]:
    found = (re.match(r"\s*([\w.-]+)(?:\[[^\]]*\])?[ (]*([=~>]=.*)", line) for line in lines if isinstance(line, str))
    return [(each[1], each[2]) for each in found if each]


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _pyproject(text: str) -> Manifest:
    data = _toml(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry = tool.get("poetry", {})
    groups = [*project.get("optional-dependencies", {}).values(), *data.get("dependency-groups", {}).values()]
    pairs = _requirements(line for group in (project.get("dependencies", ()), *groups) for line in group)
    tables = (poetry, *poetry.get("group", {}).values())
    pairs += [pair for table in tables for pair in table.get("dependencies", {}).items() if pair[0] != "python"]
    scripts = tuple({**tool.get("poe", {}).get("tasks", {}), **tool.get("pdm", {}).get("scripts", {})})
    return Manifest(scripts, _versions([*pairs, *_own(project), *_own(poetry)]))


def _cargo(text: str) -> Manifest:
    data = _toml(text)
    tables = (data, data.get("workspace", {}))
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    pairs = [pair for table in tables for kind in kinds for pair in table.get(kind, {}).items()]
    # To Cargo, a bare number is a range.
    pairs = [
        (name, re.sub(r"^(?=\d)", "^", str(spec.get("version") if isinstance(spec, dict) else spec)))
        for name, spec in pairs
    ]
    return Manifest(
        versions=_versions([*pairs, *(pair for table in tables for pair in _own(table.get("package", {})))])
    )


def _lines(pattern: str) -> Callable[[str], Manifest]:
    return lambda text: Manifest(versions=_versions(re.findall(pattern, text, re.M)))


def _pubspec(text: str) -> Manifest:
    pairs = re.findall(r"^  (\w+): *['\"]?(\S+)", text, re.M)
    return Manifest(
        versions=_versions([*pairs, *((OWN, each) for each in re.findall(r"^version: *(\S+)", text, re.M))])
    )


def _makefile(text: str) -> Manifest:
    heads = [head for head in re.findall(r"^([^\s:=#][^:=#\n]{0,300})::?(?!=)", text, re.M) if not head.startswith(".")]
    targets = tuple(name for head in heads for name in head.split())
    return Manifest(targets, dynamic=any("$" in name or ("%" in name and "." not in name) for name in targets))


def _justfile(text: str) -> Manifest:
    recipes = re.findall(r"^@?([\w-]+)[^\n:]{0,200}:(?!=)", text, re.M)
    return Manifest((*recipes, *re.findall(r"^(?:alias|mod) ([\w-]+)", text, re.M)))


def _taskfile(text: str) -> Manifest:
    return Manifest(
        tuple(re.findall(r"^ {2,4}['\"]?([\w:-]+)['\"]?:(?:\s|$)", text, re.M)), dynamic="\nincludes:" in text
    )


FORMATS = (
    Format(r"package\.json", "npm", _package),
    Format(r"deno\.jsonc?", "deno", _package),
    Format(r"composer\.json", "composer", _package),
    Format(r"pyproject\.toml", "poe", _pyproject),
    Format(r"requirements[\w.-]*\.txt", "", lambda text: Manifest(versions=_versions(_requirements(text.split("\n"))))),
    Format(r"Cargo\.toml", "", _cargo),
    Format(r"go\.mod", "", _lines(r"^(?:require |\t)?(\S+) (v?\d\S*)$")),
    Format(r"Gemfile", "", _lines(r"^ *gem ['\"]([\w-]+)['\"], *['\"]([^'\"\n]+)")),
    Format(r"pubspec\.yaml", "", _pubspec),
    Format(
        r"libs\.versions\.toml", "", lambda text: Manifest(versions=_versions(_toml(text).get("versions", {}).items()))
    ),
    Format(r"(?:GNUm|[Mm])akefile|.*\.mk", "make", _makefile),
    Format(r"\.?[Jj]ustfile|.*\.just", "just", _justfile),
    Format(r"[Tt]askfile[\w.]*\.ya?ml", "task", _taskfile),
)
