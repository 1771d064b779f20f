"""What a check knows of a page besides its words."""

import time
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core.model import Entry
from memory_hygiene.pages.page import Page
from memory_hygiene.state.first_seen import Lines
from memory_hygiene.text import dates


class PageRecord(NamedTuple):
    root: Path
    project: Path | None
    dated: date | None  # the day that its age counts from
    age_source: str | None
    freshness: str  # empty for an index
    written_at: float  # at the latest. A stamp or a confirmation does not rewrite a page
    due: bool  # for a full verdict
    journal: bool
    condition: str  # under which the page calls itself false
    shared: bool  # by all branches, since git does not hold it
    first_seen: Lines


def written_at(page: Page, entry: Entry | None) -> float:
    modified = page.get("modified")
    with suppress(ValueError, OverflowError, OSError):
        if ":" in modified:
            # Git counts whole seconds, and a commit in the same one may well be the later.
            return int(datetime.fromisoformat(modified).timestamp()) - 0.5
    day = entry.dated if entry and entry.age_source in ("commit", "stamp") else dates.parse_or_none(modified)
    on_disk = page.mtime or time.time()
    return min(dates.end_of(day), on_disk) if day else on_disk
