"""Git's name for a file's bytes, worked out here, because asking git would run the repository's clean filters."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator


def blob_ids(data: bytes, like: str) -> Iterator[str]:
    """As the bytes are, then with the other line ends. `like` is any id of the repository, to show its hash."""

    def id_of(form: bytes) -> str:
        return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%b" % (len(form), form)).hexdigest()

    yield id_of(data)
    yield id_of(data.replace(b"\r\n", b"\n") if b"\r\n" in data else data.replace(b"\n", b"\r\n"))
