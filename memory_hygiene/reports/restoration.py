"""Says what a restore did, or would do."""

from __future__ import annotations

from difflib import unified_diff
from typing import Any

from memory_hygiene.changes.restore import Restoration
from memory_hygiene.changes.writer import Write
from memory_hygiene.pages import page as pages
from memory_hygiene.reports.summary import plural, printable


def as_text(restoration: Restoration, *, preview: bool) -> str:
    verb = ("Would undo", "Undid") if restoration.undoes else ("Would bring back", "Brought back")
    count = len(restoration.writes) + len(restoration.symlinks)
    lines = [f"{verb[not preview]} {restoration.what}: {plural(count, 'file')}"]
    for write in restoration.writes:
        lines += [f"  {_verb(write)} {write.path}", *([_diff(write)] if preview else [])]
    lines += [f"  link {path}" for path, _ in restoration.symlinks]
    lines += [f"Kept: {line}" for line in restoration.kept]
    return printable("\n".join(filter(None, lines))) + "\n"


def as_data(restoration: Restoration, *, preview: bool) -> dict[str, Any]:
    files = [{"path": each.path, "action": _verb(each), "diff": _diff(each)} for each in restoration.writes]
    files += [{"path": path, "action": "link", "diff": ""} for path, _ in restoration.symlinks]
    return {"restored": restoration.what, "preview": preview, "files": files, "kept": restoration.kept}


def _verb(write: Write) -> str:
    return "create" if write.before is None else "remove" if write.after is None else "revert"


def _diff(write: Write) -> str:
    old, new = (pages.parse(write.path, data or b"").text.splitlines() for data in (write.before, write.after))
    return "\n".join(list(unified_diff(old, new, lineterm="", n=1))[2:])
