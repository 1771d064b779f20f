"""What the owner has said of findings. It is kept for all roots together, since a page may be scanned alone too."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from memory_hygiene.core import digests
from memory_hygiene.core.model import Finding, Splice
from memory_hygiene.repo.status import is_tracked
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
    # Two secrets look alike once masked, so what was said of one holds only for these bytes of the page.
    edits = finding.repair.edits if finding.rule == "secret" and finding.repair else ()
    places = tuple((each.digest, each.start) for each in edits if isinstance(each, Splice))
    return digests.of((*parts, *places))[:16]


def load(state_dir: Path) -> dict[str, Dismissal]:
    """A file that came with a clone is not the owner's word."""
    file = records.file_of(state_dir / FOLDER, _NAME)
    said = records.load(Dismissals, file)
    return said.findings if said and not is_tracked(file) else {}


def save(state_dir: Path, findings: dict[str, Dismissal]) -> None:
    """Call with the state lock held."""
    records.save_for(state_dir / FOLDER, _NAME, Dismissals(findings))
