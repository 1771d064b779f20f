"""`merge-conflict`: the markers of a merge that nobody resolved."""

import re
from itertools import islice

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, per_page

# A row of `=` alone may underline a title, and one of `>` or `<` may be a rule.
_MARKER = r"(?m)^(?:<{7,32}|>{7,32}|\|{7,32}) (?![ <>|]).*|^<{7}$"


def check(memory: Memory) -> Results:
    marked = (page for page in memory.texts if any(sign * 7 in page.text for sign in "<>|"))
    return Results(tuple(finding for page in marked for finding in _of_page(page)))


@per_page
def _of_page(page: Page) -> list[Finding]:
    outline, opened, findings = page.outline, False, []
    for marker in re.finditer(_MARKER, page.text):
        block = outline.block_at(marker.start())
        near = [*islice(outline.lead_ins(block), 2), block.heading] if block and block.kind == "code" else []
        is_example = any("conflict" in outline.text_of(each).lower() for each in near if each)
        if not is_example and (not opened or marker[0][0] == "<"):
            message = "a merge conflict was left unresolved, so the agent reads both sides"
            fix = "Keep the side that is right, and remove the markers."
            line, text = page.line_of(marker.start()), marker[0]
            findings.append(Finding("merge-conflict", "error", page.path, line, text[:60], message, text[:200], fix))
        opened = marker[0][0] != ">"
    return findings
