"""Reads what a command can name besides a manifest's scripts: programs, packages, tasks and services."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from memory_hygiene.repo.declared import Declared, Family, nested, stem
from memory_hygiene.text import comments

PROGRAM = "program"
Pairs = Iterator[tuple[str, str]]


def _package(_: str, text: str) -> Pairs:
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        data = json.loads(text)
        name, programs = str(data.get("name", "")), data.get("bin") or ()
        yield "package", name
        for each in [name.rpartition("/")[2]] if isinstance(programs, str) else programs:
            yield PROGRAM, str(each)


def _keys(table: str, text: str) -> list[str]:
    bodies = re.findall(rf"(?ms)^\[(?:{table})\]\s*$(.*?)(?=^\[|\Z)", text)
    return re.findall(r"(?m)^[\"']?([\w:.-]+)[\"']? *=", "\n".join(bodies))


def _python(_: str, text: str) -> Pairs:
    listed = re.findall(r"[\"'\s]([\w-]+) ?= ?[\w.]+:\w+", text) if "console_scripts" in text else []
    return ((PROGRAM, name) for name in _keys(r"project\.scripts|tool\.poetry\.scripts", text) + listed)


def _cargo(_: str, text: str) -> Pairs:
    for table, name in re.findall(r'(?m)^\[+(package|bin|example)\]+\n(?:[^\[\n].*\n|\n)*?name *= *"([\w-]+)', text):
        yield ("example" if table == "example" else PROGRAM), name
        yield from [("crate", name)] * (table == "package")


def _by_path(path: str, _: str) -> Pairs:
    name = path.split("/")[-2] if stem(path) == "main" else stem(path)
    yield ("example" if "examples/" in path else PROGRAM), name


def _go(_: str, text: str) -> Pairs:
    return ((PROGRAM, name) for name in re.findall(r"(?m)^module (?:\S*?/)??([\w.-]+)(?:/v\d+)?$", text))


def _rake(_: str, text: str) -> Pairs:
    def space(line: str) -> str | None:
        found = re.match(r"namespace[ (]+[:'\"](\w+)", line)
        return found[1] if found else None

    for line, above in nested(text, space):
        if found := re.match(r"(?:task|\S*Task\.new)[ (]+[:'\"]?(\w+(?::\w+)*)", line):
            yield "rake", ":".join([*above, found[1]])


def _mise(path: str, text: str) -> Pairs:
    if not path.endswith(".toml"):
        yield "mise", path.rpartition("tasks/")[2].partition(".")[0].replace("/", ":")
    yield from (("mise", name) for name in _keys("tasks", text) + re.findall(r"(?m)^\[tasks\.\"?([\w:-]+)", text))


def _matching(kind: str, pattern: str) -> Callable[[str, str], Pairs]:
    return lambda _, text: ((kind, "".join(found.groups(""))) for found in re.finditer(pattern, text))


def _modules(_: str, text: str) -> Pairs:
    for listed in re.findall(r"\binclude[ (]\s*((?:[\"'][\w:.-]+[\"'],?\s*)+)", text):
        yield from (("module", name) for name in re.findall(r"[\"']:?([\w:.-]+)", listed))


def _compose(_: str, text: str) -> Pairs:
    if found := re.search(r"(?ms)^services:\s*?\n( +)(.*?)(?=^\w|\Z)", text):
        yield from (("service", name) for name in re.findall(rf"(?m)^{found[1]}[\"']?([\w.-]+)", found[1] + found[2]))


_READERS = {
    r"package\.json": _package,
    r"pyproject\.toml|setup\.(?:py|cfg)": _python,
    r"Cargo\.toml": _cargo,
    r"(?:src/bin|examples)/[\w-]+(?:/main)?\.rs|cmd/[\w-]+/main\.go": _by_path,
    r"go\.mod": _go,
    r"Rakefile|[^/]*\.rake": _rake,
    r"\.?mise(?:\.\w+|/config)?\.toml|\.?mise[-/]tasks/.*": _mise,
    r"tox\.ini": _matching("tox", r"(?m)^\[testenv:([\w.-]+)\]"),
    r"noxfile\.py": _matching("nox", r"session\([^)]*?name=[\"']([\w-]+)|@(?:nox\.)?session[^@]*?\ndef (\w+)"),
    r"settings\.gradle(?:\.kts)?": _modules,
    r"[^/]*\.gradle(?:\.kts)?": _matching(
        "gradle",
        r"tasks\.(?:register|create)(?:<\w+>)?\(\s*[\"'](\w+)|(?m:^)\s*task[ (][\"']?(\w+)|val (\w+) by tasks\.reg",
    ),
    r"(?:docker-)?compose[\w.-]*\.ya?ml": _compose,
}


def _read(path: str, text: str) -> Iterator[Declared]:
    reader = next((reader for name, reader in _READERS.items() if re.search(rf"(?:^|/)(?:{name})$", path)), None)
    return (Declared(*each) for each in (reader(path, comments.removed(path, text)) if reader else ()))


TARGETS = Family("targets", _read, rf"(?:^|/)(?:{'|'.join(_READERS)})$")
