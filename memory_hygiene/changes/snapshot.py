"""Snapshots: a tarball of every root, taken before anything changes."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memory_hygiene.changes import tarballs
from memory_hygiene.changes.tarballs import Member
from memory_hygiene.core import disk
from memory_hygiene.core.errors import HygieneError, Unreadable
from memory_hygiene.core.model import Root
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.state.records import VERSION, key_of
from memory_hygiene.text.encoding import read_bytes

_MANIFEST = "manifest.json"
_NAME = "memory_snapshot_%Y%m%d-%H%M%S.tgz"


class Contents(NamedTuple):
    roots: tuple[Root, ...]
    files: dict[Path, Member]  # by where each came from


@dataclass(frozen=True)
class Snapshot:
    path: Path
    started: float
    unreadable: tuple[Path, ...] = ()  # left out; what cannot be read is never changed either


def take(roots: Iterable[Root], state_dir: Path) -> Snapshot:
    """Call with the state lock held."""
    when, started, unreadable = datetime.now(), time.time(), list[Path]()
    if earlier := listed(state_dir):
        # Names must not collide and must sort by time, also within one second or after the clock is set back.
        when = max(when, datetime.strptime(earlier[0].name, _NAME) + timedelta(seconds=1))
    path = state_dir / when.strftime(_NAME)
    tarballs.write(path, _members([root for root in roots if root.state == "EXISTS"], state_dir, unreadable))
    return Snapshot(path, started, tuple(unreadable))


def listed(state_dir: Path) -> list[Path]:
    """Newest first."""
    return sorted(state_dir.glob(f"memory_snapshot_{'[0-9]' * 8}-{'[0-9]' * 6}.tgz"), reverse=True)


def files_of(root: Root) -> list[Path]:
    """Empty for a root that has vanished since it was listed."""
    with disk.naming(root.path, "listed"):
        return LAYOUTS[root.layout].files(root) if os.path.lexists(root.path) else []


def open_snapshot(path: Path) -> Contents:
    """Refuses a tarball that is damaged, or that names a file outside the roots that it records."""
    members = {member.name: member for member in tarballs.read(path)}
    try:
        manifest = json.loads(members.pop(_MANIFEST).data)
        if manifest["format"] > VERSION:
            raise HygieneError(f"{path} is from a newer memory-hygiene; upgrade to read it")
        roots = {each["folder"]: _root(each) for each in manifest["roots"]}
    except (KeyError, ValueError, TypeError) as error:
        raise HygieneError(f"{path} is not a memory-hygiene snapshot: its manifest is missing or damaged") from error
    files = {}
    for name, member in members.items():
        parts = PurePosixPath(name).parts or ("",)
        root = roots.get(parts[0])
        target = root.path.parent.joinpath(*parts[1:]) if root else None
        if not root or not target or Path(os.path.abspath(target)) != target or not root.holds(target):
            raise HygieneError(f"{path} holds {name!r}, which lies outside its recorded roots")
        files[target] = member
    return Contents(tuple(roots.values()), files)


def _root(recorded: dict[str, str]) -> Root:
    path, index, project = (Path(recorded[key]) if recorded[key] else None for key in ("path", "index", "project"))
    if not path or not path.is_absolute() or (index and not index.is_relative_to(path.parent)):
        raise ValueError(path)
    return Root(path, "EXISTS", recorded["layout"], project, index=index, single_file=bool(recorded["single_file"]))


def _members(roots: list[Root], state_dir: Path, unreadable: list[Path]) -> Iterator[Member]:
    fields = ("path", "layout", "project", "index", "single_file")
    recorded = [{"folder": key_of(root.path)} | {name: getattr(root, name) for name in fields} for root in roots]
    yield Member(_MANIFEST, json.dumps({"format": VERSION, "roots": recorded}, indent=1, default=str).encode())
    for root in roots:
        key, above, nested = key_of(root.path), len(root.path.parent.parts), root.path in state_dir.parents
        for file in files_of(root):
            if not root.holds(file) or (nested and file.is_relative_to(state_dir)):
                continue
            name = "/".join((key, *file.parts[above:]))
            if os.path.islink(file):
                yield Member(name, b"", link=os.readlink(file))
                continue
            try:
                data, status = read_bytes(file, tarballs.FILE_BYTES)
            except Unreadable:
                unreadable.append(file)
                continue
            yield Member(name, data, status.st_mode & 0o777, max(0, int(status.st_mtime)))
