"""A revision's build files: what they say, and the commit at which they stopped saying something."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo.history import History
from memory_hygiene.repo.log import Commit
from memory_hygiene.repo.manifest_formats import FORMATS, Format, Manifest, Version, parse
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text import filenames

_MOST_VERSIONS = 1000  # of one file
_ANY = re.compile("|".join(f"({form.names})" for form in FORMATS))


class Manifests(Source):
    def __init__(self, tree: Tree, files: Iterable[str], history: History, cache: Cache) -> None:
        self._tree, self._history, self._cache = tree, history, cache
        self.paths = [*_among(files)]

    def packages(self) -> list[str]:
        """The folders below the top that have a build file."""
        return sorted({path.rpartition("/")[0] for path in self.paths} - {""})

    def of_runner(self, runner: str) -> list[str]:
        """The files that hold, or once held, the targets of `npm run` or `make`."""
        return [path for path, form in self._ever.items() if form.runner == runner]

    def has_script(self, path: str, name: str, committed: bool = False) -> bool | None:
        """None where the file cannot be read, or can have targets that it does not spell out."""
        manifest = (self._committed if committed else self._now).get(path, Manifest())
        if manifest and name in manifest.scripts:
            return True
        return None if manifest is None or manifest.dynamic else False

    def dependency(self, key: str) -> str | None:
        """The name that has a version in some file, given as `key_of` spells it. "nextjs" finds `next`."""
        return self._names.get(key) or self._names.get(key.removesuffix("js")) or self._names.get(f"{key}css")

    def versions(self, name: str, committed: bool = False) -> list[tuple[str, Version]]:
        files = (self._committed if committed else self._now).items()
        return [(path, each) for path, own in files if own for each in own.versions if each.name == name]

    def script_removal(self, path: str, name: str) -> Commit | None:
        return self._ended(path, f"script {name}", re.escape(name), lambda manifest: name in manifest.scripts)

    def version_change(self, path: str, name: str, stated: str) -> Commit | None:
        hint = re.escape(stated.removesuffix(".0"))
        if name and "." not in stated:
            hint = rf"{re.escape(name)}[^\n]{{0,80}}(?<![\d.]){hint}"

        def has_it(manifest: Manifest) -> bool:
            return any(each.name == name and each.agrees(stated) for each in manifest.versions)

        return self._ended(path, f"{name} {stated}", hint, has_it)

    def _ended(self, path: str, question: str, hint: str, holds: Callable[[Manifest], bool]) -> Commit | None:
        """The last commit after which `holds` was no longer so. Only versions in which `hint` is found are parsed."""
        versions, pattern = self._history.versions(path)[-_MOST_VERSIONS:], re.compile(hint.encode(), re.I)

        def true_of(name: str) -> bool:
            data = self._tree.objects.read(name) or b""
            manifest = parse(self._ever[path], data) if pattern.search(data.replace(b"\0", b"")) else None
            return manifest is not None and holds(manifest)

        def search() -> list[Commit]:
            for at in reversed(range(len(versions))):
                if versions[at].blob and true_of(versions[at].blob):
                    # On another line of history, the next change may never have had it.
                    later = (each.commit for each in versions[at + 1 :] if "\n" not in path)
                    return [*islice((each for each in later if true_of(f"{each.sha}^:{path}")), 1)]
            return []

        slot, newest = f"{self._tree.clone.top} {path} {question}", f"{versions[-1:]} {len(versions)}"
        return next(iter(self._cache.memo("manifest-change", slot, newest, search)), None)

    @cached_property
    def _ever(self) -> dict[str, Format]:
        return _among([*self._history.paths.all(), *self.paths])

    @cached_property
    def _now(self) -> dict[str, Manifest | None]:
        return self._parsed(self._tree.blobs(self.paths))

    @cached_property
    def _committed(self) -> dict[str, Manifest | None]:
        return self._parsed({path: blob for path in self._ever if (blob := self._tree.committed.get(path))})

    @cached_property
    def _names(self) -> dict[str, str]:
        names = sorted({each.name for own in self._now.values() if own for each in own.versions})
        makers = {key_of(name.partition("/")[0]): name for name in names if name.endswith(("/core", "/framework"))}
        return makers | {key_of(name): name for name in names}

    def _parsed(self, blobs: dict[str, str]) -> dict[str, Manifest | None]:
        """None for a file that cannot be read or parsed."""
        top, forms = str(self._tree.clone.top), _among(blobs)

        def read(wanted: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], Manifest | None]]:
            return (((path, blobs[path]), parse(forms[path], data)) for path, data in self._tree.contents(dict(wanted)))

        known = self._cache.each("manifests", top, blobs.items(), read, keep=100 + 2 * len(blobs))
        return {path: known.get((path, blob)) for path, blob in blobs.items()}


def key_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _among(paths: Iterable[str]) -> dict[str, Format]:
    found = ((path, _ANY.fullmatch(path, path.rfind("/") + 1)) for path in paths)
    ours = ((path, match.lastindex) for path, match in found if match and not filenames.is_foreign(path))
    return {path: FORMATS[number - 1] for path, number in sorted(ours) if number}
