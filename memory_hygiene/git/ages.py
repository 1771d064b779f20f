"""When each page was last committed. A clone resets every mtime, so this is the better age."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from memory_hygiene.cache import Cache
from memory_hygiene.git.blobs import blob_ids
from memory_hygiene.git.run import GitError, checkout_of, git
from memory_hygiene.pages.page import Page


def commit_times(root: Path, pages: Iterable[Page], cache: Cache) -> dict[Path, int]:
    """For each tracked and unchanged page, the time of its last commit."""
    checkout = checkout_of(root if os.path.isdir(root) else root.parent)
    if not checkout or not checkout.head:
        return {}
    try:
        mark = f"{checkout.head} {checkout.shallow}"
        versions = cache.memo("page-commits", str(root), mark, lambda: _versions(checkout.top, root))
    except GitError:
        return {}
    times = {}
    for page in pages:
        known = versions.get(normalize("NFC", str(page.path)))
        if known and (when := next(filter(None, map(known.get, blob_ids(page.data, checkout.head))), None)):
            times[page.path] = when
    return times


def _versions(top: Path, root: Path) -> dict[str, dict[str, int]]:
    """Path -> blob -> the time of the newest commit that wrote it."""
    shape = ("-c", "--raw", "--no-renames", "--no-abbrev", "-z", "--format=%ct")
    fields = iter(git(top, "log", *shape, "HEAD", "--", f":(literal){root}").split(b"\0"))
    versions: dict[str, dict[str, int]] = {}
    when = 0
    for item in map(bytes.strip, fields):
        if item.startswith(b":"):
            path = os.path.normpath(os.path.join(top, os.fsdecode(next(fields))))
            # On macOS git composes the accents in a name that the disk keeps apart.
            versions.setdefault(normalize("NFC", path), {}).setdefault(item.split()[-2].decode(), when)
        elif item.isdigit():
            when = int(item)
    return versions
