"""Run logs, and the cadence guard that reads them. Writing one needs the state lock."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from memory_hygiene.core import disk
from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.pages import front
from memory_hygiene.repo.status import is_tracked
from memory_hygiene.state.records import VERSION
from memory_hygiene.text import dates
from memory_hygiene.text.encoding import decode, read_bytes

COUNTS = ("entries_checked", "demoted_to_archive", "orphans_indexed", "merged", "drifted", "hard_deleted")
_LOG_BYTES = 1 << 30
_DAYS = 8  # as many as the report's trend draws


@dataclass(frozen=True)
class Log:
    path: Path
    date: date | None
    written: dict[str, str]  # the counts as the file spells them
    roots: frozenset[Path]
    offline: bool
    keep: bool  # it is never pruned; as is true of one that does not say

    @property
    def counts(self) -> dict[str, int]:
        return {name: int(text) for name, text in self.written.items() if re.fullmatch(r"[0-9]{1,12}", text)}

    @property
    def valid(self) -> bool:
        return self.date is not None and len(self.counts) == len(COUNTS)


def free_name(settings: Settings) -> Path:
    """A later run on the same day gets a file of its own."""
    stem = f"memory_hygiene_{settings.as_of}"
    # Never the number of a pruned log, which would sort as the oldest.
    taken = (
        re.fullmatch(r"(?:_([0-9]{1,9}))?", file.stem[len(stem) :]) for file in settings.state_dir.glob(f"{stem}*.md")
    )
    last = max((int(found[1] or 1) for found in taken if found), default=0)
    return settings.state_dir / (f"{stem}_{last + 1}.md" if last else f"{stem}.md")


def create(path: Path, settings: Settings, roots: Iterable[Path], counts: Mapping[str, int], body: str) -> None:
    fields: dict[str, object] = {"date": settings.as_of}
    fields |= {name: counts[name] for name in COUNTS}
    # YAML has no surrogate pairs, which JSON would use for characters beyond the basic plane.
    listed = json.dumps([str(_spelled(root)) for root in roots], ensure_ascii=False)
    fields |= {"format": VERSION, "offline": json.dumps(settings.offline), "roots": listed, "keep": "false"}
    disk.write(path, "---\n" + "".join(f"{name}: {value}\n" for name, value in fields.items()) + f"---\n\n{body}", None)


def update(path: Path, counts: Mapping[str, int], addition: str) -> None:
    decoded = decode(read_bytes(path, _LOG_BYTES)[0])
    found = {name: re.search(rf"(?mi)^{name}[ \t]*:[ \t]*(.*)$", decoded.text) for name in counts}
    edits = [(*match.span(1), str(counts[name])) for name, match in found.items() if match]
    disk.write(path, decoded.spliced([*edits, (len(decoded.text), len(decoded.text), addition)]), None)


def read(path: Path) -> Log | None:
    """None when the file is missing or unreadable."""
    try:
        meta = front.parse(decode(read_bytes(path, _LOG_BYTES)[0]).text).meta
    except Unreadable:
        return None
    roots = meta.get("roots")
    return Log(
        path,
        dates.parse_or_none(str(meta.get("date", ""))),
        {name: str(meta.get(name, "")) for name in COUNTS},
        frozenset(Path(str(root)) for root in roots) if isinstance(roots, list) else frozenset(),
        meta.get("offline") == "true",
        meta.get("keep") != "false",
    )


def history(state_dir: Path, roots: Iterable[Path]) -> list[Log]:
    """Valid logs that cover any of these roots, oldest first."""
    wanted = set(map(_spelled, roots))
    return [log for log in _valid(state_dir) if log.roots & wanted]


def prune(settings: Settings, needed: Container[Path]) -> None:
    """Each root keeps its newest logs, and the last of each day that the trend or the cadence guard may read."""
    if not settings.keep_runs:
        return
    logs, kept = _valid(settings.state_dir), set[Path]()
    by_root: dict[Path | None, list[Log]] = defaultdict(list)
    for log in logs:
        for root in log.roots or [None]:
            by_root[root].append(log)
    for own in by_root.values():
        days = [*dict.fromkeys(log.date for log in own)][-_DAYS:]
        last = {(log.date, log.offline): log for log in own if log.date in days}
        kept.update(log.path for log in (*own[-settings.keep_runs :], *last.values()))
    for log in logs:
        if not (log.keep or log.path in kept or log.path in needed or log.path.is_symlink() or is_tracked(log.path)):
            with disk.naming(log.path, "removed"):
                log.path.unlink(missing_ok=True)


def _valid(state_dir: Path) -> list[Log]:
    files = sorted(state_dir.glob("memory_hygiene_*.md"), key=lambda file: (file.name[:25], len(file.name), file.name))
    return [log for file in files if (log := read(file)) and log.valid]


def holding_back(settings: Settings, roots: Iterable[Path]) -> Log | None:
    """The latest log, if every root has a recent one. An offline run does not postpone an online one."""
    roots = set(map(_spelled, roots))
    recent = [
        log
        for log in history(settings.state_dir, roots)
        if log.date and 0 <= (settings.as_of - log.date).days < settings.cadence_days
        if settings.offline or not log.offline
    ]
    return recent[-1] if recent and roots <= {root for log in recent for root in log.roots} else None


def _spelled(root: Path) -> Path:
    """As a log names it: YAML cannot hold a byte that is not UTF-8."""
    return Path(os.fsencode(root).decode("utf-8", "backslashreplace"))
