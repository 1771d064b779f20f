"""When each line of a page outside git was first seen. An edit moves the page's date, but not that of its other lines.

This is kept in the user's own state folder, since `scan` writes nothing into a project. It holds no text of a page.
"""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from memory_hygiene.core import places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.pages.page import Page
from memory_hygiene.state import folder, records

Lines = tuple[tuple[float, str], ...]  # each time, with the checksums of the lines that were first seen then


@dataclass
class FirstSeen:
    pages: dict[str, tuple[str, Lines]]  # by path: the page's fingerprint when it was last seen, and its lines


def of(line: str, lines: Lines) -> float:
    checksum = _checksum(line)
    return next((time for time, checksums in lines if checksum in checksums), math.inf)


def update(root: Path, written: Iterable[tuple[Page, float]]) -> dict[Path, Lines]:
    """A new line gets the time at which its page was written. Raises HygieneError if the record cannot be read."""
    file = places.user_state_dir() / "lines" / f"{records.key_of(root)}.json"
    pages, written = (records.load(FirstSeen, file) or FirstSeen({})).pages, list(written)
    if changed := [(page, time) for page, time in written if pages.get(str(page.path), [""])[0] != page.fingerprint]:
        # A line keeps its date when its page is renamed, split or merged.
        dated = sorted((pair for _, lines in pages.values() for pair in lines), reverse=True)
        earliest = {checksum: time for time, checksums in dated for checksum in checksums.split()}
        pages = {name: each for name, each in pages.items() if os.path.lexists(name)} | {
            str(page.path): pages[str(page.path)] for page, _ in written if str(page.path) in pages
        }
        for page, time in changed:
            by_time: dict[float, list[str]] = {}
            for checksum in dict.fromkeys(map(_checksum, page.lines)):
                by_time.setdefault(min(time, earliest.get(checksum, time)), []).append(checksum)
            pages[str(page.path)] = page.fingerprint, tuple((when, " ".join(own)) for when, own in by_time.items())
        with suppress(HygieneError):  # where it cannot be kept, a line is as old as its page
            folder.prepare(places.user_state_dir())
            records.save(file, FirstSeen(pages))
    return {page.path: pages[str(page.path)][1] for page, _ in written}


def _checksum(line: str) -> str:
    return f"{crc32(' '.join(line.split()).encode(errors='replace')):08x}"
