"""What a reader makes of a build file. Only names and numbers are kept: the rest may be an address with a token."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

OWN = ""  # the name of the project's own version

# package: a dependency, or the project. minimum: the oldest toolchain that builds it. pin: the toolchain to install.
# image, action, ci: what a container or a workflow runs, which need not be what a developer does.
# mode: the dialect that a compiler is asked for, which may be older than the compiler.
Role = Literal["package", "minimum", "pin", "image", "action", "ci", "mode"]
Pairs = Iterable[tuple[str, Any]]

_SPECIFIER = re.compile(r"[\s^~=>v\[]*(\d{1,9}(?:\.\d{1,9}){0,2})")
_A_NAME = re.compile(r"[\w@][\w@./:+-]{0,120}")


class Version(NamedTuple):
    name: str
    number: str
    fixed: str  # as much of it as no install can change: "18" for `^18.2.0`
    role: Role = "package"

    def agrees(self, stated: str) -> bool:
        return all(one == other for one, other in zip(digits(stated), digits(self.number), strict=False))

    def exceeds(self, stated: str) -> bool:
        return not self.agrees(stated) and digits(self.number) > digits(stated)

    def admits(self, stated: str) -> bool:
        """Whether an install could give that version."""
        return not self.exceeds(stated) and (not self.fixed or self._replace(number=self.fixed).agrees(stated))


class Manifest(NamedTuple):
    scripts: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()
    dynamic: bool = False  # it can have targets that it does not spell out
    dependencies: tuple[str, ...] = ()
    options: tuple[str, ...] = ()  # such as "extra dev", "group lint" and "feature tls"
    manager: str = ""  # the package manager that it asks for
    name: str = ""


def digits(number: str) -> list[int]:
    return [int(each) for each in number.split(".")]


def versions(pairs: Pairs, role: Role = "package") -> tuple[Version, ...]:
    found = []
    for name, spec in pairs:
        text = spec.get("version") if isinstance(spec, dict) else spec
        if isinstance(text, str) and (name == OWN or _A_NAME.fullmatch(name)):
            # Of `^18 || ^20`, each counts as a version; as a minimum, only the first.
            for choice in text.split("|")[: 1 if role == "minimum" else None]:
                if number := _SPECIFIER.match(choice):
                    fixed = "" if role == "minimum" else _fixed(text, number[1])
                    found.append(Version(name.lower(), number[1], fixed, role))
    return tuple(dict.fromkeys(found))


def declaring(dependencies: Pairs, *others: tuple[Version, ...], **fields: Any) -> Manifest:
    pairs = [*dependencies]
    names = tuple(dict.fromkeys(name.lower() for name, _ in pairs if _A_NAME.fullmatch(name)))
    return Manifest(versions=sum(others, versions(pairs)), dependencies=names, **fields)


def own(table: dict[str, Any]) -> tuple[Version, ...]:
    return versions([(OWN, table.get("version")), (str(table.get("name", OWN)), table.get("version"))])


def matched(name: str, pattern: str, text: str, role: Role = "package") -> tuple[Version, ...]:
    """The pattern's one group is the specifier."""
    return versions(((name, each) for each in re.findall(pattern, text, re.M)), role)


def toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def _fixed(specifier: str, number: str) -> str:
    sign, parts = specifier.strip()[:1], number.split(".")
    if sign in ">[" or "|" in specifier or " - " in specifier:
        return ""
    if sign == "^":
        return ".".join(parts[: 2 if parts[0] == "0" else 1])
    return ".".join(parts[:-1] or parts) if sign == "~" else number
