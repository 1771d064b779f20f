"""Shows edits as a unified diff of the masked text."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memory_hygiene.changes.edits import located, spliced
from memory_hygiene.core.model import Append, Archive, Edit, Splice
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
    grown = 0
    for first, last, own in _windows(page, sorted(splices, key=lambda each: each.start), _CONTEXT):
        lines, done = list[str](), first
        for start, end, touching in _windows(page, own, 0):
            lines += [f" {line}" for line in page.lines[done - 1 : start - 1]]
            lines += _compared(page, start, end, touching)
            done = end + 1
        if done <= last:
            lines += [f" {line}" for line in _lines(page.text[slice(*page.line_span(done, last))])]
        old, new = (sum(line[0] != sign for line in lines) for sign in "+-")
        yield f"@@ -{first},{old} +{first + grown},{new} @@"
        yield from lines
        grown += new - old


def _windows(page: Page, splices: list[Splice], context: int) -> list[tuple[int, int, list[Splice]]]:
    """Runs of lines, first and last, each with the splices that it holds."""
    windows: list[tuple[int, int, list[Splice]]] = []
    for splice in splices:
        # Replacing a line break may join the next line to this one, so without context that line is taken too.
        reach = max(splice.start, splice.end - context)
        first, last = max(1, page.line_of(splice.start) - context), min(len(page.lines), page.line_of(reach) + context)
        own: list[Splice] = []
        if windows and first <= windows[-1][1] + context:
            first, reached, own = windows.pop()
            last = max(last, reached)
        own.append(splice)
        windows.append((first, last, own))
    return windows


def _compared(page: Page, first: int, last: int, splices: list[Splice]) -> Iterator[str]:
    start, end = page.line_span(first, last)
    old, new = _lines(page.text[start:end]), _lines(spliced(page.text[start:end], splices, start))
    for tag, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, old, new).get_opcodes():
        yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
        yield from (f"+{line}" for line in new[new_from:new_to] if tag != "equal")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
