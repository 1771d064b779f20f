"""The store as it lies on disk, read once. Names are relative to its top, with forward slashes."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memory_hygiene.changes import swap
from memory_hygiene.changes.tarballs import FILE_BYTES
from memory_hygiene.compaction.secret_placeholders import SecretPlaceholders
from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS, projects
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE, FOLDER, ClaimPages
from memory_hygiene.layouts.claim_pages_shape import is_claim_file
from memory_hygiene.pages.page import SUFFIXES, digest_of
from memory_hygiene.pages.walk import walk
from memory_hygiene.repo import commits
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.text.encoding import decode, read_bytes

_STORE = (INDEX, FOLDER, ARCHIVE)


@dataclass(frozen=True)
class Source:
    top: Path
    exact: Mapping[str, bytes] = field(repr=False)  # for comparing and for the writer only
    files: Mapping[str, bytes]  # the same, with placeholders for secrets
    placeholders: SecretPlaceholders
    unreadable: Mapping[str, str]  # symlinks and files that cannot be opened, each with the cause; they stay in place

    @property
    def names(self) -> list[str]:
        return [*self.files, *self.unreadable]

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
        pages = tuple(self.top / name for name in self.names if is_page(name))
        alone = not folder.is_dir()
        known = index if INDEX in self.files else None
        place = index if alone else folder
        return Root(place, "EXISTS", ClaimPages.name, self.top, len(pages), pages, known, single_file=alone)

    def differences(self, commit: str, *, filters: bool) -> list[str]:
        """The store's files that are not as in that commit: in HEAD, staged, or on disk.

        With `filters`, git may run the repository's clean filters on a file whose bytes differ.
        """
        top, then = self.top, commits.files_of(self.top, commit, *_STORE)
        differing = {name for name in then if not os.path.lexists(top / name)} | (set(self.names) - then.keys())
        for now in (commits.files_of(top, "HEAD", *_STORE), commits.staged_files(top, *_STORE)):
            differing |= {name for name, _ in then.items() ^ now.items()}
        for name in set(self.names) - differing:
            data = os.fsencode(os.readlink(top / name)) if os.path.islink(top / name) else self.exact.get(name, b"")
            blob = then[name].id
            if blob not in blob_ids(data, commit) and not (filters and blob == commits.filtered_id(top, name)):
                differing.add(name)
        return sorted(differing)


def is_page(name: str) -> bool:
    return name.startswith(f"{FOLDER}/") and name.lower().endswith(SUFFIXES)


def is_claim_page(name: str) -> bool:
    return is_page(name) and is_claim_file(name.rpartition("/")[2])


def lock_paths(top: Path) -> list[Path]:
    return [top / FOLDER, top / INDEX]


def locate(given: str, settings: Settings) -> Path:
    """The folder that holds MEMORY.md, from that folder, the file itself or `memory/`."""
    here = given or (not settings.project and os.path.lexists(settings.cwd / INDEX))
    path = Path(os.path.abspath(settings.cwd / os.path.expanduser(given))) if here else projects.working(settings)
    if path.name == INDEX or (path.name == FOLDER and not os.path.lexists(path / INDEX)):
        path = path.parent
    top = Path(os.path.realpath(path))
    if ClaimPages().within(top):
        return top
    if any(layout.certain(top) or layout.certain(top / FOLDER) for layout in LAYOUTS.values()):
        raise HygieneError(f"{top} holds another layout than claim pages; `memory-hygiene run` looks after it")
    try:
        text = decode(read_bytes(top / INDEX)[0]).text
    except Unreadable as error:
        raise HygieneError(f"{top / INDEX}: {error}; name the folder that holds {INDEX} and {FOLDER}/") from error
    if text.strip() and "### " not in text and f"{FOLDER}/" not in text:
        raise HygieneError(f"{top / INDEX} has no `### Topic` block and no line for a page in {FOLDER}/")
    return top


def read(top: Path) -> Source:
    for name in _STORE:
        if os.path.islink(top / name):
            raise HygieneError(f"{top / name} is a symlink; compact the store where it really lies")
    exact, unreadable = read_folder(top / FOLDER)
    for name in (INDEX, ARCHIVE):
        if (data := swap.current(top / name)) is not None:
            exact[name] = data
    placeholders = SecretPlaceholders(exact.values())
    return Source(top, exact, {name: placeholders.hide(data) for name, data in exact.items()}, placeholders, unreadable)


def read_folder(folder: Path) -> tuple[dict[str, bytes], dict[str, str]]:
    """What can be read, and why the rest cannot; both named as if the folder were `memory/`."""
    files, unreadable, unlisted = {}, {}, list[tuple[Path, str]]()
    for path in map(Path, sorted(walk(folder, unlisted)) if folder.is_dir() else ()):
        name = f"{FOLDER}/{path.relative_to(folder).as_posix()}"
        try:
            if path.is_symlink():
                raise Unreadable("it is a symlink")
            files[name] = read_bytes(path, FILE_BYTES)[0]
        except Unreadable as error:
            unreadable[name] = str(error)
    if unlisted:
        raise HygieneError("{} cannot be listed: {}".format(*unlisted[0]))
    return files, unreadable
