"""What the gates learn from the disk, independently of the tasks that they check."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.changes import archive, journal
from memory_hygiene.changes.apply import Applied
from memory_hygiene.changes.compose import is_redaction
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Append, Entry, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.roots import relist
from memory_hygiene.pages import page as pages
from memory_hygiene.text.encoding import read_bytes

_TICK = 0.02  # file times come from a coarser clock than time.time()


@dataclass(frozen=True)
class Recount:
    """A fresh listing, less what provably happened since the root was listed."""

    root: Root
    set_aside: tuple[Path, ...] = ()  # pages that appeared or vanished meanwhile


@dataclass(frozen=True)
class Departure:
    page: Path
    digest: str
    archived: bool  # whether the archive holds these very bytes, less what was redacted


def recount(roots: Sequence[Root], settings: Settings) -> list[Recount]:
    fresh = {root.path: root for root in relist(roots, settings)}
    return [_recount(root, fresh.get(root.path, root)) for root in roots]


def rostered(fresh: Iterable[Recount], entries: Iterable[Entry]) -> list[Path]:
    """The files that the roster must have a row for: every page, and an index that was found to age."""
    rows = {entry.path for entry in entries}
    roots = [each.root for each in fresh]
    indexes = [root.index for root in roots if root.index and root.index in rows]
    return [*(page for root in roots for page in root.pages), *indexes]


def changed_since(path: Path, when: float) -> bool:
    """By the file system's own change time, which programs cannot set. For a missing path, its folder's."""
    status = os.lstat(next(place for place in (path, *path.parents) if os.path.lexists(place)))
    return max(status.st_ctime, status.st_mtime if os.name == "nt" else 0) >= when - _TICK


def departures(applied: Applied, roots: Iterable[Root], state_dir: Path) -> list[Departure]:
    """The pages that the journal on disk says have left these roots."""
    record = applied.record and journal.find(state_dir, applied.record.id)
    if not record:
        return []
    found, owners = [], {each.id: each.root for each in applied.accepted}
    # Of nested roots, a page leaves the one whose proposal moved it.
    moved_from = {page: owners.get(name) for page, name in applied.archived.items()}
    redacted = applied.copies if any(map(is_redaction, applied.accepted)) else {}
    for root in roots:
        folder = archive.folder_of(root)
        held = {_digest_now(step.path) for step in record.steps if step.path.is_relative_to(folder)}
        for step in record.steps:
            if not step.after and root.holds(step.path) and moved_from.get(step.path) in (None, root.path):
                digest = redacted[step.path].digest if step.path in redacted else step.before
                found.append(Departure(step.path, digest, digest in held))
    return found


def _digest_now(path: Path) -> str:
    try:
        return pages.digest_of(read_bytes(path)[0])
    except Unreadable:
        return ""


def changes(applied: Applied, roots: Collection[Root], left: Sequence[Departure]) -> dict[str, int]:
    """The log's counts of changes, from the journal and the files."""
    ours = [each for each in applied.accepted if each.root in {root.path for root in roots}]
    merges = {each.id for each in ours if each.action == "merge"}
    indexing = [each for each in ours if each.action == "index" and each.path not in applied.archived]
    texts = {path: pages.read(path).text for path in {edit.path for each in indexing for edit in each.edits}}
    return {
        "demoted_to_archive": sum(each.archived for each in left),
        "orphans_indexed": sum(
            all(edit.text.strip() in texts[edit.path] for edit in each.edits if isinstance(edit, Append))
            for each in indexing
        ),
        "merged": sum(applied.archived.get(each.page) in merges for each in left),
        "hard_deleted": sum(not each.archived for each in left),
    }


def _recount(then: Root, now: Root) -> Recount:
    if now.state != then.state:
        return Recount(then, (then.path,)) if changed_since(then.path, then.listed_at) else Recount(now)
    if now.pages == then.pages:
        return Recount(now)
    database = LAYOUTS[now.layout].files(now) if LAYOUTS[now.layout].virtual else []
    database_moved = any(changed_since(file, then.listed_at) for file in database)

    def moved(page: Path) -> bool:
        folders = (folder for folder in page.parents if now.path in folder.parents)
        a_record = database_moved and not os.path.lexists(page)
        return a_record or any(changed_since(place, then.listed_at) for place in (page, *folders))

    set_aside = set(filter(moved, set(now.pages) ^ set(then.pages)))
    listed = tuple(set(now.pages) ^ set_aside)
    return Recount(replace(now, pages=listed, entries=len(listed)), tuple(sorted(set_aside)))
