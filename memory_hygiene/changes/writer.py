"""The only code that changes memory: locked, journalled, and all or nothing.

The order is: copies of the bytes, the journal, hidden siblings, the swaps, the journal again. A change whose record
was never closed is undone by the next writer.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from memory_hygiene.changes import archive, bounds, commits, journal, locks, swap, tarballs
from memory_hygiene.changes.journal import Record, Step, digest_of_file
from memory_hygiene.core import disk, ignoring, places
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.pages.page import digest_of
from memory_hygiene.repo.status import is_ignored, is_tracked
from memory_hygiene.state import folder as state_folder

log = logging.getLogger(__name__)


class WriteConflict(Refused):
    """A file was written to between reading and writing. Nothing was changed; read again and retry."""


@dataclass(frozen=True)
class Write:
    """One file, from the bytes that were read to the bytes that are wanted. None is no file."""

    path: Path
    before: bytes | None = field(repr=False)
    after: bytes | None = field(repr=False)
    mode: int | None = None  # default: as it is, or by the umask
    mtime_ns: int | None = None  # default: now
    shared: bool = False  # an index: lines that are appended meanwhile are kept, and do not stop the change
    copy_of: Path | None = None  # for a file in the archive: the page whose text it keeps


@contextmanager
def locked(state_dir: Path, roots: Iterable[Path] = ()) -> Iterator["Writer"]:
    """Holds the state folder and these roots, after settling any change that was interrupted. Not re-entrant."""
    with ExitStack() as stack:
        locks.lock_state(stack, state_dir)
        _check_left(state_dir)
        if left := _left(state_dir):
            with ExitStack() as briefly:
                locks.lock_roots(briefly, left.roots)
                _settle(state_dir, left)
            verb = "Finished" if left.state == "done" else "Undid"
            log.warning("%s the interrupted %s %s", verb, left.kind, left.id)
        with Writer(state_dir, (), left if left and left.state != "done" else None).widened(roots) as held:
            yield held


def recover(state_dir: Path) -> None:
    """Settles an interrupted change, and fails early if the state folder cannot be written."""
    with locked(state_dir):
        pass


@dataclass(frozen=True)
class Writer:
    state_dir: Path
    roots: tuple[Path, ...]
    undid: Record | None = None  # the interrupted change that was undone as the lock was taken

    @contextmanager
    def widened(self, roots: Iterable[Path]) -> Iterator[Self]:
        """Also holds these roots."""
        more = tuple(root for root in dict.fromkeys(roots) if root not in self.roots)
        if self.state_dir in more:
            raise Refused(f"{self.state_dir} cannot be both memory and the state folder; give another --state-dir")
        with ExitStack() as stack:
            locks.lock_roots(stack, more)
            yield replace(self, roots=self.roots + more)

    def commit(
        self,
        kind: str,
        writes: Sequence[Write],
        *,
        snapshot: Path | None = None,
        undoes: str = "",
        to_git: tuple[Path, str] | None = None,
    ) -> Record:
        """Makes the writes, in order. With `to_git` (a repository and a message) they are committed, or else undone."""
        writes = [*_ignore_rules(writes), *writes]
        steps = tuple(map(_step, writes))
        folders = _missing_folders(write.path for write in writes if write.after is not None)
        record = Record(journal.next_id(self.state_dir), kind, self.roots, steps, folders, snapshot, undoes)
        record = replace(record, committed_in=to_git and to_git[0], made_in=places.checkout_or_folder(Path.cwd()))
        copies = {digest_of(data): data for write in writes for data in (write.before, write.after) if data is not None}
        try:
            journal.begin(self.state_dir, record)
            tarballs.write(journal.images_file(self.state_dir, record), map(tarballs.Member, copies, copies.values()))
            _stage(record, writes)
            journal.begin(self.state_dir, replace(record, state="staged"))
            _swap(record, writes)
            if to_git:
                commits.commit(to_git[0], [step.path for step in steps], to_git[1])
            record = journal.close(self.state_dir, record)
        except BaseException as error:
            left = self._tidy()
            if left is None or left.state != "done" or not isinstance(error, HygieneError):
                raise
            return left  # only the last sync failed, and the change stands
        self._tidy(copies)
        return record

    def _tidy(self, copies: dict[str, bytes] | None = None) -> Record | None:
        left = None
        try:
            if left := _left(self.state_dir):
                _settle(self.state_dir, left, copies)
        except HygieneError as error:
            log.warning("%s. The next command that writes will settle this change.", error)
        return left


def _ignore_rules(writes: Sequence[Write]) -> Iterator[Write]:
    """What git ignores in memory, it must ignore in the archive."""
    private: dict[Path, list[str]] = {}
    for write in writes:
        if write.copy_of and is_ignored(write.copy_of):
            folder = archive.folder_around(write.path)
            own = ignoring.pattern_for(write.path.relative_to(folder).as_posix())
            # That also covers earlier copies.
            is_whole = write.copy_of.parent.name == folder.name and is_ignored(write.copy_of.parent)
            private.setdefault(folder / ignoring.FILE, []).append(ignoring.EVERYTHING if is_whole else own)
    for file, patterns in private.items():
        before = swap.current(file)
        if (after := ignoring.extended(before or b"", [ignoring.ITSELF, *patterns])) != before:
            yield Write(file, before, after)


def _check_left(state_dir: Path) -> None:
    """Settling writes wherever the record says, so one that may have come with the project is not acted on."""
    file = journal.open_file(state_dir)
    if not (record := journal.unfinished(state_dir)):
        return
    if is_tracked(file):
        raise Refused(f"{file} is tracked by git; `git rm --cached` it if the change is yours, else delete it")
    foreign = state_folder.is_foreign(file)
    own = (state_folder.project_around(file), places.claude_dir() / "projects")
    for root in record.roots if foreign else ():
        # Only the roots that were written to matter.
        is_written = any(bounds.covers(root, step.path) for step in record.steps)
        if is_written and not any(top in root.parents for top in own):
            raise Refused(f"{file} would write to {root}, outside the project; delete it unless the change is yours")
    bounds.check(record, file, foreign=foreign)


def _left(state_dir: Path) -> Record | None:
    """The change that a command left behind. One that goes to git counts from the moment of its commit."""
    left = journal.unfinished(state_dir)
    return journal.close(state_dir, left) if left and left.state == "staged" and commits.landed(left) else left


def images(state_dir: Path, record: Record) -> dict[str, bytes]:
    """The bytes behind a record's digests."""
    return {member.name: member.data for member in tarballs.read(journal.images_file(state_dir, record))}


def _step(write: Write) -> Step:
    if Path(os.path.realpath(write.path)) != write.path:
        raise Refused(f"{write.path} is a symlink or lies behind one, so it is not written")
    mode, mtime_ns = write.mode, None
    with suppress(OSError):
        status = os.stat(write.path)
        mode, mtime_ns = status.st_mode & 0o7777, status.st_mtime_ns
    return Step(write.path, digest_of_file(write.before), digest_of_file(write.after), mode, mtime_ns)


def _missing_folders(files: Iterable[Path]) -> tuple[Path, ...]:
    parents = {file.parent for file in files}
    return tuple(sorted({each for parent in parents for each in (parent, *parent.parents) if not each.exists()}))


def _spares(record: Record) -> Iterator[tuple[Step, Path]]:
    for number, step in enumerate(record.steps):
        yield step, step.path.with_name(f".memory-hygiene-{record.id}-{number}")


def _stage(record: Record, writes: Sequence[Write]) -> None:
    """All that needs room on the disk happens here, before any page is touched."""
    mode = 0o777
    for home in {step.path.parent for step in record.steps if step.before}:
        with suppress(OSError):
            mode &= home.stat().st_mode | 0o700  # the archive of a private folder is private
    for folder in record.folders:
        with disk.naming(folder, "created"):
            folder.mkdir(mode, exist_ok=True)
    for (step, spare), write in zip(_spares(record), writes, strict=True):
        if write.after is not None:
            with disk.naming(step.path):
                swap.stage(spare, write.after, step.path, write.mode or step.mode, write.mtime_ns)
    _sync(record)


def _swap(record: Record, writes: Sequence[Write]) -> None:
    for (step, spare), write in zip(_spares(record), writes, strict=True):
        now = swap.current(step.path)
        if now != write.before and not (write.shared and write.before and now and now.startswith(write.before)):
            raise WriteConflict(f"{step.path} changed while it was being written")
        with disk.naming(step.path):
            if write.before is None:
                disk.place(spare, step.path)
            else:
                swap.swap(spare, step.path)
    _sync(record)


def _sync(record: Record) -> None:
    for folder in {path.parent for path in (*record.folders, *(step.path for step in record.steps))}:
        if folder.is_dir():
            with disk.naming(folder, "synced"):
                disk.sync_folder(folder)


def _settle(state_dir: Path, record: Record, copies: dict[str, bytes] | None = None) -> None:
    """Finishes a closed change or undoes an open one. It can itself be interrupted and run again."""
    if copies is None and record.state in ("done", "staged"):
        copies = images(state_dir, record)
    for step, spare in reversed(list(_spares(record))):
        with disk.naming(step.path):
            old, scratch = swap.beside(spare, "old"), swap.beside(spare, "new")
            if os.path.lexists(old) and not os.path.lexists(spare):
                os.rename(old, spare)
            for leftover in (old, scratch, swap.beside(scratch, "old")):
                swap.discard(leftover)
            if copies and record.state == "staged":
                _take_back(step, spare, copies)
            elif copies and (displaced := swap.displaced(spare)) is not None:
                swap.fold_in(step.path, copies.get(step.before), displaced, scratch, other_wins=True)
            swap.discard(spare)
    if record.state != "done":
        _remove_folders(record)
        _sync(record)
    elif record.undoes and (undone := journal.find(state_dir, record.undoes)):
        _remove_folders(undone)
    journal.forget_open(state_dir)
    if record.state != "done":
        with suppress(OSError):
            os.unlink(journal.images_file(state_dir, record))


def _take_back(step: Step, spare: Path, copies: dict[str, bytes]) -> None:
    held, written, scratch = swap.displaced(spare), copies.get(step.after), swap.beside(spare, "new")
    if held == written:
        return  # never swapped, or already swapped back
    if swap.current(step.path) == written and (held is not None or not step.before):
        # Swapping back needs no room, and keeps the old file's mode and time.
        swap.swap(spare, step.path)
        swap.fold_in(step.path, written, swap.displaced(spare), scratch, other_wins=True)
        return
    before = copies.get(step.before)
    if not swap.fold_in(step.path, written, before, scratch, other_wins=False):
        log.warning("%s was rewritten meanwhile, and keeps what was written there", step.path)
    if held is not None:
        swap.fold_in(step.path, before, held, scratch, other_wins=True)


def _remove_folders(record: Record) -> None:
    """Removes the folders that a change created, if they are empty."""
    for folder in reversed(record.folders):
        with suppress(OSError):
            folder.rmdir()
