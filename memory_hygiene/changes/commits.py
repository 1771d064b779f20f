"""Commits a change to git, for the one command that does.

The commit is built from objects, so the user's staged work is never in it, and nothing shows until HEAD moves.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from memory_hygiene.changes import swap
from memory_hygiene.changes.journal import Record
from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.pages.page import digest_of
from memory_hygiene.repo.git import GitError, checkout_of, git, is_mid_merge

Blobs = dict[str, tuple[str, str]]  # name -> mode and object id


def check_ready(top: Path) -> None:
    if is_mid_merge(top):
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
    """Whether an interrupted change got as far as its commit. If so it is to be finished, not undone."""
    if not record.committed_in or not (checkout := checkout_of(record.committed_in)):
        return False
    try:
        now = (swap.current(step.path) for step in record.steps)
        if [step.after for step in record.steps] != ["" if data is None else digest_of(data) for data in now]:
            return False
        blobs, head = _blobs(checkout.top, [step.path for step in record.steps]), committed(checkout.top, "HEAD")
        if any(blob != head.get(name) for name, blob in blobs.items()):
            return False
    except HygieneError:
        return False
    _stage(checkout.top, blobs, len(checkout.head))
    return True


def committed(top: Path, commit: str, *only: str) -> Blobs:
    return {name: (facts[0], facts[2]) for facts, name in _rows(git(top, "ls-tree", "-r", "-z", commit, "--", *only))}


def staged(top: Path, *only: str) -> Blobs:
    return {name: (facts[0], facts[1]) for facts, name in _rows(git(top, "ls-files", "-s", "-z", "--", *only))}


def _blobs(root: Path, paths: Sequence[Path]) -> dict[str, tuple[str, str] | None]:
    """A file keeps the mode that git knows it by."""
    modes = {name: mode for name, (mode, _) in staged(root).items()}
    names = [path.relative_to(root).as_posix() for path in paths]
    return {
        name: (modes.get(name, "100644"), blob_of(root, name, "-w")) if os.path.lexists(root / name) else None
        for name in names
    }


def blob_of(folder: Path, name: str, *options: str) -> str:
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
