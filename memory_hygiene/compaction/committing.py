"""Git's side of accepting: whether the store still is what was committed, and the commit itself.

The commit is built from objects, so the user's staged work is never in it, and nothing shows until HEAD moves.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from memory_hygiene.changes import swap
from memory_hygiene.changes.journal import Record
from memory_hygiene.compaction.source import Source
from memory_hygiene.errors import HygieneError, Refused
from memory_hygiene.git.run import GitError, checkout_of, git
from memory_hygiene.pages.page import digest_of
from memory_hygiene.stores.base import INDEX
from memory_hygiene.stores.claim_pages import ARCHIVE, FOLDER

SUBJECT = "memory.compact: "
Blobs = dict[str, tuple[str, str]]  # name -> mode and object id
_STORE = ("--", INDEX, FOLDER, ARCHIVE)
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def differences(source: Source, commit: str, *, filters: bool) -> list[str]:
    """The store's files that are not as in that commit: in HEAD, staged, or on disk.

    With `filters`, git may run the repository's clean filters on a file whose bytes differ.
    """
    top, then = source.top, _committed(source.top, commit)
    staged = {name: (facts[0], facts[1]) for facts, name in _rows(git(top, "ls-files", "-s", "-z", *_STORE))}
    differing = {name for now in (_committed(top, "HEAD"), staged) for name, _ in then.items() ^ now.items()}
    present = {*source.exact, *source.closed}
    differing |= {name for name in then if not os.path.lexists(top / name)} | (present - then.keys())
    for name in present - differing:
        data = os.fsencode(os.readlink(top / name)) if os.path.islink(top / name) else source.exact.get(name, b"")
        forms = (b"blob %d\0%b" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n")))
        ids = [hashlib.new("sha1" if len(commit) == 40 else "sha256", form).hexdigest() for form in forms]
        if then[name][1] not in ids and not (filters and then[name][1] == _blob(top, name)):
            differing.add(name)
    return sorted(differing)


def check_ready(top: Path) -> None:
    for name in _UNFINISHED:
        if os.path.lexists(top / _text(git(top, "rev-parse", "--git-path", name))):
            raise Refused(f"{top} is in the middle of a merge, rebase or cherry-pick; finish that first")


def commit(top: Path, paths: Sequence[Path], message: str) -> str:
    """Commits these files as they are on disk. If it raises, HEAD and the staging area are as they were."""
    checkout = checkout_of(top)
    if checkout is None:
        raise GitError(f"{top} is not in a git repository")
    root, parent = checkout.top, checkout.head
    blobs = _blobs(root, paths)
    signed = ["-S"] if _text(git(root, "config", "--type=bool", "commit.gpgSign", ok=(0, 1))) == "true" else []
    tree = _tree(root, parent, blobs) or _text(git(root, "mktree"))
    made = _text(git(root, "commit-tree", *signed, "-p", parent, tree, stdin=f"{message}\n".encode()))
    try:
        git(root, "update-ref", "-m", f"commit: {message}", "HEAD", made, parent)
        _stage(root, blobs, len(parent))
    except BaseException:
        git(root, "update-ref", "HEAD", parent, made, ok=(0, 1, 128))
        raise
    return made


def landed(record: Record) -> bool:
    """Whether an interrupted accept got as far as its commit. If so it is to be finished, not undone."""
    top = record.roots[0].parent
    try:
        checkout = checkout_of(top)
        now = [swap.current(step.path) for step in record.steps]
        if not checkout or [step.after for step in record.steps] != [
            digest_of(d) if d is not None else "" for d in now
        ]:
            return False
        blobs, head = _blobs(checkout.top, [step.path for step in record.steps]), _committed(top, "HEAD")
        names = [step.path.relative_to(top).as_posix() for step in record.steps]
        if [blob and blob[1] for blob in blobs.values()] != [head[name][1] if name in head else None for name in names]:
            return False
    except HygieneError:
        return False
    _stage(checkout.top, blobs, len(checkout.head))
    return True


def _committed(top: Path, commit: str) -> Blobs:
    return {name: (facts[0], facts[2]) for facts, name in _rows(git(top, "ls-tree", "-r", "-z", commit, *_STORE))}


def _blobs(root: Path, paths: Sequence[Path]) -> dict[str, tuple[str, str] | None]:
    """A file keeps the mode that git knows it by."""
    modes = {name: facts[0] for facts, name in _rows(git(root, "ls-files", "-s", "-z"))}
    names = [path.relative_to(root).as_posix() for path in paths]
    return {
        name: (modes.get(name, "100644"), _blob(root, name, "-w")) if os.path.lexists(root / name) else None
        for name in names
    }


def _blob(folder: Path, name: str, *options: str) -> str:
    return _text(git(folder, "hash-object", *options, "--", name))


def _tree(root: Path, base: str, blobs: Mapping[str, tuple[str, str] | None]) -> str:
    """The tree `base` with these files put in or taken out. Empty when nothing is left in it."""
    entries = {name: facts for facts, name in _rows(git(root, "ls-tree", "-z", base))} if base else {}
    for first in {name.partition("/")[0] for name in blobs}:
        earlier = entries.pop(first, ["", "", ""])
        if blob := blobs.get(first):
            entries[first] = [blob[0], "blob", blob[1]]
        elif first not in blobs:
            inner = {name.partition("/")[2]: each for name, each in blobs.items() if name.startswith(f"{first}/")}
            if tree := _tree(root, earlier[2], inner):
                entries[first] = ["040000", "tree", tree]
    listing = "".join(f"{' '.join(facts)}\t{name}\0" for name, facts in entries.items())
    return _text(git(root, "mktree", "-z", "--missing", stdin=os.fsencode(listing))) if entries else ""


def _stage(root: Path, blobs: Mapping[str, tuple[str, str] | None], width: int) -> None:
    rows = "".join(f"{' '.join(blob or ('0', '0' * width))}\t{name}\0" for name, blob in blobs.items())
    git(root, "update-index", "-z", "--index-info", stdin=os.fsencode(rows))


def _rows(listing: bytes) -> list[tuple[list[str], str]]:
    rows = (row.partition("\t") for row in os.fsdecode(listing).split("\0") if row)
    return [(facts.split(), name) for facts, _, name in rows]


def _text(output: bytes) -> str:
    return os.fsdecode(output).strip()
