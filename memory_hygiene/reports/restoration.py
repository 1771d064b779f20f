"""Says what a restore did, or would do."""

import os
from difflib import unified_diff
from pathlib import Path
from typing import Any, Literal

from memory_hygiene.changes.restore import Restoration
from memory_hygiene.changes.writer import Write
from memory_hygiene.core.cache import Cache
from memory_hygiene.pages import page as pages
from memory_hygiene.pages import secret_pages
from memory_hygiene.reports.summary import plural, printable
from memory_hygiene.text.encoding import decode

_VERBS = {
    "would": ("Would undo", "Would bring back"),
    "will": ("Undoing", "Bringing back"),
    "did": ("Undid", "Brought back"),
}


def headline(restoration: Restoration, tense: Literal["would", "will", "did"]) -> str:
    if restoration.repeated:
        return printable(f"Nothing was done: another restore has just undone {restoration.what}")
    undo, bring = _VERBS[tense]
    count = len(restoration.writes) + len(restoration.symlinks)
    return printable(f"{undo if restoration.undoes else bring} {restoration.what}: {plural(count, 'file')}")


def as_text(restoration: Restoration, *, preview: bool) -> str:
    lines = [headline(restoration, "would" if preview else "did")]
    diffs = _diffs(restoration) if preview else {}
    changed = [(_verb(each), each.path) for each in restoration.writes]
    changed += [("link", path) for path, _ in restoration.symlinks]
    if changed:
        folder = os.path.commonpath([path.parent for _, path in changed])
        lines.append(f"In {folder}:")
        for verb, path in changed:
            lines += [f"  {verb} {path.relative_to(folder)}", diffs.get(path, "")]
    if restoration.reopened:
        lines.append(f"{plural(restoration.reopened, 'proposal is', 'proposals are')} pending again.")
    lines += [f"Kept: {line}" for line in restoration.kept]
    lines += [f"Left alone: {root}, which is another project's; name it with --root" for root in restoration.elsewhere]
    return printable("\n".join(filter(None, lines))) + "\n"


def as_data(restoration: Restoration, *, preview: bool) -> dict[str, Any]:
    diffs = _diffs(restoration)
    files = [{"path": each.path, "action": _verb(each), "diff": diffs[each.path]} for each in restoration.writes]
    files += [{"path": path, "action": "link", "diff": ""} for path, _ in restoration.symlinks]
    data = {"restored": restoration.what, "preview": preview, "files": files, "kept": restoration.kept}
    return data | {
        "elsewhere": restoration.elsewhere,
        "repeated": restoration.repeated,
        "reopened": restoration.reopened,
    }


def _verb(write: Write) -> str:
    return "create" if write.before is None else "remove" if write.after is None else "revert"


def _diffs(restoration: Restoration) -> dict[Path, str]:
    """A secret can stand bare in a trimmed piece or another version, so what any of them shows is masked in all."""
    versions = [(write.path, write.before or b"", write.after or b"") for write in restoration.writes]
    with Cache() as cache:
        known = secret_pages.values(restoration.secret_pages, cache)
    for path, *sides in versions:
        for page in (pages.parse(path, data) for data in sides):
            known |= {decode(page.data).text[start:end]: kind for kind, start, end in page.secrets}

    def lines(path: Path, data: bytes) -> list[str]:
        return pages.parse(path, data, known=known).text.splitlines()

    return {
        path: "\n".join([*unified_diff(lines(path, old), lines(path, new), lineterm="", n=1)][2:])
        for path, old, new in versions
    }
