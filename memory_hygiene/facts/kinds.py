"""The kinds of fact. To add one, write its module and list it here."""

from collections.abc import Callable, Hashable, Iterable
from operator import attrgetter
from typing import NamedTuple

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import (
    absences,
    commands,
    conditions,
    counts,
    dates,
    dependencies,
    drawings,
    endpoints,
    extras,
    locations,
    members,
    package_managers,
    paths,
    patterns,
    quotes,
    refs,
    scoped_rules,
    scripts,
    sections,
    signatures,
    symbols,
    tables,
    values,
    versions,
)
from memory_hygiene.facts.context import CheckContext, Result
from memory_hygiene.statements import names, places, quantities
from memory_hygiene.statements.page import Statements


class Kind(NamedTuple):
    read: Callable[[Statements], Iterable[Fact]]
    # It gets those facts of a page that have one `key`. None: they are no claim about this project after all.
    check: Callable[[list[Fact], CheckContext], Result | None]
    key: Callable[[Fact], Hashable] = lambda fact: fact.target.rstrip("/")
    needs_project: bool = True
    # It checks what is said of a name, which another kind looks up, and is silent where that kind has an error.
    is_second: bool = False


_START, _SAID = attrgetter("start"), attrgetter("target", "stated")
# Where two kinds read the very same words, the first has them.
KINDS = (
    Kind(scoped_rules.read, scoped_rules.check, attrgetter("target")),
    Kind(refs.read, refs.check, attrgetter("kind", "target")),
    Kind(versions.read, versions.check, _SAID),
    Kind(places.read, paths.check),
    Kind(names.read, symbols.check),
    Kind(scripts.read, scripts.check, _SAID),
    Kind(drawings.read, drawings.check, _START, is_second=True),
    Kind(patterns.read, patterns.check, _SAID, is_second=True),
    Kind(sections.read, sections.check, _SAID, is_second=True),
    Kind(locations.read, locations.check, attrgetter("target", "stated", "form"), is_second=True),
    Kind(absences.read, absences.check, _SAID, is_second=True),
    Kind(quantities.read, values.check, values.key, is_second=True),
    Kind(signatures.read, signatures.check, _SAID, is_second=True),
    Kind(members.read, members.check, attrgetter("start", "target"), is_second=True),
    Kind(counts.read, counts.check, _START, is_second=True),
    Kind(quotes.read, quotes.check, quotes.key, is_second=True),
    Kind(commands.read, commands.check, _SAID),
    Kind(endpoints.read, endpoints.check, _SAID),
    Kind(tables.read, tables.check, _SAID),
    Kind(extras.read, extras.check, _SAID),
    # Neither cites code, so a page is no worse off for an unknown project.
    Kind(package_managers.read, package_managers.check, needs_project=False),
    Kind(dependencies.read, dependencies.check, _START, needs_project=False),
    Kind(conditions.read, conditions.check, needs_project=False),
    Kind(dates.read, dates.check, dates.key, needs_project=False),
)
