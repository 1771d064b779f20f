"""A direct order's edits: made on copies under the lock, then committed as one journalled change."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from memory_hygiene.changes import edits, swap, writer
from memory_hygiene.changes.writer import Changed, Write
from memory_hygiene.core.errors import Refused
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import decode
from memory_hygiene.text.secrets import MASK

_ATTEMPTS = 5
_SAYS = {
    "written": "Remembered in {}",
    "added": "Added to {}",
    "confirmed": "Added the evidence to {}",
    "exists": "Nothing was written: {} already says that",
    "saved": "Saved {}",
}


@dataclass(frozen=True)
class Receipt:
    action: Literal["written", "added", "confirmed", "exists", "saved"]
    path: Path
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([_SAYS[self.action].format(self.path), *self.remarks])


@dataclass
class Draft:
    """Offsets are into `page(path).text`, which is masked; the bytes beneath keep their secrets and their form."""

    files: dict[Path, Write] = field(default_factory=dict)
    _pages: dict[Path, Page] = field(default_factory=dict)

    def page(self, path: Path) -> Page:
        data, page = self._file(path).after or b"", self._pages.get(path)
        if page is None or page.data != data:
            page = self._pages[path] = pages.parse(path, data)
        if page.problem:
            raise Refused(f"{path} cannot be read: {page.problem}; nothing was written")
        return page

    def unmasked(self, path: Path) -> str:
        return decode(self.page(path).data).text

    def size(self, path: Path) -> int:
        if path in self.files:
            return len(self.files[path].after or b"")
        return os.path.getsize(path) if os.path.isfile(path) else 0

    def splice(self, path: Path, start: int, end: int, text: str) -> None:
        try:
            after = decode(self.page(path).data).spliced([(start, end, text)])
        except Refused as error:
            raise Refused(f"{path}: {error}") from error
        self.files[path] = replace(self._file(path), after=after)

    def append(self, path: Path, lines: str, *, shared: bool = False) -> None:
        """Creates the file, or ends its last line, if need be. Others may append to a `shared` file meanwhile."""
        text = self.page(path).text
        self.splice(path, len(text), len(text), lines if text[-1:] in ("", "\n") else f"\n{lines}")
        self.files[path] = replace(self.files[path], shared=shared)

    def rewrite(self, path: Path, text: str) -> None:
        """Turns the masked text into this one. Only the characters that differ are touched, so secrets survive."""
        page = self.page(path)
        for splice in reversed(edits.rewriting(page, text)):
            old = page.text[splice.start : splice.end]
            for tag, start, end, new_start, new_end in reversed(SequenceMatcher(None, old, splice.text).get_opcodes()):
                new = splice.text[new_start:new_end]
                if tag != "equal" and MASK in new:
                    raise Refused(f"it would overwrite a secret in {path} with its mask; redact the secret first")
                if tag != "equal":
                    self.splice(path, splice.start + start, splice.start + end, new)

    def keep_copy(self, place: Path, page: Path, text: str) -> None:
        """Puts text of the page into the archive."""
        self.append(place, text)
        self.files[place] = replace(self.files[place], copy_of=page)

    def keep_time(self, path: Path) -> None:
        """For an edit that must not make the page look fresh."""
        self.files[path] = replace(self._file(path), mtime_ns=os.stat(path).st_mtime_ns)

    def _file(self, path: Path) -> Write:
        if path not in self.files:
            if os.path.islink(path):
                raise Refused(f"{path} is a symlink, so it is not written")
            data = swap.current(path)
            self.files[path] = Write(path, data, data)
        return self.files[path]


def transact(kind: str, root: Root, settings: Settings, write: Callable[[Draft], Receipt]) -> Receipt:
    """`write` reads all that it needs afresh: it is called again when an agent wrote to a file meanwhile."""
    with writer.locked(settings.state_dir, [root.path]) as held:
        for _ in range(_ATTEMPTS):
            receipt = write(draft := Draft())
            try:
                if writes := [each for each in draft.files.values() if each.before != each.after]:
                    held.commit(kind, writes)
                return receipt
            except Changed as error:
                last = error
    raise last
