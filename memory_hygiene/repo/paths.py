"""Files and their folders, found by the end of their path."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from memory_hygiene.core.memo import Source
from memory_hygiene.repo import routes


class Paths(Source):
    def __init__(self, files: Iterable[str]) -> None:
        self._sorted = sorted(files)
        self._files, self._folders = set(self._sorted), set[str]()
        for folder in {path.rpartition("/")[0] for path in self._sorted}:
            while folder and folder not in self._folders:
                self._folders.add(folder)
                folder = folder.rpartition("/")[0]
        self._by_name: dict[str, list[str]] = {}
        for path in (*self._sorted, *sorted(self._folders - self._files)):
            self._by_name.setdefault(_composed(path.rpartition("/")[2]), []).append(path)

    def all(self) -> list[str]:
        return self._sorted

    def has(self, path: str) -> bool:
        return path in self._files or path in self._folders

    def is_file(self, path: str) -> bool:
        return path in self._files

    def is_folder(self, path: str) -> bool:
        return path in self._folders

    def has_stem(self, name: str) -> bool:
        """A component or module is often known by its file's name, without the extension."""
        return name in self._stems

    def below(self, folder: str) -> list[str]:
        # "0" is the character after "/".
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def ending(self, tail: str) -> list[str]:
        tail = _composed(f"/{tail}")
        named = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in named if _composed(f"/{path}").endswith(tail)]

    def with_stem(self, tail: str) -> list[str]:
        """The files and folders that end so, with or without an extension."""
        names = self._stems.get(tail.rpartition("/")[2].partition(".")[0], ())
        own = (name for name in names if tail.rpartition("/")[2] in (name, name.rpartition(".")[0]))
        return [path for name in own for path in self.ending(tail[: tail.rfind("/") + 1] + name)]

    def matching(self, glob: str, most: int) -> list[str]:
        """Files that a glob matches, or that lie in a folder that it matches, from any folder."""
        parts = re.split(r"(\*\*/?|\*)", glob.strip("/"))
        wild = {"*": "[^/]*", "**": ".*", "**/": "(?:.*/)?"}
        pattern = re.compile("(?:^|/)" + "".join(wild.get(part) or re.escape(part) for part in parts) + "(?:/|$)")
        longest = max(parts[::2], key=len)
        return [*islice((path for path in self._sorted if longest in path and pattern.search(path)), most)]

    def fitting(self, pattern: str, most: int) -> list[str]:
        """Files that a regular expression matches from their start."""
        return [*islice(filter(re.compile(pattern).match, self._sorted), most)]

    def locate(self, target: str, spellings: tuple[str, ...]) -> list[str]:
        """The files or folders that the target can mean: the first that it spells out, else all that end with it."""
        for path in spellings:
            if exact := [each for each in self.ending(path) if each.count("/") == path.count("/")]:
                return exact
        return [] if target.startswith(("/", "~", "../")) else self.ending(target.rstrip("/"))

    def serving(self, route: str) -> list[str]:
        """The files that are this web route."""
        return self._routes.get(route, [])

    def may_serve(self, route: str) -> bool:
        return routes.is_served(route, self._routes)

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        stems: dict[str, list[str]] = {}
        for name in self._by_name:
            stems.setdefault(name.partition(".")[0], []).append(name)
        return stems

    @cached_property
    def _routes(self) -> dict[str, list[str]]:
        return routes.of_files(self._sorted)


def _composed(path: str) -> str:
    return path if path.isascii() else unicodedata.normalize("NFC", path)
