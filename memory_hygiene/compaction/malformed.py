"""Mends a malformed page with what is already known. What is not known is written down as not recorded."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from memory_hygiene.compaction.context import ProjectContext
from memory_hygiene.compaction.drafts import PageDraft, Remark
from memory_hygiene.layouts import claim_pages_shape as shape
from memory_hygiene.layouts.claim_pages_evidence import UNRECORDED, reference
from memory_hygiene.layouts.claim_pages_text import ClaimPage
from memory_hygiene.repo import commits
from memory_hygiene.reports.summary import plural


def mend(draft: PageDraft, indexed: date | None) -> None:
    """`indexed` is the date on the page's index line."""
    page, done = draft.page, []
    if not page.claim:
        front = re.match(r"---\n.*?\n---\n", page.text, re.S)
        at = front.end() if front else 0
        page = page.spliced(at, at, f"# {draft.summary or re.sub(r'[-_]+', ' ', draft.slug).strip() or 'Untitled'}\n")
        done.append(f"took the claim from its {'index line' if draft.summary else 'file name'}")
    if absent := shape.missing(page):
        known = {"Status": "active", "Last confirmed": indexed, "Occurrences": page.evidence.total}
        for label in absent:
            page = page.with_field(label, str(known.get(label) or UNRECORDED))
        done.append(f"added {', '.join(absent)}")
    if shape.miscounted(page):
        done.append(f"Occurrences was {page.get('Occurrences')}, and Evidence has {page.evidence.total}")
        page = page.with_field("Occurrences", str(page.evidence.total))
    if not page.claim or shape.missing(page) or shape.miscounted(page):
        # An unclosed fence or comment swallows whatever is added.
        draft.untouched = not draft.inline
        draft.classes.add("malformed")
    elif done:
        draft.rewrite(page, "malformed", ", ".join(done))


def faults(draft: PageDraft) -> Iterator[Remark]:
    for _, fault in shape.faults(draft.page):
        draft.classes.add("malformed")
        yield Remark("finding", draft.name, fault, "malformed")
    if draft.page.evidence.ambiguous and draft.page.evidence.total == draft.page.occurrences:
        yield Remark("note", draft.name, "the split of its Evidence is ambiguous; it was read so as to fit the count")


def trace_evidence(drafts: Sequence[PageDraft], context: ProjectContext) -> Iterator[Remark]:
    """An entry that names no run or commit stays, and the page's comment says so."""
    cited = (sha for draft in drafts for entry in _entries(draft.page) for sha in _shas(entry))
    found = commits.existing(context.top, cited) if context.checkout else set()
    unchecked = 0
    for draft in drafts:
        lost = []
        for entry in _entries(draft.page):
            words = {reference(entry), *re.findall(r"\.workflow/([\w.-]+)", entry)}
            if words & context.runs or found.intersection(_shas(entry)):
                continue
            # Inside a sentence, eight hex digits may be any id.
            if context.whole_history if _shas(reference(entry)) else context.all_runs_known:
                lost.append(entry)
            else:
                unchecked += 1
        if lost:
            named = ", ".join(f'"{entry[:40]}{"…" * (len(entry) > 40)}"' for entry in lost)
            draft.caveat = f"evidence that names no run or commit here: {named}"
            draft.classes.add("malformed")
            message = f"no run or commit is named by {_counted(len(lost))}; it is kept"
            yield Remark("finding", draft.name, message, "malformed")
    if unchecked:
        why = "the run records in .workflow/ or the git history are not all here"
        yield Remark("note", "", f"{_counted(unchecked)} could not be traced to a run or commit: {why}")


def _counted(entries: int) -> str:
    return plural(entries, "evidence entry", "evidence entries")


def _entries(page: ClaimPage) -> list[str]:
    return [entry.text for entry in page.evidence.entries if not entry.text.startswith(UNRECORDED)]


def _shas(entry: str) -> list[str]:
    return re.findall(r"(?<![\w-])[0-9a-f]{7,64}(?![\w-])", entry)
