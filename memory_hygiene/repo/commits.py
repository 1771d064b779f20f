"""Which commits a repository has, and which files a commit or the staging area holds."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.repo.git import git


class TreeEntry(NamedTuple):
    mode: str
    kind: str  # blob, tree or commit
    id: str


def existing(top: Path, ids: Iterable[str]) -> set[str]:
    """Those of the ids that name a commit."""
    if not (asked := sorted(set(ids))):
        return set()
    answers = git(top, "cat-file", "--batch-check", stdin="\n".join([*asked, ""]).encode()).splitlines()
    return {name for name, answer in zip(asked, answers, strict=True) if b" commit " in answer}


def files_ever_in(top: Path, folder: str) -> list[str]:
    """Named from the repository's top."""
    return os.fsdecode(git(top, "log", "--format=", "--name-only", "--no-renames", "-z", "--", folder)).split("\0")


def entries_of(top: Path, tree: str) -> dict[str, TreeEntry]:
    """One level of a tree."""
    return {name: TreeEntry(*fields) for fields, name in _rows(git(top, "ls-tree", "-z", tree))}


def files_of(top: Path, commit: str, *only: str) -> dict[str, TreeEntry]:
    return {name: TreeEntry(*fields) for fields, name in _rows(git(top, "ls-tree", "-r", "-z", commit, "--", *only))}


def staged_files(top: Path, *only: str) -> dict[str, TreeEntry]:
    rows = _rows(git(top, "ls-files", "-s", "-z", "--", *only))
    return {name: TreeEntry(mode, "commit" if mode == "160000" else "blob", blob) for (mode, blob, _), name in rows}


def filtered_id(top: Path, name: str) -> str:
    """The id that `git add` would give a file. This runs the repository's clean filters."""
    return git(top, "hash-object", "--", name).decode().strip()


def are_signed(top: Path) -> bool:
    return git(top, "config", "--type=bool", "commit.gpgSign", ok=(0, 1)).strip() == b"true"


def _rows(listing: bytes) -> Iterator[tuple[list[str], str]]:
    for row in filter(None, os.fsdecode(listing).split("\0")):
        fields, _, name = row.partition("\t")
        yield fields.split(), name
