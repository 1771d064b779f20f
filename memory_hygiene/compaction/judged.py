"""What the code says against a page, and the classes that only the judge can decide."""

from collections.abc import Iterator
from dataclasses import replace

from memory_hygiene.compaction import rewriting
from memory_hygiene.compaction.archive_rules import is_link
from memory_hygiene.compaction.context import ProjectContext
from memory_hygiene.compaction.drafts import PageDraft, Remark, editable
from memory_hygiene.facts import run as facts
from memory_hygiene.judge.classes import classify as classified
from memory_hygiene.layouts.classify import classify
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import page as pages
from memory_hygiene.pipeline.verdicts import conclude, refutes

NOT_ASSESSED = (
    "misfiled doctrine",
    "contradicted, by a finished run or a planning document",
    "archive only, where the page does not say so",
    "same claim, skill duplicate, design duplicate and promoted, where the wording differs",
    "skill candidate: whether the lesson is general",
)
NARROW = "narrow"
_DOCTRINE = {"product-policy": "PRODUCT.md", "design-policy": "DESIGN.md", "operating-policy": "AGENTS.md"}
_QUESTIONS = {
    "contradicted": "another document says the opposite of this page",
    "same-claim": "the other memory page teaches the very same lesson",
    "already-said": "a skill, DESIGN.md, AGENTS.md or README.md already gives this page's whole lesson",
    "archive-only": "the page only records what happened, and changes nothing about future work",
    "product-policy": "the page is a decision on what the product is or does, not a lesson from a mistake",
    "design-policy": "the page is a standing rule of visual or interaction design, not a lesson from a mistake",
    "operating-policy": "the page is a standing rule for how agents work here, not a lesson from a mistake",
    NARROW: "the lesson holds for one feature of this project only, and could not be a general skill",
}


def by_the_code(drafts: list[PageDraft], memory: Memory) -> Iterator[Remark]:
    """Proven drift, as `scan` finds it. What Evidence names is history, and cannot drift."""
    classify(memory)
    top = memory.root.project
    assert top
    staying = editable(drafts)
    by_path = {top / draft.name: draft for draft in staying if not draft.inline}
    for finding in filter(refutes, conclude(memory, facts.check(memory))[1].findings):
        line = memory.by_path[finding.path].lines[(finding.line or 1) - 1].strip()
        topics = (each for each in staying if each.inline and finding.path == memory.root.index)
        draft = by_path.get(finding.path) or next((each for each in topics if line in each.original), None)
        if draft and draft.page.text.count(finding.subject) > draft.page.get("Evidence").count(finding.subject):
            draft.classes.add("contradicted")
            source = f"commit {finding.commit[:10]}" if finding.commit else finding.rule
            yield Remark("contradiction", draft.name, finding.message, source)


def by_the_judge(drafts: list[PageDraft], memory: Memory, context: ProjectContext) -> Iterator[Remark]:
    asked = {context.top / draft.name: draft for draft in editable(drafts) if not is_link(draft.page)}
    # The judge sees the pages as they would be, inline topics among them.
    drafted = Memory(replace(memory.root, pages=tuple(asked)), memory.settings, memory.cache)
    drafted.pages = tuple(pages.parse(path, draft.page.text.encode()) for path, draft in asked.items())
    skills = {f"skill {skill.name}": skill for skill in context.skills}
    sources = context.documents | context.records | {label: skill.description for label, skill in skills.items()}
    answer = classified(drafted, drafted.pages, _QUESTIONS, sources)
    yield from (Remark("note", "", line) for line in answer.skipped)
    for opinion in answer.opinions:
        draft, other = asked[opinion.page], opinion.other
        twin = next((each for path, each in asked.items() if str(path) == other and each is not draft), None)
        if opinion.kind == "contradicted" and other:
            draft.classes.add("contradicted")
            source = twin.name if twin else f"{other}:{opinion.other_line}"
            yield Remark("contradiction", draft.name, "the judge found a passage that says otherwise", source)
        elif opinion.kind == NARROW:
            draft.classes.add(NARROW)
        elif draft.leaves or is_link(draft.page):
            continue
        elif opinion.kind == "same-claim" and twin and all(map(rewriting.may_merge, (draft, twin))):
            rewriting.merge(draft, twin)
        elif opinion.kind == "archive-only":
            draft.leave("archive only", "the judge reads it as only history")
        elif document := _DOCTRINE.get(opinion.kind):
            rewriting.shrink(draft, "misfiled doctrine", document, document)
            yield Remark("overlap", draft.name, f"it is policy: move its text from the archive to {document}", document)
        elif opinion.kind == "already-said" and (other in skills or other in context.documents):
            skill = skills.get(other)
            yield rewriting.said_elsewhere(draft, skill.name if skill else other, skill.place if skill else other)
    if left := len(asked.keys() - answer.assessed):
        yield Remark("unassessed", "", f"{left} of {len(asked)} pages, which the judge did not read")
