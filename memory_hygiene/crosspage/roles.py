"""What part a page plays, which decides the checks that fit it."""

import re

from memory_hygiene.core.model import PROTECTED_TYPES
from memory_hygiene.layouts import scope
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page


def is_protected(memory: Memory, page: Page) -> bool:
    return memory.layout.type_of(page) in PROTECTED_TYPES


def is_hub(page: Page) -> bool:
    """A sub-index: most of its lines lead to other pages."""
    if page.text.count(".md") + page.text.count("[[") < 3:
        return False
    lines = [line for line in page.body.split("\n") if line.strip() and line[0] != "#"]
    leading = sum(bool(re.match(r"[\s|*+-]{1,9}\[(?:\[|[^\n]{0,200}?\.md\))", line)) for line in lines)
    return leading >= 3 and leading * 2 > len(lines)


def speaks_now(memory: Memory, page: Page) -> bool:
    """Whether the page offers what it says as current."""
    from memory_hygiene.statements.tense.reader import journal_cue

    return not (
        page.problem or memory.layout.is_superseded(page) or memory.layout.is_journal(page) or journal_cue(page)
    )


def audience(memory: Memory, page: Page) -> str:
    """Empty for the store's own user. Pages kept for different readers may repeat or contradict each other."""
    if not (page.nested("scope") or page.nested("readers") or memory.layout.labelled):
        return ""
    default = scope.of_root(memory.root, memory.settings)
    owner, readers = scope.of_page(page, default, memory.root), scope.field(page, "readers", memory.root)
    return f"{'' if owner == default else owner} {'' if readers == scope.READERS[0] else readers}".strip()
