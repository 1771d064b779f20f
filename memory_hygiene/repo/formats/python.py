"""Python's manifests."""

import re
from collections.abc import Iterable
from typing import Any

from memory_hygiene.repo.formats.manifest import OWN, Manifest, declaring, matched, own, toml, versions
from memory_hygiene.text import comments

_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*+)(?:\[[^\]]*\])?[ (]*+(?:([=~>]=.*)|[<>!;@#]|\s*$)")


def pyproject(text: str) -> Manifest:
    data = toml(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    poetry, extras = tool.get("poetry", {}), project.get("optional-dependencies", {})
    groups = tool.get("pdm", {}).get("dev-dependencies", {}) | data.get("dependency-groups", {})
    if legacy := tool.get("uv", {}).get("dev-dependencies"):
        groups["dev"] = [*groups.get("dev", ()), *legacy]
    lists = (project.get("dependencies", ()), *extras.values(), *groups.values())
    tables = [each.get("dependencies", {}) for each in (poetry, *poetry.get("group", {}).values())]
    pairs = [pair for table in (*tables, poetry.get("dev-dependencies", {})) for pair in table.items()]
    options = {
        "extra": [*extras, *poetry.get("extras", ())],
        "group": [*groups, *poetry.get("group", ()), *["dev"] * ("dev-dependencies" in poetry)],
    }
    return declaring(
        [*_requirements(line for each in lists for line in each), *(pair for pair in pairs if pair[0] != "python")],
        own(project),
        own(poetry),
        versions([("python", project.get("requires-python")), ("python", tables[0].get("python"))], "minimum"),
        scripts=tuple({**tool.get("poe", {}).get("tasks", {}), **tool.get("pdm", {}).get("scripts", {})}),
        options=(
            *(f"{kind} {name.lower().replace('_', '-')}" for kind, names in options.items() for name in names),
            *["extra *"] * ("optional-dependencies" in project.get("dynamic", ())),
        ),
        manager="poetry" if poetry and "uv" not in tool else "",
        name=str(project.get("name") or poetry.get("name", "")),
    )


def requirements(text: str) -> Manifest:
    return declaring(_requirements(text.split("\n")))


def pipfile(text: str) -> Manifest:
    data = toml(text)
    return declaring(
        (data.get("packages", {}) | data.get("dev-packages", {})).items(),
        versions([("python", data.get("requires", {}).get("python_version"))], "pin"),
    )


def setup(text: str) -> Manifest:
    """setup.py and setup.cfg, as far as they spell things out."""
    text = comments.removed("setup.py", text)
    lists = re.findall(r"_requires?\s*=\s*[\[{]((?:'[^'\n]*'|\"[^\"\n]*\"|[^'\"=()])*+)", text)
    indented = re.findall(r"^install_requires *=((?:.*\n[ \t])*.*)", text, re.M)
    quoted = re.findall(r"['\"]([^'\"\n]+)['\"](?=\s*[,\]])", " ".join(lists))
    return declaring(
        _requirements([*quoted, *"\n".join(indented).split("\n")]),
        matched("python", r"\bpython_requires *= *['\"]?([^'\"\n]+)", text, "minimum"),
        matched(OWN, r"^[ \t]*version *= *['\"]?([^'\"\n]+)", text),
        options=("extra *",) * ("extras_require" in text),
    )


def conda(text: str) -> Manifest:
    pairs = re.findall(r"^ *- +(?:[\w-]+::)?([\w.-]+) *([=>]\S*)?\s*$", text.partition("dependencies:")[2], re.M)
    pinned = versions((pair for pair in pairs if pair[0] == "python"), "pin")
    return declaring((pair for pair in pairs if pair[0] not in ("python", "pip")), pinned)


def _requirements(lines: Iterable[Any]) -> list[tuple[str, str | None]]:
    found = (_REQUIREMENT.match(line) for line in lines if isinstance(line, str))
    return [(each[1], each[2]) for each in found if each]
