"""The edit engine. Approved proposals and direct orders both edit copies here, which the writer then commits."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import TypeVar

from memory_hygiene.changes import edits, swap
from memory_hygiene.changes.writer import Write, WriteConflict
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Splice
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.text import secrets
from memory_hygiene.text.encoding import decode

T = TypeVar("T")
_ATTEMPTS = 5


class Draft:
    """Offsets are into `page(path).text`, which is masked; the bytes beneath keep their secrets and their form."""

    def __init__(self, read: Iterable[Page] = ()) -> None:
        """Edits start from the bytes of the pages already `read`. Other files are read when first needed."""
        self._pages = {page.path: page for page in read}
        self.files: dict[Path, Write] = {}
        for path, page in self._pages.items():
            data = page.data if page.digest else None
            self.files[path] = Write(path, data, data)

    def writes(self) -> list[Write]:
        """Copies come first and removals last, so that the disk always holds each text somewhere."""
        changed = (each for each in self.files.values() if each.before != each.after)
        return sorted(changed, key=lambda each: (each.copy_of is None, each.after is None))

    def page(self, path: Path) -> Page:
        data, page = self._data(path), self._pages.get(path)
        if page is None or page.data != data:
            page = self._pages[path] = pages.parse(path, data)
        if page.problem:
            raise Refused(f"{path} cannot be read: {page.problem}; nothing was written")
        return page

    def unmasked(self, path: Path) -> str:
        return decode(self.page(path).data).text

    def size(self, path: Path) -> int:
        if path in self.files:
            return len(self._data(path))
        return os.path.getsize(path) if os.path.isfile(path) else 0

    def edit(self, path: Path, splices: Iterable[Splice]) -> None:
        data = self.page(path).data
        try:
            self.files[path] = replace(self.files[path], after=edits.edited(data, splices))
        except Refused as error:
            raise Refused(f"{path}: {error}") from error

    def splice(self, path: Path, start: int, end: int, text: str) -> None:
        self.edit(path, [self.page(path).splice(start, end, text)])

    def append(self, path: Path, lines: str, *, shared: bool = False) -> None:
        """Creates the file, or ends its last line, if need be."""
        text = self.page(path).text
        self.splice(path, len(text), len(text), lines if text[-1:] in ("", "\n") else f"\n{lines}")
        if shared:
            self.share(path)

    def rewrite(self, path: Path, text: str) -> None:
        """Turns the masked text into this one. Only the characters that differ are touched, so secrets survive."""
        page, splices = self.page(path), []
        for at, until, lines in edits.changed_lines(page.text, text):
            for tag, start, end, first, last in SequenceMatcher(None, page.text[at:until], lines).get_opcodes():
                if tag != "equal":
                    splices.append(page.splice(at + start, at + end, lines[first:last]))
        if any(secrets.MASK in splice.text for splice in splices):
            raise Refused(f"it would overwrite a secret in {path} with its mask; redact the secret first")
        self.edit(path, splices)

    def redact(self, path: Path, values: Mapping[str, str]) -> None:
        """Takes these secrets out, wherever in the file they stand by now."""
        if values and (data := self._data(path)):
            decoded = decode(data)
            if places := [(*place, secrets.REDACTED) for place in secrets.places_of(decoded.text, values)]:
                self.files[path] = replace(self.files[path], after=decoded.spliced(places))

    def archive(self, path: Path, place: Path) -> None:
        """Moves a page to that place in the archive, with its mode and its time."""
        self.files[place] = Write(place, None, self._data(path), _mode(path), os.stat(path).st_mtime_ns, copy_of=path)
        self.files[path] = replace(self.files[path], after=None)

    def keep_copy(self, place: Path, page: Path, text: str) -> None:
        """Puts text of the page in a new file of the archive, as private as the page."""
        self.files[place] = Write(place, None, text.encode(), _mode(page), copy_of=page)

    def keep_time(self, path: Path) -> None:
        """For an edit that must not make the page look fresh."""
        if self._file(path).before is not None:
            self.files[path] = replace(self.files[path], mtime_ns=os.stat(path).st_mtime_ns)

    def share(self, path: Path) -> None:
        """Others may append to this file meanwhile."""
        self.files[path] = replace(self._file(path), shared=True)

    def _data(self, path: Path) -> bytes:
        return self._file(path).after or b""

    def _file(self, path: Path) -> Write:
        if path not in self.files:
            if os.path.islink(path):
                raise Refused(f"{path} is a symlink, so it is not written")
            data = swap.current(path)
            self.files[path] = Write(path, data, data)
        return self.files[path]


def retrying(attempt: Callable[[], T]) -> T:
    """`attempt` reads all that it needs afresh: it is called again when an agent wrote to a file meanwhile."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(WriteConflict):
            return attempt()
    return attempt()


def _mode(path: Path) -> int | None:
    return stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else None
