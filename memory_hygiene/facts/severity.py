"""Whether a page is wrong to name something that a commit took away: it turns on when and how it was written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from memory_hygiene.core.model import Severity
from memory_hygiene.facts.context import Case
from memory_hygiene.repo.history import Change, Commit
from memory_hygiene.statements.mentions import Mention, arguable, bare_name, is_distinct

if TYPE_CHECKING:
    from memory_hygiene.statements.tense.odds import Odds

# before: the page said so when the commit was made. after: git shows that it said so only later.
Written = Literal["before", "after", "unknown"]

# The log-odds that make an error. Whoever names a thing after its removal has often seen it go.
_NEEDED = {"before": 0.6, "unknown": 0.9, "after": 1.3}
_LOOKING_BACK = 0.4  # more, in a dated report or beside a cue of the past
_A_WORD = 0.7  # more, for a name such as `Router`, which may be anyone's
_MOST_WEIGHED = 20
_MOST_SOURCES = 500


class Blame(NamedTuple):
    claim: Mention  # the mention to report
    severity: Severity
    doubt: str = ""  # why it is no error, to be added to the evidence


def blame(case: Case, mentions: list[Mention], commit: Commit) -> Blame | None:
    """None where the page tells the removal itself, or is evidently looking back."""
    case.watch.everything = True
    reader = case.reader
    if any(each.past and reader.read(each.start, each.end).removed for each in _namesakes(case, mentions)):
        return None
    odds, claim = _clearest(case, arguable(mentions))
    when = written(case, claim, commit)
    if when != "before" and (reader.looks_back(claim.start) or any(each.past for each in mentions)):
        return None
    is_clear = odds.current >= _NEEDED[when] + _raised(case, claim)
    if claim.past and not is_clear:
        return None
    # Reference pages are often written from stale sources. A lone `build/` or `.env` may be a local one.
    if when == "after" and not (is_clear and reader.describes(claim.start) and _is_specific(claim)):
        return Blame(claim, "warning", "; the line was written after that, so it may be meant as history")
    if (module := case.project.split_off(commit)) and not _is_spelled_out(case, claim):
        return Blame(claim, "warning", f"; it may have moved into a submodule such as {module}")
    if not is_clear:
        signs = f" ({odds.against})" if odds.against else ""
        return Blame(claim, "warning", f"; the line may be meant as history{signs}")
    return Blame(claim, "error")


def _clearest(case: Case, mentions: list[Mention]) -> tuple[Odds, Mention]:
    """The one whose odds most exceed what it needs; of equals, the one that needs least."""
    weighed = [
        (case.mentions.scales.weigh(each.start, each.end), _raised(case, each), each)
        for each in mentions[:_MOST_WEIGHED]
    ]
    odds, _, claim = max(weighed, key=lambda row: (row[0].current - row[1], -row[1]))
    return odds, claim


def _raised(case: Case, claim: Mention) -> float:
    is_word = claim.kind == "symbol" and not is_distinct(claim)
    looks_back = bool(claim.past or case.reader.looks_back(claim.start))
    return _LOOKING_BACK * looks_back + _A_WORD * is_word


def _namesakes(case: Case, mentions: list[Mention]) -> Iterator[Mention]:
    """The page may tell the removal under another spelling: a shorter path, the folder, or a component's file."""
    yield from mentions
    kind, own = mentions[0].kind, mentions[0].target.rstrip("/")
    if kind not in ("path", "symbol") or not bare_name(mentions[0]):
        return
    for each in case.mentions.named(bare_name(mentions[0])):
        other = each.target.rstrip("/")
        if not each.kind == kind == "path" or f"/{own}".endswith(f"/{other}") or other.endswith(f"/{own}"):
            yield each
    for folder in own.split("/")[:-1] if kind == "path" else ():
        named = case.mentions.named(folder.partition(".")[0])
        yield from (each for each in named if each.kind == "path" and own.startswith(f"{each.target.rstrip('/')}/"))


def _is_spelled_out(case: Case, claim: Mention) -> bool:
    """A whole path no longer opens, wherever the file went."""
    project = case.project
    spellings = project.spellings(claim.target, case.page.path) if claim.kind == "path" else []
    return any(path in project.ever for path in spellings)


def _is_specific(claim: Mention) -> bool:
    return claim.kind != "path" or "/" in claim.target.strip("/") or claim.target.find(".") > 0


def written(case: Case, claim: Mention, commit: Commit) -> Written:
    project, path = case.project, case.project.tree.relative(case.page.path)
    own = [each for each in project.history.changes(path or "") if each.status != "D"]

    def says(version: Change | None, text: str) -> bool:
        return version is not None and text.encode(errors="replace") in (project.objects.read(version.blob) or b"")

    if case.written_at < commit.time or says(project.history.before(path or "", commit), claim.subject):
        return "before"
    if not own or not says(own[-1], claim.subject):
        return "unknown"
    # Pages are renamed, split and merged: the line may have come from one that the same commit touched.
    line = case.page.lines[claim.line - 1].strip()
    arrival = next(
        each.commit for each in own if each is own[-1] or (each.commit >= commit and says(each, claim.subject))
    )
    sources = project.pages_changed_in(arrival)[:_MOST_SOURCES]
    if any(says(project.history.before(other, commit), line) for other in sources):
        return "before"
    # A page that was committed together with the removal may have been waiting for a commit.
    return "unknown" if arrival == commit else "after"
