"""Says when our own edits make the agent load less of its index."""

from collections.abc import Iterable

from memory_hygiene.changes.edits import located, spliced
from memory_hygiene.core.model import Append, Edit, Splice
from memory_hygiene.pages import index_limit
from memory_hygiene.pages.page import Page


def warning(index: Page, edits: Iterable[Edit]) -> str:
    """Empty unless the index loads whole now, and would not after the edits. Otherwise `index-overflow` has said it."""
    own = [edit for edit in edits if edit.path == index.path]
    splices = [located(index, edit) for edit in own if isinstance(edit, Splice)]
    appended = "".join(edit.text for edit in own if isinstance(edit, Append))
    added = appended + "".join(each.text for each in splices)
    most = index.text + added
    if not added or (most.count("\n") < index_limit.LINES - 1 and index_limit.units(most) < index_limit.UNITS):
        return ""
    if index_limit.lost(index.text, index.body_start):
        return ""
    lost = index_limit.lost(spliced(index.text, splices).removesuffix("\n") + "\n" + appended, index.body_start)
    lines = "line" if lost == 1 else f"{lost} lines"
    return f"this takes {index.path.name} over its limit: the agent will not load its last {lines}" if lost else ""
