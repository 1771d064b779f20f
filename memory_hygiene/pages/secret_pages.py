"""The pages that give a secret away. Their secrets are masked on every other page, where no label may mark them."""

import os
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memory_hygiene.core import limits
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.disk import version_of
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.pages.page import leads_out, secrets_in
from memory_hygiene.text.encoding import read_bytes
from memory_hygiene.text.secrets import Known


def among(roots: Sequence[Root]) -> tuple[Path, ...]:
    """Only the pages that changed since the last call are read."""
    found = []
    with Cache() as cache:
        for root in (root for root in roots if root.state == "EXISTS"):
            before, now = cache.get("secret-pages", str(root.path)) or {}, {}
            for path in filter(None, (*root.pages, root.index)):
                name, version = str(path), version_of(path)
                unchanged = name in before and before[name][0] == version
                now[name] = before[name] if unchanged else [version, _holds_one(root, path, cache)]
                if now[name][1]:
                    found.append(path)
            if now != before:
                cache.put("secret-pages", str(root.path), "", now)
    return tuple(found)


def values(paths: Iterable[Path], cache: Cache) -> Known:
    """They are never cached or stored."""
    known: dict[str, str] = {}
    for path in paths:
        with suppress(Unreadable):
            data = _in_journal(path) if path.parent.suffix == ".tgz" else read_bytes(path)[0]
            known |= secrets_in(path, data, cache)
    return Known(known)


@lru_cache(maxsize=100)
def _in_journal(path: Path) -> bytes:
    """A page as it was before a redaction. Empty once that change is pruned."""
    import tarfile

    with suppress(OSError, EOFError, KeyError, tarfile.TarError, zlib.error), tarfile.open(path.parent) as tar:
        if file := tar.extractfile(path.name):
            return file.read(limits.PAGE_BYTES)
    return b""


def _holds_one(root: Root, path: Path, cache: Cache) -> bool:
    return not (os.path.islink(path) and leads_out(path, root.bounds)) and bool(values([path], cache))
