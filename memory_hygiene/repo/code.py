"""The names in a revision's code. An index of words points to the few files that are worth parsing."""

from functools import cached_property, lru_cache
from itertools import chain

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import word_index
from memory_hygiene.repo.contents import Contents, File
from memory_hygiene.repo.definitions import Definition
from memory_hygiene.repo.tree import Tree
from memory_hygiene.repo.word_index import Lookup, WordIndex
from memory_hygiene.text import filenames

LARGEST_SETTINGS = 100_000  # bytes; a larger file that is not source holds data
_MOST_PARSED = 200  # files, for one name
MOST_HOLDERS = 40  # a name in more files than these is anyone's
_STALE = 0.05  # of the files; up to here, those that the stored index lacks are simply read


class Code(Source):
    """`slot` is where its index is stored. Without one, it borrows the work tree's and stores nothing."""

    def __init__(self, tree: Tree, blobs: dict[str, str], cache: Cache, slot: str | None = None) -> None:
        self._tree, self._blobs, self._cache, self._slot = tree, blobs, cache, slot
        self._found: dict[tuple[str, bool], frozenset[str]] = {}

    def has(self, name: str, folder: str = "") -> bool:
        """Whether the file, or one below the folder, has the name outside its comments."""
        holders = self._holders(name)
        return folder in holders if folder in self._blobs else any(path.startswith(folder) for path in holders)

    def in_comments(self, name: str) -> list[str]:
        return sorted(self._holders(name, True))

    def outside_tests(self, name: str) -> bool:
        return not all(map(filenames.is_test, self._holders(name)))

    def files_with(self, name: str, most: int = 0) -> list[str]:
        """None at all where there are over `most`."""
        return self.with_all((name,), most)

    def with_all(self, words: tuple[str, ...], most: int = 0) -> list[str]:
        """The files that have every word; none at all where there are over `most`."""
        found = frozenset.intersection(*map(self._holders, words)) if words else frozenset()
        return [] if 0 < most < len(found) else sorted(found)

    def own_files_with(self, name: str, folder: str) -> tuple[str, ...]:
        """Without tests and others' code, and below the folder if any is. Those that are named for it come first.

        Of a name that is everywhere, only those.
        """
        holders, stem = self._holders(name), _letters(name)
        paths = holders.intersection(self._named.get(stem, ())) if len(holders) > MOST_HOLDERS else holders
        own = [path for path in paths if not filenames.is_test(path) and not filenames.is_foreign(path)]
        own = [path for path in own if path.startswith(folder)] or own
        return tuple(sorted(own, key=lambda path: (stem not in _letters(path), path)))

    def with_most(self, name: str, words: tuple[str, ...]) -> tuple[str, ...]:
        """The project's own files that have the name, and half of the words, as they are or in capitals or small."""
        own = self.own_files_with(name, "")
        sets = [[*map(self._holders, {word, word.lower(), word.upper()})] for word in words] if own else []
        return tuple(path for path in own if 2 * sum(any(path in one for one in each) for each in sets) >= len(words))

    def lacked_by(self, path: str, words: tuple[str, ...]) -> bool:
        """Whether the file lacks any of the words, outside its comments."""
        return not all(path in self._holders(word) for word in words)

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

    def _holders(self, name: str, in_comments: bool = False) -> frozenset[str]:
        if (found := self._found.get((name, in_comments))) is None:
            lists = (map(paths.__getitem__, each.numbers(name, in_comments)) for each, paths in self._opened)
            found = self._found[name, in_comments] = frozenset(chain.from_iterable(chain(*lists)))
        return found

    @cached_property
    def _opened(self) -> list[tuple[Lookup, list[list[str]]]]:
        """Each index, with the paths of each of its files."""
        return [(Lookup(index), [self._paths.get(key, []) for key in index.keys]) for index in self._indexes]

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        """By the letters of their stem."""
        named: dict[str, list[str]] = {}
        for path in self._blobs:
            named.setdefault(_letters(path.rpartition("/")[2].partition(".")[0]), []).append(path)
        return named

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


@lru_cache(maxsize=20_000)
def _letters(path: str) -> str:
    return path.replace("_", "").replace("-", "").lower()
