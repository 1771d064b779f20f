"""What the owner and earlier runs have settled about one root."""

import os
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memory_hygiene.core import digests
from memory_hygiene.core.model import Finding, Root
from memory_hygiene.state import records


@dataclass
class Ledger:
    """Pages are keyed by path and digest, so a record stops counting when the bytes change."""

    root: Path
    confirmed: dict[str, date] = field(default_factory=dict)
    # The date and its source before we edited a page, because our own repairs must not make it look fresh.
    repaired: dict[str, tuple[date | None, str | None]] = field(default_factory=dict)
    repaired_on: dict[str, date] = field(default_factory=dict)
    dismissed: dict[str, date] = field(default_factory=dict)  # by proposal id
    seen: tuple[str, ...] | None = None  # the last run's findings; None before the first run


def page_key(path: Path, digest: str) -> str:
    return f"{digest} {path}"


def finding_key(finding: Finding) -> str:
    return digests.of((finding.rule, str(finding.path), finding.subject))[:12]


def load(state_dir: Path, root: Path) -> Ledger:
    ledger = records.load(Ledger, records.file_of(state_dir / "ledgers", root))
    return ledger if ledger and ledger.root == root else Ledger(root)


def ages(state_dir: Path, root: Root) -> Ledger:
    """For reading only. A page may have been confirmed or repaired under another root: alone, or with its folder."""
    found, folder = load(state_dir, root.path), state_dir / "ledgers"
    kept = {name.partition(".")[0] for name in os.listdir(folder)} if os.path.isdir(folder) else set()
    if kept := kept - {records.key_of(root.path)}:
        for path in {*root.path.parents, *root.pages, *(page.parent for page in root.pages)}:
            if records.key_of(path) in kept:
                other = load(state_dir, path)
                found.repaired, found.repaired_on = (
                    other.repaired | found.repaired,
                    other.repaired_on | found.repaired_on,
                )
                found.confirmed |= {
                    key: max(day, found.confirmed.get(key, day)) for key, day in other.confirmed.items()
                }
    return found


def save(state_dir: Path, ledger: Ledger) -> None:
    """Call with the state lock held."""
    records.save_for(state_dir / "ledgers", ledger.root, ledger)
