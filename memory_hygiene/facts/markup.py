"""Whether new words would break the markup that they are written into."""

import re

from memory_hygiene.core.model import Edit, Splice
from memory_hygiene.pages import front
from memory_hygiene.pages.page import Page

_DEFINITION = re.compile(r" {0,3}\[[^\]^][^\]]*\]: +\S+(?: +[\"'(].*)? *")


def survives(page: Page, edit: Edit, *, is_note: bool = False) -> bool:
    if not isinstance(edit, Splice) or not (block := page.outline.block_at(max(edit.start - is_note, 0))):
        return True
    if block.kind == "front":
        old, new = front.parse(page.text), front.parse(page.text[: edit.start] + edit.text + page.text[edit.end :])
        changed = {key for key in (*old.meta, *new.meta) if old.meta.get(key) != new.meta.get(key)}
        # Programs read the other keys, and a note would become part of a name or a path.
        return new.problem in ("", old.problem) and not (is_note and changed - {"description", "summary"})
    if block.kind == "row" and "\n" not in edit.text:
        return edit.text.count("|") <= page.text.count("|", edit.start, edit.end)
    return not (is_note and block.kind != "code" and _DEFINITION.fullmatch(page.lines[page.line_of(edit.start) - 1]))
