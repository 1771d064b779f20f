"""Since when each statement has been false, as far as the hook has seen. It tells old drift from the agent's own."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import digests
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Finding, Root
from memory_hygiene.core.rules import RULES
from memory_hygiene.repo.own_work import changed_at

DEAD_IMPORT = "link-dangling"
_DIGITS = 12


class KnownFalse(NamedTuple):
    """A time is that of the last change to the project which a check saw, in nanoseconds."""

    first: int
    latest: int
    since: dict[str, int]  # by `key_of`


def load(cache: Cache, root: Root) -> KnownFalse | None:
    known: KnownFalse | None = cache.get("known-false", f"{root.project}\0{root.path}")
    return known


def save(cache: Cache, root: Root, findings: Iterable[Finding], last_change: int) -> None:
    """`findings` are those of the whole root."""
    old = load(cache, root) or KnownFalse(last_change, last_change, {})
    false = (each for each in findings if RULES[each.rule].effect == "refutes" or each.rule == DEAD_IMPORT)
    found = {key_of(each): each.path for each in false}
    since = {key: old.since.get(key) or max(last_change, changed_at(str(page))) for key, page in found.items()}
    cache.put("known-false", f"{root.project}\0{root.path}", "", KnownFalse(old.first, last_change, since))


def key_of(finding: Finding) -> str:
    """It stays the same when the change behind the finding is committed."""
    return page_key(finding.path) + digest((finding.rule, finding.subject))


def page_key(page: Path) -> str:
    return digest(str(page))


def page_of(key: str) -> str:
    return key[:_DIGITS]


def digest(value: object) -> str:
    return digests.of(value)[:_DIGITS]
