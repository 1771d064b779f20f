"""A direct order: its edits are drafted under the lock, and committed as one journalled change."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memory_hygiene.changes import writer
from memory_hygiene.changes.draft import Draft as Draft
from memory_hygiene.changes.draft import retrying
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings

_SAYS = {
    "written": "Remembered in {}",
    "added": "Added to {}",
    "confirmed": "Added the evidence to {}",
    "exists": "Nothing was written: {} already says that",
    "saved": "Saved {}",
}


@dataclass(frozen=True)
class Receipt:
    action: Literal["written", "added", "confirmed", "exists", "saved"]
    path: Path
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join([_SAYS[self.action].format(self.path), *self.remarks])


def transact(kind: str, root: Root, settings: Settings, write: Callable[[Draft], Receipt]) -> Receipt:
    """`write` may be called more than once, each time with a fresh draft."""

    def attempt() -> Receipt:
        receipt = write(draft := Draft())
        if writes := draft.writes():
            held.commit(kind, writes)
        return receipt

    with writer.locked(settings.state_dir, [root.path]) as held:
        return retrying(attempt)
