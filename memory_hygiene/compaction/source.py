"""The store as it lies on disk, read once. Names are relative to its top, with forward slashes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

from memory_hygiene.changes.tarballs import FILE_BYTES
from memory_hygiene.compaction.secret_placeholders import SecretPlaceholders
from memory_hygiene.core.errors import HygieneError, Refused, Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS, projects
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE, FOLDER, ClaimPages
from memory_hygiene.pages.page import SUFFIXES, digest_of
from memory_hygiene.pages.walk import walk
from memory_hygiene.text.encoding import decode, read_bytes


@dataclass(frozen=True)
class Source:
    top: Path
    exact: Mapping[str, bytes] = field(repr=False)  # for comparing and for the writer only
    files: Mapping[str, bytes]  # the same, with secrets veiled
    veil: SecretPlaceholders
    closed: Mapping[str, str]  # symlinks and files that cannot be opened, each with the cause; they stay in place

    @property
    def fingerprint(self) -> str:
        return digest_of(ascii([(name, digest_of(data)) for name, data in self.exact.items()]).encode())[:16]

    def text(self, name: str) -> str:
        """Of the index or the archive, without which nothing can be proposed. Empty for a missing file."""
        try:
            return decode(self.files.get(name, b"")).text
        except Unreadable as error:
            raise HygieneError(f"{self.top / name}: {error}") from error

    def root(self) -> Root:
        """The store as the checks see it."""
        index, folder = self.top / INDEX, self.top / FOLDER
        pages = tuple(self.top / name for name in (*self.files, *self.closed) if is_page(name))
        alone = not folder.is_dir()
        known = index if INDEX in self.files else None
        place = index if alone else folder
        return Root(place, "EXISTS", ClaimPages.name, self.top, len(pages), pages, known, single_file=alone)


def is_page(name: str) -> bool:
    return name.startswith(f"{FOLDER}/") and name.lower().endswith(SUFFIXES)


def lock_paths(top: Path) -> list[Path]:
    return [top / FOLDER, top / INDEX]


def locate(given: str, settings: Settings) -> Path:
    """The folder that holds MEMORY.md, from that folder, the file itself or `memory/`."""
    here = given or (not settings.project and os.path.lexists(settings.cwd / INDEX))
    path = Path(os.path.abspath(settings.cwd / os.path.expanduser(given))) if here else projects.working(settings)
    if path.name == INDEX or (path.name == FOLDER and not os.path.lexists(path / INDEX)):
        path = path.parent
    top = Path(os.path.realpath(path))
    if LAYOUTS[ClaimPages.name].within(top):
        return top
    other = LAYOUTS["claude-auto"].certain(top) or LAYOUTS["claude-subagent"].certain(top)
    if other or LAYOUTS["openclaw"].matches(top / FOLDER):
        raise HygieneError(f"{top} holds another layout than claim pages; `memory-hygiene run` looks after it")
    try:
        text = decode(read_bytes(top / INDEX)[0]).text
    except Unreadable as error:
        raise HygieneError(f"{top / INDEX}: {error}; name the folder that holds {INDEX} and {FOLDER}/") from error
    if text.strip() and "### " not in text and f"{FOLDER}/" not in text:
        raise HygieneError(f"{top / INDEX} has no `### Topic` block and no line for a page in {FOLDER}/")
    return top


def read(top: Path) -> Source:
    for name in (INDEX, FOLDER, ARCHIVE):
        if os.path.islink(top / name):
            raise HygieneError(f"{top / name} is a symlink; compact the store where it really lies")
    exact, closed = read_folder(top / FOLDER)
    for name in (INDEX, ARCHIVE):
        if os.path.lexists(top / name):
            exact[name] = read_whole(top / name)
    veil = SecretPlaceholders(exact.values())
    return Source(top, exact, {name: veil.hide(data) for name, data in exact.items()}, veil, closed)


def read_whole(file: Path) -> bytes:
    try:
        return read_bytes(file, FILE_BYTES)[0]
    except Unreadable as error:
        raise HygieneError(f"{file} cannot be read: {error}") from error


def read_folder(folder: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """What can be read, and why the rest cannot; both named as if the folder were `memory/`."""
    files, closed, unlisted = {}, {}, list[tuple[Path, str]]()
    for path in map(Path, sorted(walk(folder, unlisted)) if folder.is_dir() else ()):
        name = f"{FOLDER}/{path.relative_to(folder).as_posix()}"
        try:
            if path.is_symlink():
                raise Unreadable("it is a symlink")
            files[name] = read_bytes(path, FILE_BYTES)[0]
        except Unreadable as error:
            closed[name] = str(error)
    if unlisted:
        raise HygieneError("{} cannot be listed: {}".format(*unlisted[0]))
    return files, closed


def encoded(text: str, like: bytes) -> bytes:
    """The text in the form of an earlier file: its encoding, its BOM, and the line ends of the lines that stay."""
    earlier = decode(like)
    old, new = earlier.text.splitlines(keepends=True), text.splitlines(keepends=True)
    starts = [0, *accumulate(map(len, old))]
    # Comparing lines can take quadratic time, and only a file with mixed line ends needs it.
    mixed = 0 < earlier.raw.count("\r") != earlier.raw.count("\n")
    steps = SequenceMatcher(None, old, new).get_opcodes() if mixed else [("", 0, len(old), 0, len(new))]
    changes = (each for each in steps if each[0] != "equal")
    edits = [(starts[first], starts[last], "".join(new[start:end])) for _, first, last, start, end in changes]
    try:
        data = earlier.spliced(edits)
        return data if decode(data).text == text else text.encode()
    except (Refused, Unreadable):
        return text.encode()
