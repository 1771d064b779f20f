"""The proof that a file declared a route, a command or a target when a line was written, and no longer does."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import past
from memory_hygiene.facts.context import CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.declared import Declared, Family

Test = Callable[[Declared], bool]


def declares(family: Family, test: Test, context: CheckContext) -> past.Holds:
    def holds(file: File) -> bool:
        text = context.contents.text(file)
        return text is not None and any(map(test, family.read(file.path, text)))

    return holds


def proof(
    rule: str, observed: str, fact: Fact, paths: list[str], holds: past.Holds, context: CheckContext
) -> Result | None:
    """Of the files that had it, the one that kept it longest shows the commit."""
    if not all(is_legible(path, context) for path in paths):
        return None
    lacking = (path for path in paths if not holds(context.file(path)))
    had = filter(None, (past.held(fact, path, holds, context, earlier=True) for path in lacking))
    return latest(past.broken(rule, observed, then, holds, context) for then in had)


def latest(results: Iterable[Result]) -> Result | None:
    return max(results, key=lambda each: (each.uncommitted, each.commit or ()), default=None)


def is_legible(path: str, context: CheckContext) -> bool:
    """False where a file may hold more than we can see: it does not parse, is generated, or git now ignores it."""
    file = context.file(path)
    if not file.blob:
        return not (context.is_ignored_now(path) or context.revision.in_submodule(path))
    return bool(context.contents.is_legible(file))


def shared(fact: Fact) -> Fact:
    """For words that are also a path or a name. Of two facts with the very same span, only the first is checked."""
    return replace(fact, start=fact.start + 1)
