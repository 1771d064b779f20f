"""What a page cites of its project as current, for those that need no verdict on it."""

import os
from pathlib import Path

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import examine
from memory_hygiene.facts.context import spellings_of
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import repository
from memory_hygiene.statements import mood
from memory_hygiene.statements.page import Statements


def facts(memory: Memory, page: Page, *kinds: str) -> list[Fact]:
    statements = Statements(page, journal=memory.layout.is_journal(page))
    found = (
        statements.current(own) for kind, own in examine.read(statements) if own[0].kind in kinds and not kind.is_second
    )
    return [each for each in found if each and not mood.is_recalled(statements, each.start)]


def files(memory: Memory, page: Page) -> list[Path]:
    """Those that exist now. None is a symlink or lies behind one."""
    repo = repository.of(memory.root, memory.settings, memory.cache)
    if repo is None:
        return []
    targets = (fact.target for fact in facts(memory, page, "path"))
    found = (repo.at().paths.locate(target, spellings_of(target, page.path, repo)) for target in targets)
    cited = dict.fromkeys(repo.top / paths[0] for paths in found if len(paths) == 1)
    return [file for file in cited if os.path.isfile(file) and os.path.realpath(file) == str(file)]
