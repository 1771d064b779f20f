"""`questions` and `answer`, for the commands, the tools and the providers alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memory_hygiene.changes import locks
from memory_hygiene.changes.propose import STAMP, propose
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Finding, Outcome, Proposal, Results, Splice
from memory_hygiene.core.settings import Settings
from memory_hygiene.judge import answering, questions
from memory_hygiene.judge.questions import Examined, Question
from memory_hygiene.judge.standing import Standing
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory, opened
from memory_hygiene.layouts.roots import completed, list_roots
from memory_hygiene.pipeline.verdicts import conclude, marks_of, shares_of
from memory_hygiene.pipeline.verify import verify_answers, verify_offline
from memory_hygiene.reports.summary import plural, unusable
from memory_hygiene.state import ledger as ledgers
from memory_hygiene.state import plans

if TYPE_CHECKING:
    from memory_hygiene.judge.session import Session

Hidden = Mapping[Path, frozenset[int]]  # the lines of each root's index that the asker may not see


@dataclass(frozen=True)
class Answered:
    accepted: list[str]
    refused: list[tuple[str, str]]
    skipped: list[str]
    proposals: list[Proposal]  # those that wait for a yes because of a model's answers
    flagged: int  # objections that have no proposal

    def __str__(self) -> str:
        by_cause = defaultdict[str, list[str]](list)
        for name, cause in self.refused:
            by_cause[cause].append(name)
        lines = [f"Kept {plural(len(self.accepted), 'answer')}, refused {len(self.refused)}."]
        lines += [f"Refused {', '.join(names)}: {cause}" for cause, names in by_cause.items()]
        lines += [f"Skipped: {line}" for line in self.skipped if self.refused]
        stamps = sum(each.rule == STAMP for each in self.proposals)
        counts = {"repair": len(self.proposals) - stamps, "stamp proposal": stamps}
        if waiting := " and ".join(plural(count, name) for name, count in counts.items() if count):
            lines.append(f"Waiting for the owner's yes in `memory-hygiene review`: {waiting}.")
        if self.flagged:
            lines.append(f"Only flagged, on pages that may not be rewritten: {plural(self.flagged, 'statement')}.")
        return "\n".join(lines)


@contextmanager
def memories_at(paths: Iterable[Path | str], settings: Settings) -> Iterator[list[Memory]]:
    roots = completed(list_roots(paths, settings), settings)
    if problems := unusable(roots):
        raise HygieneError("; ".join(problems))
    with opened(roots, settings) as memories:
        yield memories


def questions_about(memories: Sequence[Memory], hidden: Hidden) -> tuple[list[Question], list[str]]:
    for memory in memories:
        classify(memory)
    return questions.collect([_examined(each, verify_offline(each), hidden) for each in memories])


def judged(session: Session, memories: Sequence[Memory], results: Results) -> Results:
    """Has a provider answer what these results leave open. Returns only its account: the answers are on record."""
    shares = zip(memories, shares_of(memories, results), strict=True)
    known, skipped = questions.collect([_examined(memory, share, {}) for memory, share in shares])
    return Results.join([session.ask(known), Results(skipped=tuple(skipped))])


def _examined(memory: Memory, results: Results, hidden: Hidden) -> Examined:
    results = conclude(memory, results)[1]
    findings, outcomes = defaultdict[Path, list[Finding]](list), defaultdict[Path, list[Outcome]](list)
    # A disputed statement keeps its question, so that its answer can be corrected.
    for finding in (each for each in results.findings if each.rule != "disputed"):
        findings[finding.path].append(finding)
    for outcome in results.outcomes:
        outcomes[outcome.path].append(outcome)
    marks = {page.path: marks_of(page, findings[page.path], outcomes[page.path]) for page in memory.texts}
    return Examined(Standing(memory), results, marks, hidden.get(memory.root.path, frozenset()))


def answer(given: Any, memories: Sequence[Memory], hidden: Hidden) -> Answered:
    listed = given.get("answers", [given]) if isinstance(given, dict) else given
    if not isinstance(listed, list):
        raise HygieneError("the answers must be a JSON list")
    known, skipped = questions_about(memories, hidden)
    checked = answering.check(listed, known)
    answering.keep(checked.accepted, memories[0].settings)
    touched = {each.own.standing.memory.root.path for each, _ in checked.accepted}
    filed = [_file_proposals(memory) for memory in memories if memory.root.path in touched]
    proposals, flagged = [each for own, _ in filed for each in own], sum(count for _, count in filed)
    return Answered([each.question for _, each in checked.accepted], checked.refused, skipped, proposals, flagged)


def _file_proposals(memory: Memory) -> tuple[list[Proposal], int]:
    """Into the pending plan, in place of those from earlier answers, so that `review` needs no run first."""
    state_dir, root = memory.settings.state_dir, memory.root
    entries, results = conclude(memory, verify_offline(memory))
    made, ids = propose(memory, entries, results, ledgers.load(state_dir, root.path))
    new = [each for each in made if each.rule in ("disputed", STAMP)]
    with ExitStack() as stack:
        locks.lock_state(stack, state_dir)
        plan = plans.load(state_dir, root)
        kept = [
            each for each in plan.proposals if each.rule not in ("disputed", STAMP) or each.path not in memory.by_path
        ]
        plans.save(state_dir, replace(plan, proposals=(*kept, *new)))
    return new, sum(each.rule == "disputed" and each not in ids for each in results.findings)


def standing_among(proposals: Sequence[Proposal], memory: Memory) -> list[Proposal]:
    """Without those that rest on an answer which has since lapsed, or been taken back."""
    resting = [each for each in proposals if each.rule == STAMP or (each.rule == "disputed" and each.edits)]
    if not resting:
        return [*proposals]
    part = replace(memory, only=frozenset(path for each in resting for path in _pages_of(each)))
    known = [each for each in questions_about([part], {})[0] if each.earlier]
    unsettled = {each.own.page.path for each in known if not each.is_settled}
    rewrites = {
        (edit.path, edit.text)
        for finding in verify_answers(part).findings
        for edit in (finding.repair.edits if finding.repair else ())
        if isinstance(edit, Splice)
    }

    def stands(proposal: Proposal) -> bool:
        if proposal.rule == STAMP:
            return unsettled.isdisjoint(_pages_of(proposal))
        return all(isinstance(edit, Splice) and (edit.path, edit.text) in rewrites for edit in proposal.edits)

    return [each for each in proposals if each not in resting or stands(each)]


def _pages_of(proposal: Proposal) -> set[Path]:
    return {proposal.path, *(edit.path for edit in proposal.edits)}
