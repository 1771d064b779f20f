"""G4: the tarball reopens, spans every existing root, and holds each file about to change as it is now."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.expectations.row_conditions import Column

from memory_hygiene.changes.snapshot import Contents, Snapshot, files_of, open_snapshot
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Root
from memory_hygiene.expectations.gate import Gate, has_rows
from memory_hygiene.pages.page import digest_of
from memory_hygiene.pipeline.measure import changed_since

_SAYS = {
    "tarball": "the tarball reopens",
    "root": "the tarball spans every existing root",
    "file": "the tarball holds each file about to change, with the hash that it has now",
}


class PlannedChange(Protocol):
    @property
    def changes_files(self) -> bool: ...

    def touched(self) -> Mapping[Path, str]:
        """The digest, as just read, of each existing file that is about to change."""


def gate(snapshot: Snapshot | None, roots: Sequence[Root], composed: PlannedChange) -> Gate:
    roots = [root for root in roots if root.state == "EXISTS"] if snapshot else []
    rows = [("tarball", "none", "reopens" if composed.changes_files else "not needed", "not needed")]
    contents, touched = Contents((), {}), composed.touched()
    if snapshot:
        try:
            contents, found = open_snapshot(snapshot.path), "reopens"
        except HygieneError as error:
            found = str(error)
        rows = [("tarball", str(snapshot.path), "reopens", found)]
        rows += [("root", str(root.path), "whole", _coverage(root, contents, snapshot)) for root in roots]
    indexes = {root.index for root in roots}
    for path, digest in touched.items():
        held = digest_of(contents.files[path].data) if path in contents.files else "missing"
        # A page that changed is refused by its digest. An index may move on: its edits are bound to their lines.
        moved_on = snapshot and path in indexes and held != digest and changed_since(path, snapshot.started)
        rows.append(("file", str(path), digest, digest if moved_on else held))
    return Gate(
        "G4 snapshot",
        pd.DataFrame(rows, columns=["kind", "subject", "wanted", "found"]),
        [
            has_rows(1 + len(roots) + len(touched), "the tarball, each root and each file were looked at"),
            *(
                gxe.ExpectColumnPairValuesToBeEqual(
                    column_A="wanted", column_B="found", row_condition=Column("kind") == kind, description=says
                )
                for kind, says in _SAYS.items()
            ),
        ],
    )


def _coverage(root: Root, contents: Contents, snapshot: Snapshot) -> str:
    if root.path not in {each.path for each in contents.roots}:
        return "not in the tarball"
    absent = (file for file in files_of(root) if file not in contents.files)
    listed = {*root.pages, root.index} - set(snapshot.unreadable)
    lacking = next((file for file in absent if file in listed and not changed_since(file, snapshot.started)), None)
    return f"lacks {lacking}" if lacking else "whole"
