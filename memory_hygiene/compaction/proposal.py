"""The proposal files beside the store: writing them, reading them back, clearing them away."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.changes import swap
from memory_hygiene.compaction.drafts import one_line
from memory_hygiene.compaction.outcome import Compaction
from memory_hygiene.compaction.source import Source, read_folder
from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError, Refused, Unreadable
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE, FOLDER
from memory_hygiene.layouts.claim_pages_shape import CEILING
from memory_hygiene.repo.status import exclude, is_ignored
from memory_hygiene.text.encoding import decode

PROPOSED = {FOLDER: "memory.proposed", INDEX: "MEMORY.proposed.md", ARCHIVE: "MEMORY_ARCHIVE.proposed.md"}
CANDIDATES = "skill-promotion-candidates.proposed.md"
_OPENING = "<!-- memory-hygiene compact, format 1\n"


class Proposed(NamedTuple):
    commit: str
    fingerprint: str
    files: dict[str, bytes]  # named as in the store


def write(compaction: Compaction, source: Source, files: Mapping[str, bytes], promotions: str) -> tuple[str, ...]:
    """The index comes last, so that a proposal that was cut short cannot be accepted."""
    top = source.top
    if os.path.lexists(top / PROPOSED[INDEX]):
        _summary_of(top)  # a file of that name that is not ours is not ours to replace
    if any(is_ignored(top / name) for name in source.files):
        exclude(top, [f"/{name}" for name in (*PROPOSED.values(), CANDIDATES)])
    clear(top, CANDIDATES)
    with disk.naming(top / PROPOSED[FOLDER]):
        (top / PROPOSED[FOLDER]).mkdir()
    for name in files.keys() - {INDEX, ARCHIVE}:
        disk.write(top / PROPOSED[FOLDER] / name.partition("/")[2], files[name], _mode(top / name))
    written = [f"{PROPOSED[FOLDER]}/", PROPOSED[INDEX]]
    if files.get(ARCHIVE) != source.files.get(ARCHIVE):
        disk.write(top / PROPOSED[ARCHIVE], files[ARCHIVE], _mode(top / ARCHIVE))
        written.append(PROPOSED[ARCHIVE])
    if promotions:
        disk.write(top / CANDIDATES, promotions, None)
        written.append(CANDIDATES)
    index, summary = decode(files[INDEX]), _summary(compaction, source.fingerprint)
    if not index.codec.startswith("utf"):
        summary = summary.replace("→", "->").encode("ascii", "backslashreplace").decode()
    disk.write(top / PROPOSED[INDEX], index.spliced([(0, 0, summary)]), _mode(top / INDEX))
    return tuple(written)


def read(top: Path) -> Proposed:
    """Where a file goes follows from where it lies in the proposal. No text in it can name a path."""
    if not os.path.lexists(top / PROPOSED[INDEX]) or not os.path.isdir(top / PROPOSED[FOLDER]):
        raise Refused(f"{top} has no proposal to accept; run `memory-hygiene compact` first")
    if linked := [name for name in PROPOSED.values() if os.path.islink(top / name)]:
        raise Refused(f"{top / linked[0]} is a symlink, so it is not accepted")
    summary, index = _summary_of(top)
    files, unreadable = read_folder(top / PROPOSED[FOLDER])
    for name, why in unreadable.items():
        raise Refused(f"{top / PROPOSED[FOLDER] / name.partition('/')[2]} is not accepted: {why}")
    if (archive := swap.current(top / PROPOSED[ARCHIVE])) is not None:
        files[ARCHIVE] = archive
    commit = re.search(r"^Source: ([0-9a-f]{40,64})$", summary, re.M)
    fingerprint = re.search(r"^Fingerprint: (\w+)$", summary, re.M)
    if not (commit and fingerprint):
        raise Refused(f"{top / PROPOSED[INDEX]} names no source commit; commit the store, then compact again")
    return Proposed(commit[1], fingerprint[1], files | {INDEX: index})


def clear(top: Path, *also: str) -> None:
    for path in (top / name for name in (PROPOSED[INDEX], PROPOSED[ARCHIVE], PROPOSED[FOLDER], *also)):
        with disk.naming(path, "removed"):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def _mode(file: Path) -> int | None:
    """The copy of a private file is private."""
    return file.stat().st_mode & 0o777 | 0o600 if file.exists() else None


def _summary(compaction: Compaction, fingerprint: str) -> str:
    before, after = compaction.before, compaction.after
    lines = (
        f"Source: {compaction.commit or 'none'}",
        f"Fingerprint: {fingerprint}",
        f"Input: {before.pages} pages, {before.page_bytes + before.index_bytes} bytes",
        f"Classes: {', '.join(f'{kind} {count}' for kind, count in compaction.classes.items() if count) or 'none'}",
        f"Overlaps: {', '.join(f'{file} {count}' for file, count in compaction.overlaps.items()) or 'none'}",
        f"Pages: {before.pages} → {after.pages}, {'within' if compaction.fits else 'over'} the ceiling of {CEILING}",
    )
    return _OPENING + "".join(f"{one_line(line)}\n" for line in lines) + "-->\n"


def _summary_of(top: Path) -> tuple[str, bytes]:
    """The opening comment, and the index without it."""
    file = top / PROPOSED[INDEX]
    try:
        index = decode(swap.current(file) or b"")
    except Unreadable as error:
        raise HygieneError(f"{file}: {error}") from error
    summary, closer, _ = index.text.partition("\n-->\n")
    if not (closer and summary.startswith(_OPENING)):
        raise HygieneError(f"{file} does not open with the summary that this version writes; move it away")
    return summary, index.spliced([(0, len(summary + closer), "")])
