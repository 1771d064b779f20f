"""Whether a page is wrong to name something that a commit took away: it turns on when and how it was written."""

from __future__ import annotations

from datetime import datetime, time
from typing import Literal, NamedTuple

from memory_hygiene import dates
from memory_hygiene.checks.case import Case
from memory_hygiene.git.history import Change, Commit
from memory_hygiene.model import Claim, Severity

# before: the page said so when the commit was made. after: git shows that it said so only later.
Written = Literal["before", "after", "unknown"]


class Blame(NamedTuple):
    claim: Claim  # the mention to report
    severity: Severity
    doubt: str = ""  # why it is no error, to be added to the evidence


def blame(case: Case, mentions: list[Claim], commit: Commit) -> Blame | None:
    """None where the page tells the removal itself, or is evidently looking back."""
    reader = case.reader
    if any(each.past and reader.read(each.start, each.end).removed for each in mentions):
        return None
    current = [(each, reader.doubt(each.start, each.end)) for each in mentions if not each.past]
    claim, doubt = min(current, key=lambda pair: (bool(pair[1].aside), bool(pair[1].nearby)))
    when = _written(case, claim, commit)
    if when != "before" and (doubt.nearby or len(current) < len(mentions)):
        return None
    if when == "after":
        return Blame(claim, "warning", "; the line was written after that, so it may be meant as history")
    if doubt.aside:
        return Blame(claim, "warning", f'; the line may be meant as history ("{doubt.aside}")')
    return Blame(claim, "error")


def page_time(case: Case) -> float:
    """When the page was last written, at the latest. A stamp or a confirmation does not rewrite it."""
    entry = case.entry
    day = dates.parse_or_none(case.page.get("modified"))
    if entry and entry.age_source in ("commit", "stamp"):
        day = entry.dated
    return datetime.combine(day, time.max).timestamp() if day else case.page.mtime or datetime.now().timestamp()


def versions(case: Case) -> list[Change]:
    """The page's own commits, oldest first, if the project's repository holds it. A rename is followed once."""
    history, path = case.project.history, case.project.tree.relative(case.page.path)
    own = history.changes(path) if path else []
    if own:
        for other in case.project.ever.ending(case.page.path.name):
            if other != path and (removal := history.removal(other)) and removal.commit == own[0].commit:
                return [*(each for each in history.changes(other) if each.commit < removal.commit), *own]
    return own


def _written(case: Case, claim: Claim, commit: Commit) -> Written:
    own = [each for each in versions(case) if each.status != "D"]

    def says_it(version: Change) -> bool:
        return claim.subject.encode(errors="replace") in (case.project.objects.read(version.blob) or b"")

    if not own:
        return "before" if page_time(case) < commit.time else "unknown"
    earlier = [each for each in own if each.commit < commit]
    if earlier and says_it(earlier[-1]):
        return "before"
    if not says_it(own[-1]):
        return "unknown"
    return "after"
