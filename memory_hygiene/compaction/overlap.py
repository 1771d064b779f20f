"""The classes that text overlap can decide: the same claim twice, and a lesson that a skill or document has."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.compaction import rewriting
from memory_hygiene.compaction.archive_rules import is_link
from memory_hygiene.compaction.context import ProjectContext, Skill
from memory_hygiene.compaction.drafts import PageDraft, Remark, editable
from memory_hygiene.crosspage.duplicates import Finder
from memory_hygiene.crosspage.likeness import Weights, cosine
from memory_hygiene.layouts.claim_pages import ARCHIVE
from memory_hygiene.pages.page import Page
from memory_hygiene.text import sameness
from memory_hygiene.text.words import terms

_MERGES = 0.4  # above the bar for a `duplicate` finding, which only asks for a look
_TOUCHES = 0.55  # the share of a lesson's terms that one passage must hold
_FEWEST = 4
_WINDOW = 80  # terms; a long passage holds any few words by chance


class KnownPassage(NamedTuple):
    label: str
    place: str
    terms: frozenset[str]
    text: str
    above: tuple[str, ...]


def merge_same_claims(drafts: Sequence[PageDraft]) -> None:
    able = [draft for draft in drafts if rewriting.may_merge(draft)]
    first: dict[tuple[str, ...], PageDraft] = {}
    pairs = [
        (first.setdefault(claim, draft), draft) for draft in able if len(claim := tuple(terms(draft.page.claim))) >= 3
    ]
    by_path = {Path(draft.name): draft for draft in able}
    alike = Finder([Page(path, text=_lesson(draft)) for path, draft in by_path.items()]).pairs(set())
    for pair in sorted(alike, key=lambda pair: -pair.score):
        one, other = by_path[pair.one.path], by_path[pair.other.path]
        if pair.sure and pair.score >= _MERGES:
            pairs.append((one, other))
    for one, other in pairs:
        ours, theirs = ((each.page.claim, each.page.get("Fix")) for each in (one, other))
        if not any(map(sameness.at_odds, ours, theirs)):
            rewriting.merge(one, other)


def passages(context: ProjectContext, archive: str) -> list[KnownPassage]:
    texts = [(skill.name, skill.place, sameness.Passage(skill.description)) for skill in context.skills]
    for name, text in context.documents.items():
        texts += [(name, name, each) for each in sameness.passages(Page(Path(name), text=text).outline).values()]
    blocks = re.split(r"\n\s*\n|\n(?=[ \t]*(?:[-*+|]|\d+\.) )", archive)
    texts += [(ARCHIVE, ARCHIVE, sameness.Passage(block)) for block in blocks]
    return [
        KnownPassage(label, place, frozenset(words[at : at + _WINDOW]), text, above)
        for label, place, (text, above) in texts
        for words in [terms(text)]
        for at in range(0, max(1, len(words) - _WINDOW // 2), _WINDOW // 2)
    ]


def said_elsewhere(drafts: list[PageDraft], known: Sequence[KnownPassage]) -> Iterator[Remark]:
    for draft in editable(drafts):
        if draft.page.get("Promoted to"):
            draft.classes.add("promoted")
        if is_link(draft.page):
            continue
        claim, fix = (set(terms(text)) for text in (draft.page.claim, draft.page.get("Fix")))
        best: dict[str, tuple[bool, KnownPassage]] = {}
        for passage in known if len(claim | fix) >= _FEWEST else ():
            says = _says(passage, draft, claim, fix)
            if says or (passage.place not in best and _share(claim | fix, passage) >= _TOUCHES):
                best[passage.place] = says, passage
        for says, passage in best.values():
            if says and not (draft.leaves or is_link(draft.page)):
                yield rewriting.said_elsewhere(draft, passage.label, passage.place)
            else:
                owner = "the page" if passage.place == ARCHIVE else passage.label
                yield Remark("overlap", draft.name, f"{owner} should own what both say", passage.place)


def skill_to_extend(draft: PageDraft, skills: Sequence[Skill]) -> Skill | None:
    """The nearest skill that the project can edit."""
    own = [skill for skill in skills if skill.origin != "installed"]
    about = [f"{skill.name} {skill.description}" for skill in own]
    weights = Weights(len(own), Counter(term for text in about for term in set(terms(text))))
    lesson = weights.of(_lesson(draft))
    scores = [cosine(lesson, weights.of(text)) for text in about]
    return own[scores.index(max(scores))] if max(scores, default=0) >= 0.1 else None


def _lesson(draft: PageDraft) -> str:
    get = draft.page.get
    return f"{draft.page.claim}\n{get('Fix')}\n\n{get('Applies when')}\n{get('Root cause')}"


def _says(passage: KnownPassage, draft: PageDraft, claim: set[str], fix: set[str]) -> bool:
    """A page shrinks only if its Fix is there in the same words. Beside AGENTS.md or README.md it gets a class."""
    if passage.place in (ARCHIVE, "PRODUCT.md"):
        return False
    page = draft.page
    only_classed = passage.place in ("AGENTS.md", "README.md") and page.evidence.entries
    has_fix = fix and _share(fix, passage) >= _TOUCHES and _share(claim, passage) >= 0.4
    has_claim = only_classed and len(claim) >= _FEWEST and _share(claim, passage) >= _TOUCHES
    lessons = [*([page.get("Fix")] if has_fix else []), *([page.claim] if has_claim else [])]
    if not any(sameness.says(passage.text, lesson) for lesson in lessons):
        return False
    context = sameness.context(passage.above, _lesson(draft))
    return not any(map(sameness.turns, context)) if only_classed else not context


def _share(lesson: set[str], passage: KnownPassage) -> float:
    return len(lesson & passage.terms) / max(1, len(lesson))
