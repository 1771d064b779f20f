"""The way back: undoing a change, or bringing back a snapshot. Both keep what was written since."""

import logging
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from memory_hygiene.changes import archive, bounds, journal, restore_plans, snapshot, swap, writer
from memory_hygiene.changes.journal import Record
from memory_hygiene.changes.merge import merge
from memory_hygiene.changes.restore_scope import RestoreScope
from memory_hygiene.changes.writer import Write, Writer
from memory_hygiene.core import disk, ignoring
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.roots import enumerate_roots
from memory_hygiene.pages import links, secret_pages
from memory_hygiene.pages import page as pages
from memory_hygiene.state import redacted
from memory_hygiene.state.folder import is_foreign
from memory_hygiene.text.encoding import decode

log = logging.getLogger(__name__)
_NEW_TEXT = ("remember", "save")  # what these changes wrote exists nowhere else


@dataclass(frozen=True)
class Restoration:
    """What a restore would do."""

    what: str
    roots: tuple[Path, ...]
    writes: tuple[Write, ...]
    kept: tuple[str, ...] = ()  # what stays as it is, and why
    undoes: Record | None = None
    symlinks: tuple[tuple[Path, str], ...] = ()
    elsewhere: tuple[Path, ...] = ()  # other projects' roots in the same change or snapshot, which are left alone
    secret_pages: tuple[Path, ...] = ()  # whose secrets its diffs must mask
    repeated: bool = False  # another restore undid the change after this one was asked for, so nothing is done
    reopened: int = 0  # how many proposals are pending again


def restore(
    settings: Settings,
    name: str = "",
    only: Sequence[str] = (),
    *,
    preview: bool = False,
    roots: Sequence[str] = (),
    asked_at: float | None = None,
    announce: Callable[[Restoration], None] = lambda _: None,
) -> Restoration:
    """Undoes this project's last change; or brings back a named snapshot, or only some pages of it."""
    state_dir, scope = settings.state_dir, RestoreScope(settings, roots)
    with nullcontext() if preview else writer.locked(state_dir) as held:
        left = held.undid if held else journal.unfinished(state_dir)
        if name or only:
            restoration = _from_snapshot(settings, scope, name, only)
        elif left and left.state != "done" and scope.in_change(left, _changed_roots(left), foreign=False):
            # That is the change to undo; going one further back would surprise.
            return Restoration(f"the interrupted {left.kind} {left.id}", (), (), undoes=left)
        else:
            restoration = _last_change(state_dir, scope, asked_at)
        listed = enumerate_roots(restoration.roots, settings) if restoration.roots else ()
        restoration = replace(restoration, secret_pages=secret_pages.among(listed) + redacted.pages(state_dir))
        if held is None or restoration.repeated:
            return restoration
        announce(restoration)
        with held.widened(restoration.roots) as wide:
            if restoration.undoes and restoration.undoes.kind in _NEW_TEXT and restoration.writes:
                taken = snapshot.take(listed, state_dir)
                log.warning("What this takes out is kept: `memory-hygiene restore %s` brings it back", taken.path.name)
            _carry_out(wide, restoration)
            return replace(restoration, reopened=_reopen(state_dir, restoration))


def _reopen(state_dir: Path, done: Restoration) -> int:
    """Memory is back by now, so a plan that cannot be written does not fail the restore."""
    try:
        return restore_plans.reopen(state_dir, done.roots, done.writes, done.undoes)
    except HygieneError as error:
        log.warning("%s. What was undone may not be pending; `memory-hygiene run` proposes it again.", error)
        return 0


def _last_change(state_dir: Path, scope: RestoreScope, asked_at: float | None) -> Restoration:
    """The newest change that still stands, so that each restore goes one step further back."""
    undone: dict[tuple[str, Path], float] = {}  # a change and one of its roots -> when
    others: dict[Path, None] = {}
    for record in journal.history(state_dir):
        file = journal.record_file(state_dir, record)
        if record.undoes:
            undone |= {(record.undoes, root): file.stat().st_mtime for root in record.roots}
            continue
        changed, foreign = _changed_roots(record) or set(record.roots), is_foreign(file)
        own = scope.in_change(record, changed, foreign=foreign)
        if asked_at and any(undone.get((record.id, root), 0) > asked_at for root in own):
            return Restoration(_described(record, own), (), (), repeated=True)
        standing = {root for root in changed if (record.id, root) not in undone}
        if own & standing:
            bounds.check(record, file, foreign=foreign)
            return replace(_undoing(state_dir, record, own & standing), elsewhere=tuple(sorted(standing - own)))
        others |= dict.fromkeys(sorted(standing))
    hint = f"; other changes were to {', '.join(map(str, list(others)[:3]))}: name one with --root" if others else ""
    raise HygieneError(
        f"there is no change to undo for {scope} in {state_dir}{hint}; `restore --list` shows the snapshots"
    )


def _changed_roots(record: Record) -> set[Path]:
    return {root for step in record.steps for root in bounds.owners(step.path, record.roots)}


def _described(record: Record, roots: Collection[Path]) -> str:
    return f"the {record.kind} {record.id} in {', '.join(map(str, sorted(roots)))}"


def _from_snapshot(settings: Settings, scope: RestoreScope, name: str, only: Sequence[str]) -> Restoration:
    state_dir = settings.state_dir
    named = state_dir / name if os.path.isfile(state_dir / name) else settings.cwd / name
    for file in [named] if name else snapshot.listed(state_dir):
        contents, foreign = snapshot.open_snapshot(file), is_foreign(file)
        held = [root.path for root in contents.roots]
        own = scope.in_snapshot(held, foreign=foreign, by_name=bool(name))
        # A page that is given by its path is meant, whichever project it is in.
        told = set() if foreign else {_exact(page, settings.cwd) for page in only}
        files = {
            path: member
            for path, member in contents.files.items()
            if (path in told or bounds.owners(path, held) & own or (not foreign and any(map(path.is_relative_to, own))))
            and (not foreign or (not member.link and any(bounds.covers(root, path) for root in own)))
        }
        matches = [_matching(page, files, settings.cwd) for page in only]
        if all(matches) and (files or own):
            restoration = _bringing_back(state_dir, file.name, contents, set(filter(None, matches)) or files)
            return replace(restoration, elsewhere=() if only else tuple(root for root in held if root not in own))
    wanted = " and ".join(only) or "memory"
    lacks = f"{name} does not hold" if name else "no snapshot holds"
    raise HygieneError(f"{lacks} {wanted} of {scope}; name other memory with --root")


def _exact(page: str, cwd: Path) -> Path:
    return Path(os.path.realpath((cwd / page).parent), Path(page).name)


def _matching(page: str, files: Collection[Path], cwd: Path) -> Path | None:
    if (exact := _exact(page, cwd)) in files:
        return exact
    tail = Path(page).parts
    found = [path for path in files if path.parts[-len(tail) :] == tail]
    if len(found) > 1:
        raise HygieneError(f"{page} could be {' or '.join(map(str, found))}; give more of its path")
    return found[0] if found else None


def _undoing(state_dir: Path, record: Record, roots: Collection[Path]) -> Restoration:
    """The part of a change that lies in these of its roots."""
    copies = writer.images(state_dir, record)
    writes, stuck = [], list[Path]()
    others = set(record.roots).difference(roots)
    for step in reversed(record.steps):
        if others and bounds.owners(step.path, record.roots) <= others:
            continue
        # While a page cannot be put back whole, the archive holds the only copy of its text.
        if archive.FOLDER in step.path.parts and any(step.path.name.startswith(page.stem) for page in stuck):
            continue
        if step.path.name == ignoring.FILE and stuck:
            continue
        now, before = swap.current(step.path), copies.get(step.before)
        merged, whole = merge(copies.get(step.after), before, now)
        if not whole:
            stuck.append(step.path)
        if merged != now:
            mode, mtime_ns = (step.mode, step.mtime_ns) if merged == before else (None, None)
            writes.append(Write(step.path, now, merged, mode if now is None else None, mtime_ns))
    kept = tuple(f"{path} was rewritten since, and keeps what was written there" for path in stuck)
    return Restoration(_described(record, roots), tuple(sorted(roots)), tuple(writes), kept, record)


def _bringing_back(state_dir: Path, name: str, contents: snapshot.Contents, wanted: Collection[Path]) -> Restoration:
    """Newer pages stay, with their index lines. A page that someone has changed since is archived first."""
    ours = _our_versions(state_dir, contents)
    # A database's files only make sense together, and its program may have them open.
    databases = (root for root in contents.roots if root.layout in LAYOUTS and LAYOUTS[root.layout].virtual)
    in_use = {root.path for root in databases if snapshot.files_of(root)}
    copies: dict[Path, Write] = {}
    writes, kept, symlinks = [], [], []
    for path, member in contents.files.items():
        holders = (root for root in contents.roots if root.holds(path))
        root = max(holders, key=lambda root: (root.index == path, not root.single_file, len(root.path.parts)))
        if path not in wanted or (member.link and os.path.islink(path)):
            continue
        if Path(os.path.realpath(path)) != path or (member.link and path.exists()) or path.is_dir():
            kept.append(f"{path} is now another kind of file, or lies behind a symlink, and was left alone")
        elif member.link:
            symlinks.append((path, member.link))
        elif (now := swap.current(path)) != member.data and root.path in in_use:
            kept.append(f"{path} belongs to another program's database; stop that program, then take it out with tar")
        elif now != member.data:
            data = _with_newer_lines(root, member.data, now, contents) if now and path == root.index else member.data
            if now is not None and data != now and (path, pages.digest_of(now)) not in ours:
                place = archive.free_place(root, path, copies, ".before-restore")
                copies[place] = Write(place, None, now, member.mode, copy_of=path)
            if data != now:
                writes.append(Write(path, now, data, member.mode, member.mtime * 10**9))
    roots = tuple(root.path for root in contents.roots if any(map(root.holds, wanted)))
    return Restoration(name, roots, (*copies.values(), *writes), tuple(kept), symlinks=tuple(symlinks))


def _our_versions(state_dir: Path, contents: snapshot.Contents) -> set[tuple[Path, str]]:
    """Each path and digest that follows from the snapshot by our repairs alone, and so holds nobody's newer text."""
    versions = {(path, pages.digest_of(member.data)) for path, member in contents.files.items()}
    for record in reversed(list(journal.history(state_dir))):
        if record.kind in ("stamp", "apply", "compact", "undo"):
            versions.update([(step.path, step.after) for step in record.steps if (step.path, step.before) in versions])
    return versions


def _carry_out(held: Writer, restoration: Restoration) -> None:
    if undone := restoration.undoes:
        held.commit("undo", restoration.writes, undoes=undone.id)
    elif restoration.writes:
        held.commit("restore", restoration.writes)
    for path, target in restoration.symlinks:
        with disk.naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            os.symlink(target, path)


@contextmanager
def undone_on_failure(held: Writer, record: Record | None) -> Iterator[None]:
    """Takes a change back if what follows it fails."""
    try:
        yield
    except Exception:
        if record:
            _carry_out(held, _undoing(held.state_dir, record, record.roots))
        raise


def prunable(state_dir: Path, keep: int) -> list[Path]:
    """Snapshots beyond the newest `keep`, and the journal of the changes before the oldest that stays."""
    if keep < 1:
        raise HygieneError("the newest snapshot is never pruned; keep at least 1")
    files = snapshot.listed(state_dir)[keep:]
    history = list(journal.history(state_dir))
    cut = next((number for number, record in enumerate(history) if record.snapshot in files), len(history))
    for record in history[max(cut, 1) :]:
        files += [journal.record_file(state_dir, record), journal.images_file(state_dir, record)]
        files += filter(os.path.lexists, [journal.settled_file(state_dir, record)])
    return files


def _with_newer_lines(root: Root, old: bytes, now: bytes, contents: snapshot.Contents) -> bytes:
    assert root.index
    index, then = pages.parse(root.index, now), pages.parse(root.index, old)
    if index.problem or then.problem:
        return old
    newer = [Path(os.path.normpath(root.index.parent / link.target)) for link in links.find(index)]
    lines = decode(now).text.split("\n")
    numbers = {
        index.line_of(link.start)
        for link, target in zip(links.find(index), newer, strict=True)
        if root.holds(target) and target not in contents.files and os.path.exists(target)
    }
    added = "".join(f"{lines[number - 1]}\n" for number in sorted(numbers) if index.lines[number - 1] not in then.lines)
    gap = "\n" if added and then.text and not then.text.endswith("\n") else ""
    return decode(old).spliced([(len(then.text), len(then.text), gap + added)])
