"""`anchor-changed`: a cited file still exists, but is not what it was on the page's date."""

from __future__ import annotations

import re

from memory_hygiene.core.model import Proof
from memory_hygiene.facts.context import Answer, Case
from memory_hygiene.repo.history import Change
from memory_hygiene.statements.mentions import Mention, current


def check(case: Case, mentions: list[Mention], found: list[str]) -> Answer:
    """`found` are the files or folders that the path can mean."""
    project, dated = case.project, case.dated
    claim, paths = mentions[0], [path for path in found if path in project.now.files]
    if not paths or not case.due:
        return Answer("holds", "exists")
    if dated is None:
        return Answer("unknown", f"`{claim.subject}` exists, but the page has no date to compare it with")
    for path in paths:
        changes = project.history.changes(path)
        later = [each for each in changes if each.commit.time > case.true_until]
        # The commit that first adds a file changes nothing: pages are often written before their work is committed.
        if later and later[0] is changes[0] and not project.tree.shallow:
            later = later[1:]
        if later:
            return _changed(case, mentions, path, later, certain=len(paths) == 1)
        if _edited(case, path):
            return Answer("unknown", f"`{claim.subject}` has changes since {dated} that no commit holds")
    return _unchanged(case, mentions, found, f"is unchanged since {dated}")


def _unchanged(case: Case, mentions: list[Mention], found: list[str], detail: str) -> Answer:
    """Only a bare path to one file is proven. A line number or a name after it says more."""
    if len(found) != 1:
        return Answer("holds", detail)
    file = found[0] if len(case.project.history.changes(found[0])) > 1 else ""
    bare = (each for each in mentions if each.subject.endswith(each.target))
    return Answer("holds", detail, proofs=tuple(Proof("place", each.start, each.end, file) for each in bare))


def _changed(case: Case, mentions: list[Mention], path: str, later: list[Change], certain: bool) -> Answer:
    project, last = case.project, later[-1].commit
    answer = Answer("unknown", f"`{mentions[0].subject}` changed after the page's date, {case.dated}, in {last}")
    then = project.history.before(path, later[0].commit)
    if then is None:
        return Answer("unknown", f"the clone's history of `{mentions[0].subject}` does not reach the page's date")
    if then.blob == later[-1].blob and not _edited(case, path):
        return _unchanged(case, mentions, [path] * certain, f"is as it was on {case.dated}")
    if not certain or not case.entry or case.entry.freshness != "STALE":
        return answer
    if ranged := [each for each in mentions if each.stated and not each.past]:
        claim = next((each for each in ranged if _lines_differ(case, each, path, then)), None)
    else:
        claim = current(mentions)
    if claim is None:
        return answer
    count = "1 commit" if len(later) == 1 else f"{len(later)} commits"
    where = case.pathspec(path)
    evidence = f"{count} since, last {last}; check: git diff {then.commit.sha[:10]} HEAD -- {where}"
    message = f"`{claim.subject}` changed after the page's date, {case.dated}"
    fix = "Reread the page against the change, then confirm or rewrite it."
    return answer._replace(finding=case.finding("anchor-changed", "warning", claim, message, evidence, fix, last))


def _lines_differ(case: Case, claim: Mention, path: str, then: Change) -> bool:
    old, new = case.project.objects.read(then.blob), case.project.files.read(path)
    if old is None or new is None:
        return True
    before, after = old.splitlines(), new.splitlines()
    ranges = re.findall(r"(\d{1,9})(?:[-–]L?(\d{1,9}))?", re.sub(r":\d+", "", claim.stated))
    spans = (slice(max(0, int(first) - 1), int(last or first)) for first, last in ranges)
    return any(before[span] != after[span] for span in spans)


def _edited(case: Case, path: str) -> bool:
    """Whether the file on disk differs from HEAD's, or, where git does not hold it, is newer than the page."""
    project = case.project
    if not (stat := project.tree.stats[path]):
        return False
    if project.in_head.get(path):
        return project.differs_from_head(path)
    return path not in project.in_head and int(stat.split()[1]) / 1e9 > case.true_until
