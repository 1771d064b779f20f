"""What the owner has said of findings. It is kept for all roots together, since a page may be scanned alone too."""

import hashlib
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from memory_hygiene.core.model import Finding
from memory_hygiene.state import records

# The first two settle a finding. One that is only seen still counts, but is not asked about again.
Why = Literal["not a problem", "history", "seen"]
FOLDER = "ledgers"
_NAME = Path("dismissals")


@dataclass(frozen=True)
class Dismissal:
    page: Path
    why: Why
    day: date


@dataclass
class Dismissals:
    findings: dict[str, Dismissal] = field(default_factory=dict)  # by `key_of`


def key_of(finding: Finding) -> str:
    """It changes with the evidence, and with a new mention, but not when other words of the page do."""
    parts = (finding.rule, str(finding.path), finding.subject, finding.commit, finding.message, len(finding.offsets))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def load(state_dir: Path) -> dict[str, Dismissal]:
    return (records.load(Dismissals, records.file_of(state_dir / FOLDER, _NAME)) or Dismissals()).findings


def save(state_dir: Path, findings: dict[str, Dismissal]) -> None:
    """Call with the state lock held."""
    records.save_for(state_dir / FOLDER, _NAME, Dismissals(findings))
