"""The numbers behind the HTML report's charts. Their size does not grow with the number of pages."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memory_hygiene.core.model import Entry, Report, Verdict
from memory_hygiene.core.settings import Settings
from memory_hygiene.state import runlog

_MULTIPLES = (0.5, 1, 2, 4, 8)
_BANDS = ("≤ ½×", "≤ 1×", "≤ 2×", "≤ 4×", "≤ 8×", "> 8×")
_RUNS = 8


class Column(NamedTuple):
    label: str
    parts: dict[str, int]  # pages by verdict, from the bottom up

    @property
    def total(self) -> int:
        return sum(self.parts.values())


def ages(entries: Iterable[Entry]) -> list[Column]:
    """Pages by age as a multiple of their own threshold. The first two columns are fresh."""
    counted = Counter(
        (bisect_left(_MULTIPLES, entry.age_days / (entry.threshold or 0.5)), entry.verdict)
        for entry in entries
        if entry.age_days is not None and entry.threshold is not None
    )
    verdicts: tuple[Verdict, ...] = ("DRIFTED", "UNVERIFIABLE", "VERIFIED", "NOT-CHECKED")
    return [
        Column(label, {verdict: counted[band, verdict] for verdict in verdicts}) for band, label in enumerate(_BANDS)
    ]


def trend(report: Report, settings: Settings) -> list[Column]:
    """Drifted pages on the days of the last runs, then now. Empty until a run on an earlier day is recorded."""
    roots = {root.path for root in report.roots}
    # A log counts all its roots together, so one that covers other roots too cannot be compared.
    logs = [log for log in runlog.history(settings.state_dir, roots) if log.roots <= roots]
    past = sorted({log.date: log.counts["drifted"] for log in logs if log.date and log.date < report.as_of}.items())
    columns = [Column(f"{day:%b} {day.day}", {"DRIFTED": drifted}) for day, drifted in past[1 - _RUNS :]]
    now = Column("now", {"DRIFTED": sum(entry.verdict == "DRIFTED" for entry in report.entries)})
    return [*columns, now] if columns else []
