"""Whether the store still is what a commit holds."""

from __future__ import annotations

import os

from memory_hygiene.changes.commits import blob_of, committed, staged
from memory_hygiene.compaction.source import Source
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE, FOLDER
from memory_hygiene.repo.blobs import blob_ids

_STORE = (INDEX, FOLDER, ARCHIVE)


def differences(source: Source, commit: str, *, filters: bool) -> list[str]:
    """The store's files that are not as in that commit: in HEAD, staged, or on disk.

    With `filters`, git may run the repository's clean filters on a file whose bytes differ.
    """
    top, then = source.top, committed(source.top, commit, *_STORE)
    differing = {
        name
        for now in (committed(top, "HEAD", *_STORE), staged(top, *_STORE))
        for name, _ in then.items() ^ now.items()
    }
    present = {*source.exact, *source.closed}
    differing |= {name for name in then if not os.path.lexists(top / name)} | (present - then.keys())
    for name in present - differing:
        data = os.fsencode(os.readlink(top / name)) if os.path.islink(top / name) else source.exact.get(name, b"")
        if then[name][1] not in blob_ids(data, commit) and not (filters and then[name][1] == blob_of(top, name)):
            differing.add(name)
    return sorted(differing)
