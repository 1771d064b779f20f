"""Draws each page's verdict from its statements, and those from what the checks found."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TypeVar

from memory_hygiene.core import failures
from memory_hygiene.core.disk import has_hard_links
from memory_hygiene.core.model import SEVERITIES, Counts, Entry, Finding, Marks, Outcome, Results, Root, Verdict
from memory_hygiene.core.rules import RULES
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.lifecycle import says_ended
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.repo.git import is_mid_merge
from memory_hygiene.reports.summary import plural
from memory_hygiene.state import dismissals
from memory_hygiene.text.secrets import mask_known

T = TypeVar("T")

SET_ASIDE = "it changed during the run, and is set aside until the next"
_NO_CLAIM = "it makes no claim that can be checked"
_AN_INDEX = "it states facts of its own, and an index is checked but never verified as a whole"
_IGNORE = r"(?i)<!--\s*memory-hygiene:\s*ignore\s([\w\s,-]{1,1000}?)-->"


def conclude(memory: Memory, results: Results) -> tuple[tuple[Entry, ...], Results]:
    """This root's entries with their verdicts, and its share of the results, less what is silenced."""
    pages = memory.by_path
    changed = {path for path, entry in memory.entries.items() if pages[path].digest != entry.digest}
    results = share_of(memory, results)
    outcomes = [outcome for outcome in dict.fromkeys(results.outcomes) if outcome.path not in changed]
    findings = []
    ignored = cache(lambda path: _ignored(pages[path]) if path in pages else set())
    silenced = set()
    dismissed = dismissals.load(memory.settings.state_dir) if results.findings else {}
    for finding in (each for each in results.findings if each.path not in changed):
        commented = not ignored(finding.path).isdisjoint([(finding.rule, None), (finding.rule, finding.line)])
        level = "off" if commented else memory.settings.rules.get(finding.rule, finding.severity)
        finding = _masked(finding, memory.known_secrets)
        if level != "off" and (said := dismissed.get(dismissals.key_of(finding))) and said.why != "seen":
            level, finding = "note", replace(finding, fix=f"You dismissed it on {said.day}, as {said.why}.")
        lowered = level != finding.severity and finding.severity != "note"
        if lowered and RULES[finding.rule].effect != "none":
            # Silence is not proof, so the page must not become VERIFIED through it.
            outcomes.append(Outcome(finding.path, "unknown", f"a {finding.rule} finding is silenced"))
            silenced.add(finding.path)
        if level != "off":
            findings.append(replace(finding, severity="note" if level == "note" else "warning") if lowered else finding)
    # What the owner has silenced is no reason to archive a page either.
    outcomes = [each for each in outcomes if each.status != "all-gone" or each.path not in silenced]
    findings.sort(key=lambda each: (SEVERITIES.index(each.severity), str(each.path), each.line or 0, each.rule))

    found: dict[Path, list[Finding]] = defaultdict(list)
    learned: dict[Path, list[Outcome]] = defaultdict(list)
    for finding in findings:
        found[finding.path].append(finding)
    for outcome in outcomes:
        learned[outcome.path].append(outcome)
    entries = []
    unsettled = cache(lambda: _unsettled_checkout(memory.root))
    for path, entry in memory.entries.items():
        page = pages[path]
        marks = marks_of(page, found[path], learned[path])
        counts, first_open = _counted(page, marks, memory.layout.is_journal(page))
        settled = [range(start, end) for status, start, end in marks.readings if status != "open"]
        left = [each for each in learned[path] if not any(each.offset in span for span in settled)]
        verdict, reason = _verdict(counts, first_open, found[path], left, memory.is_due(page))
        if verdict == "VERIFIED" and (doubt := _doubt(page) or unsettled()):
            verdict, reason = "UNVERIFIABLE", doubt
        if page is memory.index and verdict in ("VERIFIED", "UNVERIFIABLE"):
            # Its lines speak for other pages too, and some of those may not be this reader's to see.
            verdict, reason = "UNVERIFIABLE", _AN_INDEX
        if path in changed:
            verdict, reason = "UNVERIFIABLE", SET_ASIDE
        reason = mask_known(reason, memory.known_secrets)
        entries.append(replace(entry, verdict=verdict, reason=reason, statements=counts))
    set_aside = tuple(f"{path}: {SET_ASIDE}" for path in sorted(changed))
    kept = replace(results, findings=tuple(findings), outcomes=tuple(outcomes), skipped=results.skipped + set_aside)
    return tuple(entries), kept


def _masked(finding: Finding, known: Mapping[str, str]) -> Finding:
    """Evidence also quotes commits, transcripts and services, where no label marks a page's secret."""
    if not known:
        return finding
    texts = (finding.message, finding.evidence, finding.fix, finding.cause, finding.hunk)
    message, evidence, fix, cause, hunk = (mask_known(text, known) for text in texts)
    return replace(finding, message=message, evidence=evidence, fix=fix, cause=cause, hunk=hunk)


def share_of(memory: Memory, results: Results) -> Results:
    """The results that are about this root."""
    return shares_of([memory], results)[0]


def shares_of(memories: Sequence[Memory], results: Results) -> list[Results]:
    """Each root's share, in one pass over the results, however many roots there are."""
    owners: dict[Path | None, list[int]] = defaultdict(list)
    for number, root in enumerate(memory.root for memory in memories):
        for path in {*root.pages, root.index, root.path, *(folder for folder, _ in root.unlisted)}:
            owners[path].append(number)

    def dealt(items: Iterable[T], path_of: Callable[[T], Path]) -> list[tuple[T, ...]]:
        hands: list[list[T]] = [[] for _ in memories]
        for item in items:
            for number in owners.get(path_of(item), ()):
                hands[number].append(item)
        return list(map(tuple, hands))

    findings, outcomes = dealt(results.findings, attrgetter("path")), dealt(results.outcomes, attrgetter("path"))
    shares = zip(findings, outcomes, dealt(results.reads, itemgetter(0)), strict=True)
    return [replace(results, findings=found, outcomes=learned, reads=reads) for found, learned, reads in shares]


def refutes(finding: Finding) -> bool:
    """A rule's doubtful cases come at a lower severity than its own, and prove nothing."""
    rule = RULES[finding.rule]
    return rule.effect == "refutes" and finding.severity == rule.severity and not finding.pending


def _doubts(finding: Finding) -> bool:
    return finding.severity != "note" and RULES[finding.rule].effect != "none"


def marks_of(page: Page, findings: Sequence[Finding], outcomes: Sequence[Outcome]) -> Marks:
    def offsets(chosen: Callable[[Finding], bool]) -> list[int]:
        return sorted({at for each in filter(chosen, findings) for at in each.offsets or [_offset(each, page)]})

    proofs = {proof for outcome in outcomes for proof in outcome.proofs}
    readings = sorted(reading for outcome in outcomes for reading in outcome.readings)
    return Marks(sorted(proofs, key=attrgetter("start", "end", "kind")), offsets(refutes), offsets(_doubts), readings)


def _offset(finding: Finding, page: Page) -> int:
    """-1 for one about the whole page."""
    if not finding.line or finding.line > len(page.lines):
        return -1
    line = page.lines[finding.line - 1]
    at = line.find(finding.subject) if finding.subject in line else len(line.rstrip()) - 1
    return page.line_starts[finding.line - 1] + at


@per_page
def _counted(page: Page, marks: Marks, journal: bool) -> tuple[Counts, str]:
    # A warm scan reads no sentence.
    from memory_hygiene.statements.counting import count
    from memory_hygiene.statements.page import Statements

    try:
        return count(Statements(page, journal=journal), marks)
    except Exception as error:  # one page never stops a run
        return Counts(false=len(marks.refuted), open=1), f"the page: {failures.describe(error)}"


def _verdict(
    counts: Counts, first_open: str, findings: list[Finding], outcomes: list[Outcome], due: bool
) -> tuple[Verdict, str]:
    if counts.false:
        return "DRIFTED", _first_of([each.message for each in findings if refutes(each)])
    if doubts := [each.message for each in findings if _doubts(each)]:
        return "UNVERIFIABLE", _first_of(doubts)
    if not due:
        return "NOT-CHECKED", ""
    if unknown := [outcome.detail for outcome in outcomes if outcome.status != "holds"]:
        return "UNVERIFIABLE", _first_of(unknown)
    if counts.open:
        return "UNVERIFIABLE", f"nothing proved {first_open}"
    if not counts.proven:
        return "UNVERIFIABLE", _NO_CLAIM
    helped = [f"with a model's answers to {plural(counts.answered, 'statement')}"] * bool(counts.answered)
    proven = [each.detail for each in outcomes if each.detail]
    return "VERIFIED", "; ".join([*helped, *([_first_of(proven)] if proven else [])])


def _doubt(page: Page) -> str:
    """Why a page is not VERIFIED although its statements are proven."""
    if words := says_ended(page):
        return f"it says that it has ended: {words}"
    return "it has another hard link, which a stamp would split" if has_hard_links(page.path) else ""


def _unsettled_checkout(root: Root) -> str:
    for folder in dict.fromkeys(filter(None, (root.project, root.folder))):
        if is_mid_merge(folder):
            return f"{folder} is in the middle of a merge or rebase"
    return root.problem


def _first_of(reasons: list[str]) -> str:
    return reasons[0] if len(reasons) == 1 else f"{reasons[0]} (and {len(reasons) - 1} more)"


def _ignored(page: Page) -> set[tuple[str, int | None]]:
    """Rules, each with its line. A comment on a line of its own covers the page; after other text, that line alone."""
    ignored: set[tuple[str, int | None]] = set()
    for comment in re.finditer(_IGNORE, page.text) if "<!--" in page.text else ():
        line = page.line_of(comment.start())
        alone = page.lines[line - 1].strip() == comment[0]
        ignored.update((rule, None if alone else line) for rule in re.findall(r"[\w-]+", comment[1].lower()))
    return ignored
