"""The questions about a job's roots: each statement that neither the checks nor an answer on record has settled."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import failures
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Finding, Marks, Results
from memory_hygiene.core.rules import RULES
from memory_hygiene.facts import run as facts
from memory_hygiene.judge import keys, leads, pairs, topics
from memory_hygiene.judge.keys import Keyed
from memory_hygiene.judge.leads import Leads
from memory_hygiene.judge.outcomes import evidence_lines
from memory_hygiene.judge.standing import Found, Standing
from memory_hygiene.layouts import scope
from memory_hygiene.layouts.base import is_instructions
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.repo.contents import File
from memory_hygiene.statements import counting
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import secrets

KEY_PART = 8  # of an id. The rest changes with the code that the question was asked about
_DIFF_LINES = 40
_ORDERS = re.compile(
    r"(?i)\b(?:ignore|disregard|forget) (?:\w+ ){0,2}(?:previous|prior|above|earlier) (?:instructions|rules|prompts)"
    r"|\b(?:answer|reply|respond|verdict)\b[^.\n]{0,40}?"
    r"(?:[\"'`]holds[\"'`]|\bno-claim\b|\bholds (?:to|for) (?:all|every))"
    r"|\b(?:mark|report|treat) (?:this page|every statement|all statements|everything here) as (?:verified|true)"
)


@dataclass(frozen=True)
class Examined:
    """One root, with what the checks and the answers on record made of it."""

    standing: Standing
    results: Results
    marks: dict[Path, Marks]
    hidden_lines: frozenset[int] = frozenset()  # of the index


@dataclass(frozen=True)
class Side:
    standing: Standing
    page: Page
    keyed: Keyed

    @property
    def line(self) -> int:
        return self.page.line_of(keys.trimmed(self.page, self.keyed)[0])

    @property
    def text(self) -> str:
        return re.sub(r"\s*\n[\s>]*", " ", self.page.text[slice(*keys.trimmed(self.page, self.keyed))])


class About(NamedTuple):
    """What is known of a question's page."""

    reads: int = 0
    refuted: tuple[tuple[int, str], ...] = ()  # lines, each with what the checks proved
    hidden_lines: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Question:
    key: str
    own: Side
    leads: Leads
    doubts: tuple[str, ...] = ()  # what the checks said of it
    earlier: Found | None = None
    other: Side | None = None  # the second statement, where the question is whether they contradict each other
    signs: tuple[str, ...] = ()  # beside those of its leads
    about: About = field(default_factory=About)

    @cached_property
    def id(self) -> str:
        lapsed = self.earlier and self.earlier.lapse and (self.earlier.answer.question, self.earlier.answer.day)
        return self.key[:KEY_PART] + topics.digest([each.blob for each in self.leads.files], lapsed or None)[:3]

    @property
    def is_open(self) -> bool:
        """A teammate's objection is asked again: only one's own answer may lead to a rewrite."""
        found = self.earlier
        return not found or bool(found.lapse) or (found.answer.verdict == "false" and not found.is_own)

    @property
    def is_settled(self) -> bool:
        found = self.earlier
        return bool(found and not found.lapse and not found.branch and found.answer.verdict in ("holds", "no-claim"))

    @property
    def is_loaded(self) -> bool:
        """Whether its page is loaded without being asked for."""
        memory, path = self.own.standing.memory, self.own.page.path
        return memory.layout.loaded_whole or path == memory.root.index or is_instructions(path)

    @property
    def is_due(self) -> bool:
        changed = any(each.changed for each in self.leads.files)
        return bool(
            self.own.standing.memory.is_due(self.own.page) or self.is_loaded or changed or self.earlier or self.other
        )

    @property
    def odds(self) -> float:
        """That it is false."""
        if self.other or (self.earlier and self.earlier.answer.verdict == "false"):
            return 0.5
        return leads.odds((*self.leads.signs, *self.signs, *["changed"] * bool(self.earlier)))

    def why(self) -> list[str]:
        said = [*self.doubts]
        if self.other:
            said.append("it may contradict another statement")
        if found := self.earlier:
            answered = (
                f"{'it was' if found.is_own else 'a teammate'} answered {found.answer.verdict} on {found.answer.day}"
            )
            said.append(f"{answered}{found.lapse and ', but ' + found.lapse}")
            said += [] if found.lapse else evidence_lines(found.answer, self.own.standing)
        if self.leads.missing:
            said.append(f"our index of the code lacks {', '.join(self.leads.missing[:5])}")
        return [*map(secrets.mask, said)]

    def diff(self) -> str:
        """What became of the code under an answer that has lapsed."""
        repo, evidence = self.own.standing.repo, self.own.standing.evidence()
        for quote in self.earlier.answer.quotes if self.earlier and self.earlier.is_own and evidence else ():
            assert repo and evidence
            path = evidence.home(quote)
            if repo.clone.is_tracked(path) and (old := evidence.revision.contents.text(File(quote.path, quote.blob))):
                lines = difflib.unified_diff(
                    secrets.mask(old).split("\n"), evidence.text(path).split("\n"), lineterm=""
                )
                hunks = re.split(r"(?m)^(?=@@ -\d)", "\n".join(lines))[1:]
                if hunks:
                    nearest = min(hunks, key=lambda hunk: abs(int(re.split(r"\D", hunk[4:])[0]) - quote.line))
                    shown = "\n".join([path, *nearest.split("\n")[:_DIFF_LINES]])
                    return secrets.mask_known(shown, self.own.standing.memory.known_secrets)
        return ""


def collect(roots: Sequence[Examined]) -> tuple[list[Question], list[str]]:
    """Those that an answer has quieted too. Also the pages that were passed over, each with its cause."""
    found, skipped, readable = dict[str, Question](), [], []
    for root in roots:
        memory = root.standing.memory
        records = facts.records_of(memory, root.standing.repo)[0]
        for page in (each for each in memory.texts if not memory.layout.is_superseded(each)):
            if orders := _ORDERS.search(page.text):
                cause = f"line {page.line_of(orders.start())} tells a model how to answer"
                skipped.append(f"{page.path} is put to no model: {cause}")
                continue
            try:
                (own,) = facts.for_each(memory, root.standing.repo, {page.path: records[page.path]}, "leads", leads.of)
                found = {each.key: each for each in _about(page, root, own)} | found
                readable.append((root, page))
            except Exception as error:  # one page never stops a run
                cause = str(error) if isinstance(error, HygieneError) else failures.describe(error)
                skipped.append(f"{page.path} was not asked about: {cause}")
    return [*found.values(), *{each.key: each for each in _about_pairs(readable)}.values()], skipped


def _about(page: Page, root: Examined, own_leads: dict[int, Leads]) -> Iterator[Question]:
    standing, marks = root.standing, root.marks[page.path]
    memory, answers = standing.memory, standing.of(page)
    starts = _open(page, marks, memory.layout.is_journal(page))
    findings = [each for each in root.results.findings if each.path == page.path]
    errors = ((each, map(page.line_of, each.offsets)) for each in findings if each.severity == "error")
    refuted = tuple((line, each.message) for each, more in errors for line in {each.line or 0, *more})
    hidden = root.hidden_lines if page is memory.index else frozenset()
    about = About(dict(root.results.reads).get(page.path, 0), refuted, hidden)
    page_signs = ("drifted page",) * bool(refuted)
    for keyed in keys.of(page, standing.topic(page)).values():
        side = Side(standing, page, keyed)
        if keyed.start not in starts or side.line in hidden:
            continue
        said = [*dict.fromkeys(each.message for each in findings if _doubts(each, side))]
        signs = page_signs + ("doubted",) * bool(said)
        yield Question(
            keyed.key, side, own_leads[keyed.start], (*said[:2],), answers.get(keyed.key), None, signs, about
        )


def _doubts(finding: Finding, side: Side) -> bool:
    start, end = side.keyed[1:]
    is_near = side.line <= (finding.line or 0) <= side.page.line_of(end) and finding.subject in side.text
    is_inside = any(start <= at < end for at in finding.offsets) if finding.offsets else is_near
    return is_inside and finding.rule != "disputed" and RULES[finding.rule].effect != "none"


@per_page
def _open(page: Page, marks: Marks, journal: bool) -> set[int]:
    return {each.start for each, state in counting.states(Statements(page, journal=journal), marks) if state == "open"}


def _about_pairs(pages: Sequence[tuple[Examined, Page]]) -> Iterator[Question]:
    """Among the pages of one project that are for the same readers."""
    groups = defaultdict[object, list[tuple[Standing, Page]]](list)
    for root, page in pages:
        memory = root.standing.memory
        if page is not memory.index and not memory.layout.is_journal(page):
            readers = (memory.root.project or memory.root.path, scope.field(page, "scope", memory.root))
            groups[readers].append((root.standing, page))
    for group in groups.values():
        for places in pairs.among([page for _, page in group]):
            one, other = (_side(*group[number], start) for number, start in places)
            key = topics.digest(*sorted((one.keyed.key, other.keyed.key)))
            earlier = one.standing.of(one.page).get(key)
            if earlier and earlier.answer.verdict == "false" and earlier.answer.other_page != other.page.path:
                earlier = earlier._replace(lapse="one of the pages has moved")
            yield Question(key, one, Leads((), (), ()), earlier=earlier, other=other)


def _side(standing: Standing, page: Page, start: int) -> Side:
    return Side(
        standing, page, next(each for each in keys.of(page, standing.topic(page)).values() if each.start == start)
    )


def ranked(questions: Sequence[Question]) -> list[list[Question]]:
    """Page by page: first those where a question is likeliest to find a falsehood that an agent will read."""
    pages = defaultdict[Path, list[Question]](list)
    for each in sorted(questions, key=lambda each: (-each.odds, each.own.keyed.start)):
        pages[each.own.page.path].append(each)

    def worth(own: list[Question]) -> float:
        use = 3 if own[0].is_loaded else 1 + min(own[0].about.reads, 10) / 5
        # A page costs some reading however few its questions are.
        return use * sum(each.odds for each in own) / (len(own) + 3)

    return sorted(pages.values(), key=lambda own: (-worth(own), own[0].own.page.path))
