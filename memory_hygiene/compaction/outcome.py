"""What a compaction proposes, and what accepting it did. Neither holds a page's text, so both can be shown."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.compaction.drafts import CLASSES, Remark
from memory_hygiene.layouts.claim_pages_shape import over_ceiling


class Size(NamedTuple):
    pages: int  # inline topics among them
    page_bytes: int
    index_bytes: int
    archive_bytes: int


class PageRow(NamedTuple):
    page: str
    classes: tuple[str, ...]  # the first decides
    fate: str  # stays, rewritten or archived
    reason: str


class Candidate(NamedTuple):
    page: str
    occurrences: int
    skill: str  # the one to extend; empty where a new one is needed


@dataclass(frozen=True)
class Compaction:
    top: Path
    as_of: date
    commit: str
    before: Size
    after: Size
    rows: tuple[PageRow, ...]
    candidates: tuple[Candidate, ...]
    remarks: tuple[Remark, ...]
    changes: bool
    files: tuple[str, ...] = ()  # the proposal, relative to `top`

    @property
    def classes(self) -> dict[str, int]:
        """A page is counted in each class that it is in."""
        counts = Counter(kind for row in self.rows for kind in row.classes)
        counts["name collision"] = len(self.about("collision"))
        return {kind: counts[kind] for kind in (*CLASSES, "name collision")}

    @property
    def overlaps(self) -> dict[str, int]:
        return dict(Counter(remark.source for remark in self.about("overlap")))

    @property
    def fits(self) -> bool:
        return not over_ceiling(self.after.pages, self.after.page_bytes)

    def about(self, topic: str) -> list[Remark]:
        return [remark for remark in self.remarks if remark.topic == topic]


@dataclass(frozen=True)
class Accepted:
    top: Path
    before: int
    after: int
    commit: str = ""  # empty when there was nothing to change
    snapshot: Path | None = None
