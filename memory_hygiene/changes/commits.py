"""Commits a change to git, for the one command that does.

The commit is built from objects, so the user's staged work is never in it, and nothing shows until HEAD moves.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from memory_hygiene.changes import swap
from memory_hygiene.changes.journal import Record, digest_of_file
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.repo import commits
from memory_hygiene.repo.commits import TreeEntry
from memory_hygiene.repo.git import GitError, checkout_of, git

_Files = Mapping[str, TreeEntry | None]  # None takes a file out


def commit(top: Path, paths: Sequence[Path], message: str) -> None:
    """Commits these files as they are on disk. If it raises, HEAD and the staging area are as they were."""
    checkout = checkout_of(top)
    if checkout is None:
        raise GitError(f"{top} is not in a git repository")
    root, parent = checkout.top, checkout.head
    blobs = _store_blobs(root, paths)
    signed = ["-S"] if commits.are_signed(root) else []
    tree = _tree(root, parent, blobs) or _made(root, "mktree")
    made = _made(root, "commit-tree", *signed, "-p", parent, tree, stdin=f"{message}\n".encode())
    try:
        git(root, "update-ref", "-m", f"commit: {message}", "HEAD", made, parent)
        _stage(root, blobs, len(parent))
    except BaseException:
        git(root, "update-ref", "HEAD", parent, made, ok=(0, 1, 128))
        raise


def landed(record: Record) -> bool:
    """Whether an interrupted change got as far as its commit. If so it is to be finished, not undone."""
    if not record.committed_in or not (checkout := checkout_of(record.committed_in)):
        return False
    try:
        if any(step.after != digest_of_file(swap.current(step.path)) for step in record.steps):
            return False
        blobs = _store_blobs(checkout.top, [step.path for step in record.steps])
        head = commits.files_of(checkout.top, "HEAD")
        if any(blob != head.get(name) for name, blob in blobs.items()):
            return False
    except HygieneError:
        return False
    _stage(checkout.top, blobs, len(checkout.head))
    return True


def _store_blobs(root: Path, paths: Sequence[Path]) -> _Files:
    """A file keeps the mode that git knows it by."""
    staged, blobs = commits.staged_files(root), dict[str, TreeEntry | None]()
    for path in paths:
        name = path.relative_to(root).as_posix()
        mode = staged[name].mode if name in staged else "100644"
        exists = os.path.lexists(path)
        blobs[name] = TreeEntry(mode, "blob", _made(root, "hash-object", "-w", "--", name)) if exists else None
    return blobs


def _tree(root: Path, base: str, blobs: _Files) -> str:
    """The tree `base` with these files put in or taken out. Empty when nothing is left in it."""
    entries = commits.entries_of(root, base) if base else {}
    for first in {name.partition("/")[0] for name in blobs}:
        earlier = entries.pop(first, None)
        if blob := blobs.get(first):
            entries[first] = blob
        elif first not in blobs:
            inner = {name.partition("/")[2]: each for name, each in blobs.items() if name.startswith(f"{first}/")}
            if tree := _tree(root, earlier.id if earlier else "", inner):
                entries[first] = TreeEntry("040000", "tree", tree)
    listing = "".join(f"{' '.join(entry)}\t{name}\0" for name, entry in entries.items())
    return _made(root, "mktree", "-z", "--missing", stdin=os.fsencode(listing)) if entries else ""


def _stage(root: Path, blobs: _Files, width: int) -> None:
    removed = TreeEntry("0", "blob", "0" * width)
    rows = "".join(f"{' '.join(blob or removed)}\t{name}\0" for name, blob in blobs.items())
    git(root, "update-index", "-z", "--index-info", stdin=os.fsencode(rows))


def _made(root: Path, *command: str, stdin: bytes = b"") -> str:
    """The id of the object that a git command makes."""
    return git(root, *command, stdin=stdin).decode().strip()
