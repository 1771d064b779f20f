"""What a revision offers to the outside, and what it once did: routes, commands, targets and tables."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import definitions, schema
from memory_hygiene.repo.code import Code
from memory_hygiene.repo.command_readers import COMMANDS
from memory_hygiene.repo.declared import Declared, Family, Files, is_own
from memory_hygiene.repo.history import History
from memory_hygiene.repo.log import SUBMODULE
from memory_hygiene.repo.objects import read_all
from memory_hygiene.repo.paths import Paths
from memory_hygiene.repo.route_readers import ROUTES
from memory_hygiene.repo.route_table import Route, RouteTable
from memory_hygiene.repo.target_readers import TARGETS
from memory_hygiene.repo.tree import Tree

_FAMILIES = {each.name: each for each in (ROUTES, COMMANDS, TARGETS, schema.MIGRATIONS)}
_MOST_VERSIONS = 40  # of one file; more are sampled
_ALL_VERSIONS = 3000  # of a family; with many files, each gets fewer

Version = tuple[str, str]  # a path and a blob


class Offers(Source):
    """A family is asked for by its name."""

    def __init__(
        self, tree: Tree, paths: Paths, code: Callable[[], Code], history: Callable[[], History], cache: Cache
    ) -> None:
        self._tree, self._paths, self._code, self._history, self._cache = tree, paths, code, history, cache
        self._files: dict[tuple[str, bool], Files] = {}
        self._names: dict[tuple[str, bool], dict[tuple[str, str], list[str]]] = {}

    def declaring(self, family: str, kind: str, name: str, ever: bool = False) -> list[str]:
        """The files that declare it now, or that did so in some version."""
        if (family, ever) not in self._names:
            names = self._names[family, ever] = {}
            for path, own in self._declared(family, ever).items():
                for key in {each[:2] for each in own}:
                    names.setdefault(key, []).append(path)
        return self._names[family, ever].get((kind, name), [])

    def names(self, family: str, kind: str, folder: str = "", ever: bool = False) -> list[str]:
        """All of a kind, in the files whose paths begin with `folder`."""
        files = self._declared(family, ever).items()
        return sorted(
            {each.name for path, own in files if path.startswith(folder) for each in own if each.kind == kind}
        )

    def routes(self, path: str, ever: bool = False) -> list[tuple[int, Route]]:
        """Those that the path can mean, each with how well it fits."""
        return (self._routes_ever if ever else self._routes).fitting(path)

    def has_routes_below(self, path: str) -> bool:
        return self._routes.is_stem(path)

    def mounting(self, path: str) -> list[str]:
        """The files that ever mounted a router there."""
        files = self._declared(ROUTES.name, True).items()
        return [file for file, own in files if any(each.to and each.name.rstrip("/") == path for each in own)]

    def dropped(self) -> dict[str, schema.Dropped]:
        """The tables and columns that the migrations took away."""
        return schema.dropped(self._declared(schema.MIGRATIONS.name))

    @cached_property
    def _routes(self) -> RouteTable:
        return RouteTable(self._declared(ROUTES.name))

    @cached_property
    def _routes_ever(self) -> RouteTable:
        return RouteTable(self._declared(ROUTES.name, True))

    def _declared(self, name: str, ever: bool = False) -> Files:
        if (name, ever) not in self._files:
            self._files[name, ever] = (self._ever if ever else self._now)(_FAMILIES[name])
        return self._files[name, ever]

    def _now(self, family: Family) -> Files:
        cued = (path for cue in family.cues for path in self._code().files_with(cue) if path.endswith(family.endings))
        paths = sorted(filter(is_own, {*self._named(family, self._paths), *cued}))
        return self._read(family, [*self._tree.blobs(paths).items()])

    def _ever(self, family: Family) -> Files:
        history, now = self._history(), self._declared(family.name)
        paths = sorted({*now, *filter(is_own, self._named(family, history.paths))})
        blobs = {path: [each.blob for each in history.versions(path) if each.blob] for path in paths}
        # Most files with a likely name never declared anything. Three versions of each show which did.
        tried = self._read(
            family, [(path, blob) for path in paths if path not in now for blob in _some(blobs[path], 3)]
        )
        paths = sorted({*now, *tried})
        most = max(4, min(_MOST_VERSIONS, _ALL_VERSIONS // (len(paths) + 1)))
        old = self._read(family, [(path, blob) for path in paths for blob in _some(blobs[path], most)])
        return {
            path: tuple(dict.fromkeys(now.get(path, ()) + old.get(path, ()) + tried.get(path, ()))) for path in paths
        }

    def _named(self, family: Family, paths: Paths) -> list[str]:
        """Matching every path again after each commit would cost more than all the rest."""
        pattern, every = re.compile(family.named), paths.all()

        def matched(wanted: list[str]) -> Iterator[tuple[str, bool]]:
            return ((path, bool(pattern.search(path))) for path in wanted)

        known = self._cache.each(f"{family.name} files", str(self._tree.clone.top), every, matched, keep=10**6)
        return [*filter(known.get, every)]

    def _read(self, family: Family, versions: list[Version]) -> Files:
        def read(wanted: list[Version]) -> Iterator[tuple[Version, tuple[Declared, ...]]]:
            for (path, blob), data in self._contents(wanted):
                text = data.decode(errors="replace").replace("\r\n", "\n")
                yield (path, blob), family.read(path, text) if definitions.is_written_by_hand(path, text) else ()

        top, files = str(self._tree.clone.top), Files()
        known = self._cache.each(family.name, top, versions, read, keep=self._tree.room + 4 * _ALL_VERSIONS)
        for version in versions:
            if own := known.get(version):
                files[version[0]] = files.get(version[0], ()) + own
        return files

    def _contents(self, versions: list[Version]) -> Iterator[tuple[Version, bytes]]:
        now = self._tree.blobs({path for path, _ in versions if self._paths.is_file(path)})
        present = {path: blob for path, blob in versions if now.get(path) == blob}
        yield from (((path, present[path]), data) for path, data in self._tree.contents(present))
        stored = [each for each in versions if present.get(each[0]) != each[1] and each[1] != SUBMODULE]
        read = zip(stored, read_all(self._tree.clone.top, [blob for _, blob in stored]), strict=True)
        yield from ((version, data) for version, data in read if data is not None)


def _some(blobs: list[str], most: int) -> list[str]:
    """Evenly spread, with the first and the last."""
    return blobs if len(blobs) <= most else [blobs[at * (len(blobs) - 1) // (most - 1)] for at in range(most)]
