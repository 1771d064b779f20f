"""Shows edits as a unified diff of the masked text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memory_hygiene.changes.edits import located, spliced
from memory_hygiene.model import Append, Archive, Edit, Splice
from memory_hygiene.pages.page import Page

_CONTEXT = 1


def diff_of(edits: Iterable[Edit], pages: Mapping[Path, Page], folder: Path) -> str:
    by_path: dict[Path, list[Edit]] = {}
    for edit in edits:
        by_path.setdefault(edit.path, []).append(edit)
    lines: list[str] = []
    for path, own in by_path.items():
        page, name = pages.get(path) or Page(path), os.path.relpath(path, folder)
        if any(isinstance(edit, Archive) for edit in own):
            old = _lines(page.text)
            lines += [f"--- a/{name}", "+++ (moved to the archive)", f"@@ -1,{len(old)} +0,0 @@"]
            lines += (f"-{line}" for line in old)
            continue
        lines += [f"--- a/{name}", f"+++ b/{name}"]
        lines += _hunks(page, [located(page, edit) for edit in own if isinstance(edit, Splice)])
        if added := [line for edit in own if isinstance(edit, Append) for line in _lines(edit.text)]:
            last = len(page.lines) - (not page.lines[-1])
            lines += [f"@@ -{last},0 +{last + 1},{len(added)} @@", *(f"+{line}" for line in added)]
    return "".join(f"{line}\n" for line in lines)


def _hunks(page: Page, splices: list[Splice]) -> Iterator[str]:
    """Compares only the lines around each edit, so that a long index costs no more than a short one."""
    windows: list[tuple[int, int, list[Splice]]] = []
    for splice in sorted(splices, key=lambda each: each.start):
        first = max(1, page.line_of(splice.start) - _CONTEXT)
        last = min(len(page.lines), page.line_of(max(splice.start, splice.end - 1)) + _CONTEXT)
        if windows and first <= windows[-1][1] + 1:
            first, reached, own = windows.pop()
            own.append(splice)
            windows.append((first, max(reached, last), own))
        else:
            windows.append((first, last, [splice]))
    grown = 0
    for first, last, own in windows:
        from difflib import SequenceMatcher

        start, end = page.line_span(first, last)
        old, new = _lines(page.text[start:end]), _lines(spliced(page.text[start:end], own, start))
        yield f"@@ -{first},{len(old)} +{first + grown},{len(new)} @@"
        grown += len(new) - len(old)
        for tag, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
            yield from (f"+{line}" for line in new[new_from:new_to] if tag != "equal")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
