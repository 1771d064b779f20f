"""When each page was last committed. A clone resets every mtime, so this is the better age."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import log
from memory_hygiene.repo.blobs import blob_ids
from memory_hygiene.repo.git import Checkout, checkout_of


class Committed(NamedTuple):
    time: int
    is_exact: bool  # False where a shallow clone begins: the page may be much older


def commit_times(root: Path, pages: Iterable[Page], cache: Cache) -> dict[Path, Committed]:
    """For each page that is as some commit has it, the newest commit that wrote it so."""
    top = places.checkout_or_folder(root if os.path.isdir(root) else root.parent)
    checkout = cache.shared(("checkout", top), lambda: checkout_of(top))  # each instruction file is a root
    if not checkout or not checkout.head:
        return {}
    read = partial(_versions, checkout, root, cache)
    versions = read() if checkout.shallow else cache.memo("page-commits", str(root), checkout.head, read)
    times = {}
    for page in pages:
        known = versions.get(normalize("NFC", str(page.path)))
        if known and (when := next(filter(None, map(known.get, blob_ids(page.data, checkout.head))), None)):
            times[page.path] = when
    return times


def _versions(checkout: Checkout, root: Path, cache: Cache) -> dict[str, dict[str, Committed]]:
    """By file and by blob. On macOS git composes the accents in a name that the disk keeps apart."""
    history, versions = log.load(checkout, cache), dict[str, dict[str, Committed]]()
    within = normalize("NFC", os.path.relpath(root, checkout.top).replace(os.sep, "/")) + "/"
    for path, rows in history.changes.items():
        if within == "./" or normalize("NFC", f"{path}/").startswith(within):
            versions[normalize("NFC", str(checkout.top / path))] = {
                blob: Committed(history.commits[number].time, not checkout.shallow or bool(history.parents[number]))
                for number, _, blob in sorted(rows, key=lambda row: history.commits[row[0]])
            }
    return versions
