"""The files that a change to a root may touch. A plan or a journal record that names another is not acted on."""

import os
from collections.abc import Iterable
from pathlib import Path

from memory_hygiene.changes import archive
from memory_hygiene.changes.journal import Record
from memory_hygiene.core import ignoring
from memory_hygiene.core.errors import Refused
from memory_hygiene.layouts.base import INDEX
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.layouts.four_tier.format import EVENTS
from memory_hygiene.layouts.instructions import Instructions
from memory_hygiene.pages.page import SUFFIXES

_BESIDE = (INDEX.lower(), ARCHIVE.lower())
_OF_ANY_FILE = ("restore", "compact")  # these also move what is kept beside the pages


def covers(root: Path, path: Path, *, pages_only: bool = True) -> bool:
    """Whether the path is in the root and not hidden there, is an index beside it, or is in its archive."""
    if Path(os.path.realpath(path)) != path:
        return False
    if path == root or (path.parent == root.parent and path.name.lower() in _BESIDE):
        return True
    if any(map(path.is_relative_to, archive.possible_folders(root))):
        is_copy = _is_page(path, ".txt") or path.name == ignoring.FILE or path.name.startswith(root.name)
        return ".git" not in path.parts and (is_copy or not pages_only)
    if not path.is_relative_to(root) or any(part.startswith(".") for part in path.relative_to(root).parts):
        return False
    return not pages_only or _is_page(path, *Instructions().suffixes(root))


def _is_page(path: Path, *more: str) -> bool:
    """Only some folders of rules have `.txt` pages. Elsewhere such a file may be `requirements.txt`."""
    return path.name.lower().endswith((*SUFFIXES, Path(EVENTS).suffix, *more))


def owners(path: Path, roots: Iterable[Path]) -> set[Path]:
    """Of nested roots, the inner one."""
    found = {root for root in roots if covers(root, path, pages_only=False)}
    return {root for root in found if not any(root in other.parents for other in found if path.is_relative_to(other))}


def check(record: Record, file: Path, *, foreign: bool) -> None:
    pages_only = foreign or record.kind not in _OF_ANY_FILE
    for step in record.steps:
        if not any(covers(root, step.path, pages_only=pages_only) for root in record.roots):
            raise Refused(f"{file} names {step.path}, which is not a plain file of the memory that it records")
    written = [step.path for step in record.steps]
    if stray := [folder for folder in record.folders if not any(folder in path.parents for path in written)]:
        raise Refused(f"{file} names {stray[0]}, which holds none of the files that it records")
