"""`merge-conflict`: the markers of a merge that nobody resolved."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page

# A row of `=` alone may underline a title, and one of `>` or `<` may be a rule.
_MARKER = r"(?m)^(?:<{7,32}|>{7,32}|\|{7,32}) (?![ <>|]).*|^<{7}$"


def check(memory: Memory) -> Results:
    return Results(tuple(finding for page in memory.texts for finding in _of_page(page)))


def _of_page(page: Page) -> Iterator[Finding]:
    if not any(sign * 7 in page.text for sign in "<>|"):
        return

    outline, opened = page.outline, False
    for marker in re.finditer(_MARKER, page.text):
        block = outline.block_at(marker.start())
        near = [*islice(outline.lead_ins(block), 2), block.heading] if block and block.kind == "code" else []
        is_example = any("conflict" in outline.text_of(each).lower() for each in near if each)
        if not is_example and (not opened or marker[0][0] == "<"):
            message = "a merge conflict was left unresolved, so the agent reads both sides"
            fix = "Keep the side that is right, and remove the markers."
            line = page.line_of(marker.start())
            yield Finding("merge-conflict", "error", page.path, line, marker[0][:60], message, marker[0][:200], fix)
        opened = marker[0][0] != ">"
