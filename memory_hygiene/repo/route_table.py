"""Joins the routes of single files into whole paths, and finds those that a page's path can mean."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_hygiene.repo.declared import Declared, Files
from memory_hygiene.repo.route_readers import MOUNT

# How well a route fits a path. LIKELY: its prefix is not known, and its file is named like the missing part.
NEAR, LIKELY, SAME = 1, 2, 3
_BASE = re.compile(r"api|rest|v\d+(?:\.\d+)?")  # pages and prefixes that we cannot read often leave these out
_DEEPEST, _MOST_PREFIXES = 4, 12

Link = tuple[str, Declared]  # with its file


class Route(NamedTuple):
    method: str
    parts: tuple[str, ...]
    links: tuple[Link, ...]  # its declaration, then the mounts above it

    @property
    def file(self) -> str:
        return self.links[0][0]


def parts_of(path: str) -> tuple[str, ...]:
    """`*` stands for a parameter, and `**` for any rest."""
    return tuple(
        "**" if re.search(r"\.\.\.|\*|:path}|<path:", each) else "*" if re.search(r"[:{<\[$]", each) else each.lower()
        for each in path.replace("(", "").replace(")", "").split("/")
        if each
    )


def words_of(parts: tuple[str, ...]) -> list[str]:
    return [each for each in parts if each[0] != "*" and not _BASE.fullmatch(each)]


class RouteTable:
    def __init__(self, files: Files) -> None:
        self._mounts: dict[str, list[tuple[Link, str]]] = {}
        self._by_word: dict[str, list[Route]] = {}
        self._modules: dict[str, list[str]] = {}
        for path in files:
            self._modules.setdefault(_module(path).rpartition("/")[2], []).append(path)
        links = [(path, each) for path, own in files.items() for each in dict.fromkeys(own)]
        for path, each in links:
            module, _, name = each.to.rpartition(" ")
            for target in self._resolved(module, path) if each.kind == MOUNT else ():
                # In another file, the router may go by another name.
                is_named = target == path or any(other.owner == name for other in files[target])
                self._mounts.setdefault(target, []).append(((path, each), name if is_named else ""))
        for link in (link for link in links if link[1].kind != MOUNT):
            for chain in self._chains(link)[:_MOST_PREFIXES]:
                # A prefix that opens with a setting, as in f"{API}/users", is taken for a base.
                names = (re.sub(r"^/*\$?\{[\w.]*[A-Z.][\w.]*\}", "", each.name) for _, each in chain[:0:-1])
                route = Route(link[1].kind, parts_of("/".join([*names, link[1].name])), chain)
                for word in dict.fromkeys(words_of(route.parts) or [""]):
                    self._by_word.setdefault(word, []).append(route)

    def fitting(self, path: str) -> list[tuple[int, Route]]:
        parts = parts_of(path)
        return [(fit, route) for route in self._sharing(parts) if (fit := _fit(parts, route))]

    def is_stem(self, path: str) -> bool:
        """Whether longer routes begin so."""
        parts = parts_of(path)
        return any(f"/{'/'.join(parts)}/" in f"/{'/'.join(route.parts)}" for route in self._sharing(parts))

    def _sharing(self, parts: tuple[str, ...]) -> Iterator[Route]:
        return iter(dict.fromkeys(each for word in (*parts, "") for each in self._by_word.get(word, ())))

    def _chains(self, link: Link, depth: int = 0) -> list[tuple[Link, ...]]:
        path, own = link
        mounts = (each for each, name in self._mounts.get(path, ()) if name in ("", own.owner) and each != link)
        above = [chain for each in mounts if depth < _DEEPEST for chain in self._chains(each, depth + 1)]
        return [(link, *chain) for chain in above[:_MOST_PREFIXES]] or [(link,)]

    def _resolved(self, module: str, importer: str) -> list[str]:
        if not module:
            return [importer]
        if module.startswith("."):
            module = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
        tail = "/" + _module(re.sub(r"^[@~#]\w*/", "", module)).strip("/")
        named = self._modules.get(tail.rpartition("/")[2], ())
        found = {
            path: len(posixpath.commonpath([path, importer])) for path in named if f"/{_module(path)}".endswith(tail)
        }
        return [path for path in found if found[path] == max(found.values()) and path != importer]


def _module(path: str) -> str:
    return re.sub(r"(?:/index|/__init__)?(?:\.(?:[cm]?[jt]s|py))?$", "", path, count=1)


def _fit(wanted: tuple[str, ...], route: Route) -> int:
    own = route.parts
    if own[-1:] == ("**",):
        # A route that catches everything serves nothing in particular.
        stem = "/".join(words_of(own))
        is_below = stem and f"/{stem}/" in f"/{'/'.join(words_of(wanted))}/"
        return 0 if not is_below else SAME if wanted == own else NEAR
    size = min(len(own), len(wanted))
    pairs = [*zip(own[len(own) - size :], wanted[len(wanted) - size :], strict=True)]
    if any(one != other and "*" not in one + other for one, other in pairs):
        return 0
    is_alike, shared = all(one == other for one, other in pairs), words_of(tuple(a for a, b in pairs if a == b))
    missing, extra = wanted[: len(wanted) - size], own[: len(own) - size]
    if all(map(_BASE.fullmatch, (*missing, *extra))):
        return SAME if is_alike and shared else NEAR if shared or pairs else 0
    words = words_of(missing)
    file = re.sub(r"[-_]", "", route.file.lower())
    if words and re.sub(r"[-_]|(?:ie)?s$", "", words[-1]) in file and len(route.links) == 1:
        return LIKELY if is_alike else NEAR
    return NEAR if shared else 0
