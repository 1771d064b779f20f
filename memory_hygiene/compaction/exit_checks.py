"""Pages about a passing condition. Each is tested by the exit check in its Fix, whatever its age."""

import re
import shlex
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from memory_hygiene.compaction.drafts import PageDraft, Remark
from memory_hygiene.layouts.claim_pages_text import ClaimPage, day_in
from memory_hygiene.pages import page as pages
from memory_hygiene.repo.conditions import shell
from memory_hygiene.statements import calendar, tokens
from memory_hygiene.text import filenames, markdown

_PASSING = re.compile(
    r"(?i)\b(?:temporar(?:ily|y(?! (?:file|dir|folder|cop|table|path|var|work ?tree)))|in[- ]flight\b(?! req)|for now"
    r"|for the time being|(?:is|are) (?:currently|still)|currently \w+ed|not yet|open gap|in progress|under way"
    r"|until\b.{1,80}\b(?:lands|ships|merges|is (?:fixed|merged|released|done)))"
)
_COMMAND = r"[\s:*—–-]*(?:`(?P<quoted>[^`\n]+)`|(?P<bare>[^`\n]+)$)(?P<after>[^\n.;]{0,40})"
_LABELLED = re.compile(
    rf"(?im)(?:\bexit[ -](?:check|condition|test)\b(?: is)?|\bexit:|\b(?:over|ends|ended) (?:when|once)\b)"
    rf"(?:[^`\n.]{{0,60}}(?=`))?{_COMMAND}"
)
_IMPLIED = re.compile(
    r"(?i)\b(?P<word>until|once|when|while)\b[\s:]*`(?P<quoted>[^`\n]+ [^`\n]+)`(?P<after>[^\n.;]{0,40})"
)
_FAILS = re.compile(r"(?i)\b(?:fails|no longer|stops|nothing|no match|is empty|is false|non-?zero|exits 1)\b")


def evaluate(draft: PageDraft, top: Path, today: date) -> Iterator[Remark]:
    page = draft.page
    if ended := _own_end(page, top, today):
        draft.leave("ended state", ended)
        return
    passing = _PASSING.search(f"{page.claim}\n{page.get('Applies when')}") or _PASSING.match(page.get("Fix"))
    found = _LABELLED.search(page.get("Fix")) or (passing and _IMPLIED.search(page.get("Fix")))
    if not found:
        if passing and not (page.term("Expires") or page.term("False if")):
            example = _example_check(page.get("Fix"))
            offer = f"it describes a passing condition and has no exit check; add to its Fix: Exit check: `{example}`"
            yield Remark("exit check", draft.name, offer)
        return
    command = found["quoted"] or re.sub(r"(?<=\w)\.$", "", found["bare"].strip())
    met, detail = shell.evaluate(command, top)
    over_when = bool(_FAILS.search(found["after"])) == (found.groupdict().get("word", "").lower() == "while")
    if met is None:
        yield Remark("exit check", draft.name, f"cannot evaluate ({detail}); run it yourself: {command}")
    elif met == over_when:
        draft.leave("ended state", f"its exit check says that it is over ({detail})")
    elif page.confirmed != today:
        reason = f"its condition still holds ({detail}); Last confirmed was {page.get('Last confirmed') or 'unknown'}"
        draft.rewrite(page.with_field("Last confirmed", str(today)), "", reason)


def _example_check(fix: str) -> str:
    """On the first file that the Fix names."""
    for start, end in markdown.parse(fix).code_spans:
        if (path := tokens.path(fix[start:end])) and filenames.extension(path.target):
            return f"grep -q PATTERN {shlex.quote(path.target)}"
    return "test ! -e PATH"


def _own_end(page: ClaimPage, top: Path, today: date) -> str:
    """Its falsification condition, its expiry, or an "until DATE" in the claim or in when it applies."""
    if (condition := page.term("False if")) and (answer := shell.evaluate(condition, top)).met:
        return f"its falsification condition is met ({answer.detail})"
    if (expires := day_in(page.term("Expires"))) and expires < today:
        return f"it expired on {expires}"
    heading = f"{page.claim}\n\n{page.get('Applies when')}"
    for claim in calendar.find(pages.parse(Path("claim.md"), heading.encode())):
        if claim.kind == "until" and not claim.stated and calendar.has_passed(claim, None, today):
            return f"it held only {claim.subject}"
    return ""
