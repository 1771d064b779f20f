"""The names in a revision's code. An index of words points to the few files that are worth parsing."""

from collections.abc import Iterator
from functools import cached_property

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import word_index
from memory_hygiene.repo.contents import Contents, File
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.repo.tree import Tree
from memory_hygiene.repo.word_index import WordIndex
from memory_hygiene.text import filenames

LARGEST_SETTINGS = 100_000  # bytes; a larger file that is not source holds data
_MOST_PARSED = 200  # files, for one name
_MOST_HOLDERS = 40  # a name in more files than these is anyone's
_STALE = 0.05  # of the files; up to here, those that the stored index lacks are simply read


class Code(Source):
    """`slot` is where its index is stored. Without one, it borrows the work tree's and stores nothing."""

    def __init__(self, tree: Tree, blobs: dict[str, str], cache: Cache, slot: str | None = None) -> None:
        self._tree, self._blobs, self._cache, self._slot = tree, blobs, cache, slot

    def has(self, name: str, folder: str = "") -> bool:
        """Whether a file below the folder has the name, outside its comments."""
        return any(path.startswith(folder) for path in self._holders(name))

    def in_comments(self, name: str) -> list[str]:
        return sorted(self._holders(name, True))

    def outside_tests(self, name: str) -> bool:
        return not all(map(filenames.is_test, self._holders(name)))

    def files_with(self, name: str, most: int = 0) -> list[str]:
        """None at all where there are over `most`."""
        found = sorted(self._holders(name))
        return [] if 0 < most < len(found) else found

    def own_files_with(self, name: str, folder: str) -> tuple[str, ...]:
        """Without tests and others' code, and below the folder if any is. Those that are named for it come first.

        Of a name that is everywhere, only those.
        """
        paths, stem = self.files_with(name), name.replace("_", "").lower()
        if len(paths) > _MOST_HOLDERS:
            paths = [path for path in paths if _letters(path.rpartition("/")[2].partition(".")[0]) == stem]
        own = [path for path in paths if not filenames.is_test(path) and not filenames.is_foreign(path)]
        own = [path for path in own if path.startswith(folder)] or own
        return tuple(sorted(own, key=lambda path: stem not in _letters(path)))

    def is_whole(self) -> bool:
        """False where this clone lacks a source file, which may hold any name."""
        lacking = self._paths.keys() - {key for index in self._indexes for key in index.keys}
        paths = (path for key in lacking for path in self._paths[key])
        return not any(filenames.is_source(path) and not filenames.is_foreign(path) for path in paths)

    def definitions(self, path: str) -> tuple[Definition, ...] | None:
        """None where that is unknown: there is no grammar for the file, or it cannot be read or parsed."""
        file = File(path, self._blobs.get(path, ""))
        return Contents.of(self._tree.clone, self._cache).definitions(file) if file.blob else None

    def defining(self, name: str) -> list[tuple[str, Definition]]:
        """Each definition of the name, with its file."""
        files = [path for path in self.files_with(name) if not filenames.is_foreign(path)][:_MOST_PARSED]
        return [(path, each) for path in files for each in self.definitions(path) or () if each.name == name]

    def _holders(self, name: str, in_comments: bool = False) -> Iterator[str]:
        keys = (key for index in self._indexes for key in index.holders(name, in_comments))
        return (path for key in keys for path in self._paths.get(key, ()))

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        """By their key in an index: the blob and the extension."""
        paths: dict[str, list[str]] = {}
        for path, blob in self._blobs.items():
            paths.setdefault(f"{blob}.{filenames.extension(path)}", []).append(path)
        return paths

    @cached_property
    def _indexes(self) -> list[WordIndex]:
        """A stored one, and one of the files that it lacks."""
        own, borrowed = (f"{self._tree.clone.top} {each}" for each in (self._slot or "", ""))
        stored: WordIndex | None = self._cache.get("words", own) or self._cache.get("words", borrowed)
        missing = [*self._paths.keys() - set(stored.keys if stored else ())]
        if self._slot is None or len(missing) <= _STALE * len(self._paths):
            return [*filter(None, [stored]), self._index(missing)]
        self._cache.put("words", own, "", whole := self._index([*self._paths]))
        return [whole]

    def _index(self, keys: list[str]) -> WordIndex:
        wanted = {self._paths[key][0]: key for key in keys}
        contents = self._tree.contents({path: self._blobs[path] for path in wanted})
        return word_index.build(
            (wanted[path], data if filenames.is_source(path) or len(data) <= LARGEST_SETTINGS else b"")
            for path, data in contents
        )


def _letters(path: str) -> str:
    return path.replace("_", "").replace("-", "").lower()
