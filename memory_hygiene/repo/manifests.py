"""A revision's build files: what they say, and the commit at which they stopped saying something."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from zlib import crc32

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import dropped
from memory_hygiene.repo.dropped import Dropped
from memory_hygiene.repo.formats.manifest import OWN, Manifest, Version
from memory_hygiene.repo.formats.names import canonical, short_names
from memory_hygiene.repo.formats.table import PACKAGES, SETTINGS, Format, among, parse
from memory_hygiene.repo.history import History
from memory_hygiene.repo.log import Commit
from memory_hygiene.repo.objects import read_all
from memory_hygiene.repo.tree import Tree

_MOST_VERSIONS = 1000  # of one file
_SAMPLED = 300  # old versions, of all files together, in which dropped dependencies are looked for
_ASIDE = re.compile(r"(?i)(?:^|/)_*(?:examples?|samples?|demos?|fixtures?|test-?data|templates?)_*/")

Listed = list[tuple[str, Version]]


class Manifests(Source):
    def __init__(self, tree: Tree, files: Iterable[str], history: History, cache: Cache) -> None:
        self._tree, self._history, self._cache = tree, history, cache
        self._forms = among(files)
        self.paths = [path for path, form in self._forms.items() if form in PACKAGES]

    def packages(self) -> list[str]:
        """The folders below the top that have a build file."""
        return sorted({path.rpartition("/")[0] for path in self.paths} - {""})

    def of_runner(self, runner: str) -> list[str]:
        """The files that hold, or once held, the targets of `npm run` or `make`."""
        return [path for path, form in self._ever.items() if form.runner == runner]

    def has_script(self, path: str, name: str, committed: bool = False) -> bool | None:
        """None where the file cannot be read, or can have targets that it does not spell out."""
        manifest = self._files(committed).get(path, Manifest())
        if manifest and name in manifest.scripts:
            return True
        return None if manifest is None or manifest.dynamic else False

    def first_known(self, keys: tuple[str, ...]) -> str | None:
        """The first that has a version in some file. They are spelled as `canonical` does."""
        return next((key for key in keys if key in self._versions), None)

    def versions(self, name: str, committed: bool = False) -> Listed:
        return (self._committed_versions if committed else self._versions).get(canonical(name), [])

    def declaring(self, name: str, committed: bool = False) -> list[str]:
        return [path for path, own in self._files(committed).items() if own and name in own.dependencies]

    def offering(self, option: str, committed: bool = False) -> list[str]:
        """The files that have an option such as "extra dev"."""
        return [path for path, own in self._files(committed).items() if own and option in own.options]

    def managers(self, committed: bool = False) -> dict[str, str]:
        """Each file that asks for a package manager, with that."""
        return {path: own.manager for path, own in self._files(committed).items() if own and own.manager}

    def is_own(self, name: str) -> bool:
        """Whether one of the project's packages is called so."""
        return any(own and own.name and canonical(own.name) == canonical(name) for own in self._now.values())

    def unreadable(self) -> list[str]:
        """Those that may declare anything."""
        return [path for path, own in self._now.items() if own is None and not is_aside(path)]

    def dropped(self) -> dict[str, tuple[Dropped, ...]]:
        """The dependencies that some file once had and none has now, by the words that a page would have for them."""
        return self._dropped

    def script_removal(self, path: str, name: str) -> Commit | None:
        return self._ended(path, f"script {name}", re.escape(name), lambda manifest: name in manifest.scripts)

    def dependency_removal(self, path: str, name: str) -> Commit | None:
        hint = re.escape(name.rpartition(":")[2])
        return self._ended(path, f"dependency {name}", hint, lambda manifest: name in manifest.dependencies)

    def option_removal(self, path: str, option: str) -> Commit | None:
        hint = re.escape(option.partition(" ")[2]).replace(r"\-", "[-_]")
        return self._ended(path, option, hint, lambda manifest: option in manifest.options)

    def manager_change(self, path: str, name: str) -> Commit | None:
        return self._ended(path, f"manager {name}", name, lambda manifest: name == manifest.manager)

    def version_change(self, path: str, now: Version, stated: str) -> Commit | None:
        """The commit after which the file no longer gave that version to what `now` is the version of."""
        hint = re.escape(stated.removesuffix(".0")).replace(r"\.", "[._]")
        hint += r"(?!\d)" * ("." not in stated)
        if path.endswith("package.json") and now.role == "package":
            hint = rf"{re.escape(now.name or 'version')}\"[^\n]{{0,80}}(?<!\d)(?<!\d\.){hint}"

        def has_it(manifest: Manifest) -> bool:
            same = (each for each in manifest.versions if (each.name, each.role) == (now.name, now.role))
            return any(each.agrees(stated) for each in same)

        return self._ended(path, f"{now.role} {now.name} {stated}", hint, has_it)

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

    def _files(self, committed: bool) -> dict[str, Manifest | None]:
        return self._committed if committed else self._now

    @cached_property
    def _ever(self) -> dict[str, Format]:
        gone = among(path for path in self._history.paths.all() if path not in self._forms)
        return dict(sorted((gone | self._forms).items()))

    @cached_property
    def _now(self) -> dict[str, Manifest | None]:
        return self._parsed(self._tree.blobs(self._forms))

    @cached_property
    def _committed(self) -> dict[str, Manifest | None]:
        return self._parsed({path: blob for path in self._ever if (blob := self._tree.committed.get(path))})

    @cached_property
    def _versions(self) -> dict[str, Listed]:
        return _by_key(self._now)

    @cached_property
    def _committed_versions(self) -> dict[str, Listed]:
        return self._versions if self._committed == self._now else _by_key(self._committed)

    @cached_property
    def _dropped(self) -> dict[str, tuple[Dropped, ...]]:
        paths = [path for path, form in self._ever.items() if form not in SETTINGS and not is_aside(path)]
        blobs = {path: [each.blob for each in self._history.versions(path) if each.blob] for path in paths}
        sample, top = dropped.sample(blobs, _SAMPLED), self._tree.clone.top

        def read(wanted: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], tuple[str, ...]]]:
            for key, data in zip(wanted, read_all(top, [blob for _, blob in wanted]), strict=True):
                if data is not None:
                    yield key, (parse(self._ever[key[0]], data) or Manifest()).dependencies

        then = self._cache.each("old dependencies", str(top), sample, read, keep=4 * len(sample))
        had = sorted({(name, key[0]) for key in sample for name in then.get(key, ())})
        files = [own for own in self._now.values() if own]
        present = {name for own in files for name in (own.name, *own.dependencies)}
        # A library that left may live on as a tool or a service.
        present |= {each.name for own in files for each in own.versions if each.role != "package"}
        mark = str(crc32(ascii((had, sorted(present))).encode()))
        slot = f"{top} {bool(self._tree.commit)}"
        return self._cache.memo("dropped", slot, mark, lambda: dropped.by_word(had, present))

    def _parsed(self, blobs: dict[str, str]) -> dict[str, Manifest | None]:
        """None for a file that cannot be read or parsed."""
        top, forms = str(self._tree.clone.top), among(blobs)

        def read(wanted: list[tuple[str, str]]) -> Iterator[tuple[tuple[str, str], Manifest | None]]:
            return (((path, blobs[path]), parse(forms[path], data)) for path, data in self._tree.contents(dict(wanted)))

        known = self._cache.each("manifests", top, blobs.items(), read, keep=100 + 2 * len(blobs))
        return {path: known.get((path, blob)) for path, blob in blobs.items()}


def is_aside(path: str) -> bool:
    """Whether a build file is that of an example or a fixture, and so says little of the project."""
    return bool(_ASIDE.search(path))


def _by_key(files: dict[str, Manifest | None]) -> dict[str, Listed]:
    """A package's own name goes before another's short one."""
    by_name: dict[str, Listed] = {}
    for path, own in files.items():
        for each in own.versions if own else ():
            by_name.setdefault(each.name, []).append((path, each))
    whole, short = dict[str, Listed](), dict[str, Listed]()
    for name, rows in by_name.items():
        if (key := canonical(name)) or name == OWN:
            whole.setdefault(key, []).extend(rows)
        for key in {*map(canonical, short_names(name))} - {OWN}:
            short.setdefault(key, []).extend(rows)
    return short | whole
