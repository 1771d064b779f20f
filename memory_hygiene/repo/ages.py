"""When each page was last committed. A clone resets every mtime, so this is the better age."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from memory_hygiene.core.cache import Cache
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.repo.git import Checkout, GitError, checkout_of, git

Versions = dict[str, dict[str, int]]  # path -> blob -> the time of the newest commit that wrote it


def commit_times(root: Path, pages: Iterable[Page], cache: Cache) -> dict[Path, int]:
    """For each tracked and unchanged page, the time of its last commit."""
    checkout = checkout_of(root if os.path.isdir(root) else root.parent)
    if not checkout or not checkout.head:
        return {}
    try:
        versions = _current(checkout, root, cache)
    except GitError:
        return {}
    times = {}
    for page in pages:
        known = versions.get(normalize("NFC", str(page.path)))
        if known and (when := next(filter(None, map(known.get, blob_ids(page.data, checkout.head))), None)):
            times[page.path] = when
    return times


def _current(checkout: Checkout, root: Path, cache: Cache) -> Versions:
    """Where HEAD has only moved on in a straight line, git is asked about the new commits alone."""
    top, head, shallow = checkout
    row: tuple[str, Versions] = cache.get("page-commits", str(root), str(shallow)) or ("", {})
    known, versions = row
    if known == head:
        return versions
    if known and not shallow and _follows(top, known, head):
        for path, blobs in _versions(top, root, f"{known}..{head}").items():
            versions.setdefault(path, {}).update(blobs)
    else:
        versions = _versions(top, root, head)
    cache.put("page-commits", str(root), str(shallow), [head, versions])
    return versions


def _follows(top: Path, old: str, new: str) -> bool:
    rows = git(top, "rev-list", "--parents", f"{old}..{new}", "--", ok=(0, 128)).decode().splitlines()
    return bool(rows) and rows[-1].endswith(f" {old}") and all(row.count(" ") == 1 for row in rows)


def _versions(top: Path, root: Path, revisions: str) -> Versions:
    shape = ("-c", "--raw", "--no-renames", "--no-abbrev", "-z", "--format=%ct")
    fields = iter(git(top, "log", *shape, revisions, "--", f":(literal){root}").split(b"\0"))
    versions: Versions = {}
    when = 0
    for item in map(bytes.strip, fields):
        if item.startswith(b":"):
            path = os.path.normpath(os.path.join(top, os.fsdecode(next(fields))))
            # On macOS git composes the accents in a name that the disk keeps apart.
            versions.setdefault(normalize("NFC", path), {}).setdefault(item.split()[-2].decode(), when)
        elif item.isdigit():
            when = int(item)
    return versions
