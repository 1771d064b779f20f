"""Reads a page's facts, has each checked, and gathers the findings and outcomes."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from memory_hygiene.core.model import Fact, Outcome, Results
from memory_hygiene.core.rules import RULES
from memory_hygiene.facts import retiring, severity
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.facts.kinds import KINDS, Kind
from memory_hygiene.facts.record import PageRecord
from memory_hygiene.facts.severity import Judged
from memory_hygiene.pages.page import Page
from memory_hygiene.repo.surroundings import Surroundings
from memory_hygiene.statements.page import Statements
from memory_hygiene.text.secrets import MASK

_NAMED = 5  # subjects listed in an outcome
_CODE = ("path", "symbol", "script")

Checked = list[tuple[list[Fact], Judged]]


def read(statements: Statements) -> list[tuple[Kind, list[Fact]]]:
    """The page's facts, in the groups that are checked together, in page order."""
    groups: dict[tuple[Kind, Hashable], list[Fact]] = {}
    taken = set()
    for kind in KINDS:
        for fact in sorted(kind.read(statements), key=lambda fact: fact.start):
            is_free = kind.is_second or (fact.start, fact.end) not in taken
            if is_free and not (kind.needs_project and MASK in fact.subject):
                taken.update([(fact.start, fact.end)] * (not kind.is_second and not fact.form))
                groups.setdefault((kind, kind.key(fact)), []).append(fact)
    return sorted(((kind, facts) for (kind, _), facts in groups.items()), key=lambda group: group[1][0].start)


def examine(page: Page, record: PageRecord, around: Surroundings) -> Results:
    statements, repo = Statements(page, journal=record.journal, condition=record.condition), around.repo
    groups, checked = read(statements), Checked()
    every = [fact for kind, facts in groups for fact in facts if not kind.is_second]
    here = CheckContext(statements, record, around)
    branch = repo.default_branch if repo and record.shared and groups else ""
    default = CheckContext(statements, record, around, branch) if branch else None
    reported = set[int]()
    for kind, facts in sorted(groups, key=lambda group: KINDS.index(group[0]) * group[0].is_second):
        if kind.is_second and reported and not (facts := _unreported(facts, reported)):
            continue
        judged = _judged(kind, facts, here, every) if repo or not kind.needs_project else None
        if default and ((theirs := _judged(kind, facts, default, every)) or judged):
            neither = Judged(Result("unknown", f"`{SUBJECT}` is not in the project"), None)
            judged = severity.across_branches(judged or neither, theirs or neither, default)
        if judged:
            checked.append((facts, judged))
            if judged.finding and judged.result.status == "false":
                # A list that lacks a member leaves the count before it to be checked.
                reported.update(each.start for each in facts if each.target or each.kind != "member")
    checked.sort(key=lambda each: each[0][0].start)
    findings = tuple(retiring.with_repairs([judged for _, judged in checked], statements))
    cited = (fact for kind, facts in groups for fact in facts if kind.needs_project and _is_cited(kind, fact))
    outcomes, skipped = [*_outcomes(checked, here)], here.skipped
    if not repo and statements.current(cited):
        folder = record.project
        why = f"its project {folder} no longer exists" if folder else "its project is not known (pass --project)"
        outcomes.insert(0, Outcome(page.path, "unknown", f"it cites code, and {why}"))
        skipped.append(f"{record.root}: code was not checked, as {why}")
    elif repo and any(kind.needs_project for kind, _ in groups) and (problem := here.revision.history_problem):
        skipped += [f"{repo.project} {problem}: what its history cannot show is unknown"] * any(_current(checked, here))
    return Results(findings, tuple(outcomes), tuple(dict.fromkeys(skipped)))


def _unreported(facts: list[Fact], reported: set[int]) -> list[Fact]:
    return [each for each in facts if reported.isdisjoint(range(each.start, each.end))]


def _is_cited(kind: Kind, fact: Fact) -> bool:
    """Whether it is plainly about code, as any word before a number or with a capital inside is not."""
    return not (kind.is_second or fact.form or fact.kind == "version")


def _judged(kind: Kind, facts: list[Fact], context: CheckContext, every: Sequence[Fact]) -> Judged | None:
    result = kind.check(facts, context)
    return result and severity.judge(facts, result, context, every)


def _outcomes(checked: Checked, context: CheckContext) -> Iterator[Outcome]:
    path = context.page.path
    if held := [(facts[0], result) for facts, (result, *_) in checked if result.status == "holds"]:
        proofs = tuple(proof for _, result in held for proof in result.proofs)
        yield Outcome(path, "holds", _listed([_told(fact, result) for fact, result in held]), proofs)
    if not context.record.due:
        return
    code = [each for each in checked if each[0][0].kind in _CODE]
    if any(_is_gone(judged) for _, judged in code):
        gone = [(f"`{fact.subject}`", _is_gone(judged)) for fact, judged in _current(code, context)]
        if gone and all(is_gone for _, is_gone in gone) and any(not each.form for own, _ in code for each in own):
            yield Outcome(
                path, "all-gone", f"all the code that it cites is gone: {_listed([each for each, _ in gone])}"
            )
    doubts = (finding for _, (_, finding, _) in checked if finding and RULES[finding.rule].effect != "none")
    # A finding settles the verdict, which spares reading the page's other sentences.
    if all(finding.severity == "note" for finding in doubts):
        unproven = [each for each in checked if each[1].result.status != "holds"]
        for fact, (result, *_) in islice(_current(unproven, context), _NAMED):
            yield Outcome(path, "unknown", _told(fact, result), offset=fact.start)


def _current(checked: Checked, context: CheckContext) -> Iterator[tuple[Fact, Judged]]:
    """Those about current claims, read one at a time."""
    return ((fact, judged) for facts, judged in checked if (fact := context.statements.current(facts)))


def _is_gone(judged: Judged) -> bool:
    """For certain, and with no successor."""
    has_successor = judged.result.moved_to or judged.result.repair
    return judged.finding is not None and judged.finding.severity == "error" and not has_successor


def _told(fact: Fact, result: Result) -> str:
    return result.observed.replace(SUBJECT, fact.subject)


def _listed(items: list[str]) -> str:
    return ", ".join(items[:_NAMED]) + (f" and {len(items) - _NAMED} more" if len(items) > _NAMED else "")
