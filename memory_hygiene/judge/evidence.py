"""Evidence against one revision: binds a quotation to the code around it, and tells whether that still stands."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from memory_hygiene.core.cache import Cache
from memory_hygiene.judge import sendable
from memory_hygiene.repo import enclosing
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.definitions import CALLABLES, Definition
from memory_hygiene.repo.enclosing import Enclosure
from memory_hygiene.repo.revision import Revision
from memory_hygiene.state.answers import Answer, Around, Quote, Search
from memory_hygiene.text import comments, filenames, secrets

MOST_PLACES = 8  # where one quotation may stand in its file
_CALLED = {*CALLABLES, "constant"}
_RARE = 12  # files; a name in more than these may well be another thing's too
_MOST_MATCHES = 10_000
_IMPORT = re.compile(r"\s*(?:import|from|use|using|export\s*[{*]|#include)\b|\s*[\w ]+,?\s*$")
_TOP = "(top level)"


class Evidence:
    def __init__(self, revision: Revision, cache: Cache) -> None:
        self.revision, self._cache = revision, cache
        self._source, self.callers = lru_cache(200)(self._masked), lru_cache(None)(self._callers)

    def file(self, path: str) -> File:
        return File(path, self.revision.blob(path) if self.revision.paths.is_file(path) else "")

    def text(self, path: str) -> str:
        """Masked."""
        return self._source(path).text

    def places(self, path: str, quote: str) -> list[tuple[int, list[Enclosure]]]:
        return self._source(path).places(quote)

    def around(self, path: str, enclosure: Enclosure) -> Around:
        own = enclosure.definition
        name = own.qualified if own else ""
        return Around(name, enclosure.digest, self.callers(path, name) if own and own.kind in _CALLED else None)

    def lapse(self, answer: Answer) -> str:
        """What has changed under the answer; empty while it stands."""
        changes = (*map(self._quote_lapse, answer.quotes), *map(self._search_lapse, answer.searches))
        return next(filter(None, changes), "")

    def home(self, quote: Quote) -> str:
        """Where its file is now. A twin of a file that merely changed is not that file."""
        revision = self.revision
        if revision.paths.is_file(quote.path):
            return quote.path
        return revision.moved_to(quote.path) or (quote.blob and self._uncommitted.get(quote.blob, ""))

    def matches(self, search: Search) -> list[str]:
        """The files that have the text outside their comments, or that the path names."""
        paths, path = self.revision.paths if search.text else self.revision.paths_with_memory, search.path
        named = paths.matching(path, _MOST_MATCHES) if "*" in path else [path] * paths.has(path)
        if not search.text:
            return named
        if not paths.is_file(path):
            holders = self.revision.code.with_all(tuple(re.findall(r"(?a)\w+", search.text)))
            named = sorted({*holders} & {*named}) if "*" in path else [each for each in holders if _below(each, path)]
        return [each for each in named if not sendable.is_notes(each) and self._has(each, search.text)]

    def _has(self, path: str, text: str) -> bool:
        return next(enclosing.find(comments.blanked(path, self._read(path)), text), None) is not None

    def _read(self, path: str) -> str:
        """Unlike `Contents.text`, also a generated file, which a page may well be about."""
        return (self.revision.read(path) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def _masked(self, path: str) -> enclosing.Source:
        return enclosing.Source(path, secrets.mask(self._read(path)), self._definitions(self.file(path)))

    def _quote_lapse(self, quote: Quote) -> str:
        if not (path := self.home(quote)):
            return f"{quote.path} is gone"
        file = self.file(path)
        if file.blob != quote.blob:
            slot = f"{file} {quote.text}"
            found = self._cache.memo("quoted", slot, "", lambda: [*self._digests(path, quote.text)])
            if changed := [each for each in quote.around if each.digest not in found]:
                return f"{f'`{changed[0].name}`' if changed[0].name else 'the quoted code'} in {path} has changed"
        for each in quote.around:
            if each.callers is not None and (now := self.callers(path, each.name)) != each.callers:
                gained = [name for name in now if now.count(name) > each.callers.count(name)]
                lost = [name for name in each.callers if each.callers.count(name) > now.count(name)]
                return f"`{each.name}` has {'gained' if gained else 'lost'} a caller, {(gained or lost or ['?'])[0]}"
        return ""

    def _digests(self, path: str, quote: str) -> Iterator[str]:
        return (each.digest for _, enclosures in self.places(path, quote) for each in enclosures)

    def _search_lapse(self, search: Search) -> str:
        found = self.matches(search)
        if len(found) == search.found:
            return ""
        if search.text:
            return f"`{search.text}` is now in {found[0] if found else 'no file'}"
        return f"{search.path} now matches {len(found)} files" if "*" in search.path else f"{search.path} came or went"

    def _definitions(self, file: File) -> tuple[Definition, ...]:
        return self.revision.contents.definitions(file) or ()

    def _callers(self, path: str, qualified: str) -> tuple[str, ...]:
        """The definitions, outside tests, that name it. For a common name, only where its owner is named too."""
        code, (*owners, name) = self.revision.code, qualified.split(".")
        files = [each for each in code.files_with(name) if not filenames.is_test(each) and filenames.is_source(each)]
        if len(files) > _RARE:
            owner = owners[-1] if owners else path.rpartition("/")[2].partition(".")[0]
            files = [each for each in files if each == path or code.has(owner, each)]
            files = files if len(files) <= _RARE else [path]
        keys = [(self.file(each), name) for each in files]
        known = self._cache.each("callers", "", keys, self._users, keep=50_000)
        return tuple(sorted(each for key in keys for each in known[key] if each != qualified))

    def _users(self, keys: list[tuple[File, str]]) -> Iterator[tuple[tuple[File, str], tuple[str, ...]]]:
        for file, name in keys:
            text, definitions = self.revision.contents.text(file) or "", self._definitions(file)
            users = set()
            for found in re.finditer(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)", text):
                at = found.start()
                own = enclosing.innermost(definitions, text.count("\n", 0, at) + 1)
                is_import = not own and _IMPORT.match(text[text.rfind("\n", 0, at) + 1 : at + 200].partition("\n")[0])
                if not is_import and not comments.hides(file.path, text, at):
                    users.add(own.qualified if own else _TOP)
            yield (file, name), tuple(users)

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        """Blob -> path, for a move that git has not been told of."""
        revision = self.revision
        return {revision.blob(path): path for path in revision.paths.all() if not revision.is_committed(path)}


def _below(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
