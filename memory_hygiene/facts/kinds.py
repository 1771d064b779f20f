"""The kinds of fact. To add one, write its module and list it here."""

from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import NamedTuple

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import conditions, dates, paths, refs, scripts, symbols, versions
from memory_hygiene.facts.context import CheckContext, Result
from memory_hygiene.statements.page import Statements


class Kind(NamedTuple):
    read: Callable[[Statements], Iterable[Fact]]
    # It gets those facts of a page that have one `key`. None: they are no claim about this project after all.
    check: Callable[[list[Fact], CheckContext], Result | None]
    key: Callable[[Fact], Hashable] = lambda fact: fact.target.rstrip("/")
    needs_project: bool = True


# Where two kinds read the very same words, the first has them.
KINDS = (
    Kind(refs.read, refs.check, attrgetter("kind", "target")),
    Kind(versions.read, versions.check, attrgetter("target", "stated")),
    Kind(paths.read, paths.check),
    Kind(symbols.read, symbols.check),
    Kind(scripts.read, scripts.check, attrgetter("target", "stated")),
    Kind(conditions.read, conditions.check, needs_project=False),
    Kind(dates.read, dates.check, dates.key, needs_project=False),
)
