"""Says what a restore did, or would do."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import unified_diff
from pathlib import Path
from typing import Any

from memory_hygiene.changes.restore import Restoration
from memory_hygiene.changes.writer import Write
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.encoding import decode
from memory_hygiene.reports.summary import plural, printable


def as_text(restoration: Restoration, *, preview: bool) -> str:
    verb = ("Would undo", "Undid") if restoration.undoes else ("Would bring back", "Brought back")
    count = len(restoration.writes) + len(restoration.symlinks)
    lines = [f"{verb[not preview]} {restoration.what}: {plural(count, 'file')}"]
    diffs = _diffs(restoration.writes) if preview else {}
    for write in restoration.writes:
        lines += [f"  {_verb(write)} {write.path}", diffs.get(write.path, "")]
    lines += [f"  link {path}" for path, _ in restoration.symlinks]
    lines += [f"Kept: {line}" for line in restoration.kept]
    return printable("\n".join(filter(None, lines))) + "\n"


def as_data(restoration: Restoration, *, preview: bool) -> dict[str, Any]:
    diffs = _diffs(restoration.writes)
    files = [{"path": each.path, "action": _verb(each), "diff": diffs[each.path]} for each in restoration.writes]
    files += [{"path": path, "action": "link", "diff": ""} for path, _ in restoration.symlinks]
    return {"restored": restoration.what, "preview": preview, "files": files, "kept": restoration.kept}


def _verb(write: Write) -> str:
    return "create" if write.before is None else "remove" if write.after is None else "revert"


def _diffs(writes: Sequence[Write]) -> dict[Path, str]:
    """A secret can stand bare in a trimmed piece or another version, so what any of them shows is masked in all."""
    sides = [[pages.parse(write.path, data or b"") for data in (write.before, write.after)] for write in writes]
    known = {
        decode(page.data).text[start:end]: page.text[start:end]
        for pair in sides
        for page in pair
        for _, start, end in page.secrets
    }

    def lines(page: pages.Page) -> list[str]:
        text = page.text
        for value in sorted(known, key=len, reverse=True):
            text = text.replace(value, known[value])
        return text.splitlines()

    return {old.path: "\n".join([*unified_diff(lines(old), lines(new), lineterm="", n=1)][2:]) for old, new in sides}
