"""The one policy that turns a result, the page's tense and the state of the checkout into a finding, or into none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from memory_hygiene.core import rules
from memory_hygiene.core.model import AS_HISTORY, Archive, Fact, Finding, Repair, Severity
from memory_hygiene.facts import hunks, markup
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.pages.quoting import excerpt
from memory_hygiene.repo.log import Commit
from memory_hygiene.statements import mood
from memory_hygiene.statements.tense.odds import Odds
from memory_hygiene.statements.tokens import bare_name, is_plain_word
from memory_hygiene.text import secrets

# before: the page said so when the commit reached it. after: git shows that it said so only later.
Written = Literal["before", "after", "unknown"]

# The log-odds that make an error. Whoever names a thing after its removal has often seen it go.
_NEEDED = {"before": 0.6, "unknown": 0.9, "after": 1.3}
_LOOKING_BACK = 0.4  # more, in a dated report or beside a cue of the past
_A_WORD = 0.7  # more, for a name such as `Router`, which may be anyone's
_MOST_WEIGHED = 20
_LOOKS_BACK = r"(?i)\b(?:was|were|had|did|fixed|resolved|if|when|unless)\b|~~"


class Judged(NamedTuple):
    result: Result
    finding: Finding | None
    unrepaired: tuple[tuple[Fact, Result], ...] = ()  # false words for which the check knows no new ones


def judge(facts: Sequence[Fact], result: Result, context: CheckContext, others: Sequence[Fact]) -> Judged:
    """`others` are all the page's facts."""
    statements, facts = context.statements, result.facts or facts
    if not result.rule:
        return Judged(result, None)
    # It may quote source, and becomes the verdict's reason where there is no finding.
    result = result._replace(observed=secrets.mask(result.observed))
    if result.status == "false" and not (facts := [each for each in facts if not _is_disowned(each, context)]):
        return Judged(Result("unknown", result.observed), None)
    fact: Fact | None = facts[0]
    doubt = result.doubt
    is_setting = facts[0].form == "setting"  # a program reads it, so it has no tense, and is never struck or marked
    if is_setting:
        pass
    elif result.of_absence:
        fact = _awaited(facts, result.commit, context)
    elif result.uncommitted:
        # A dated report is questioned only once a commit has made the removal final.
        fact = statements.current(each for each in facts if not mood.is_recalled(statements, each.start))
    elif result.status == "false" and result.commit:
        fact, unclear = _blamed(facts, result.commit, context, others) or (None, "")
        if fact and unclear and result.contradicted and written(fact, result.commit, context) == "after":
            fact, unclear = _offered(facts, context), ""
        doubt = unclear or doubt
    elif result.contradicted:
        fact = _offered(facts, context)
    if fact is None:
        return Judged(result, None)
    # The wording may leave doubt whether the line is current. A unique new name is worth offering all the same.
    is_renamed = False
    if result.follow:
        followed = result.follow(result)
        result, is_renamed = followed, followed.repair is not result.repair
    severity: Severity = (
        "note" if result.minor else rules.severity(result.rule, bool(doubt) or result.status != "false")
    )
    current = [each for each in facts if each is fact or not statements.past(each)] if result.status == "false" else []
    false = [*((each, result) for each in current), *((each, own) for own in result.also for each in own.facts)]
    repairs = [(each, own, own.repair and own.repair(each)) for each, own in false if severity == "error" or is_renamed]
    repairs = [
        (each, own, edit if edit and markup.survives(context.page, edit) else None) for each, own, edit in repairs
    ]
    edits = tuple(dict.fromkeys(edit for _, _, edit in repairs if edit))
    source, source_line = context.sources.get(result.evidence, ("", 0))
    finding = Finding(
        result.rule,
        severity,
        context.page.path,
        fact.line,
        fact.subject,
        result.observed.replace(SUBJECT, fact.subject),
        result.evidence + (f"; {doubt}" if doubt else ""),
        result.fix,
        result.commit.sha if result.commit else "",
        Repair("archive" if isinstance(edits[0], Archive) else "update", edits) if edits else None,
        offsets=tuple(each.start for each, _ in false or [(fact, result)]),
        cause=str(result.commit or ""),
        words=excerpt(context.page, fact.start),
        hunk=hunks.of(fact, result, context) if severity == "error" or edits else "",
        source=context.repo.top / source if source else None,
        source_line=source_line,
    )
    if result.uncommitted:
        # It may yet come back. Memory that git does not carry is repaired only once the default branch has the change.
        finding = _pending(finding, "", keep_repair=not context.record.shared)
    return Judged(result, finding, tuple((each, own) for each, own, edit in repairs if not (edit or is_setting)))


def across_branches(here: Judged, default: Judged, context: CheckContext) -> Judged:
    """Memory that all branches share is false, or true, only where it is so in the checkout and on the default branch.

    `context` is that of the default branch.
    """
    branch = context.branch.split("/", 2)[2]
    ours, theirs = here.finding, default.finding
    if ours and theirs and ours.severity == theirs.severity == "error":
        return default if ours.repair == theirs.repair else Judged(default.result, replace(theirs, repair=None))
    if theirs and theirs.severity == "error":
        message = f"on {branch}, {theirs.message}"
        fix = f"Bring this checkout up to date with {branch}, then scan again."
        return default._replace(finding=replace(theirs, severity="warning", message=message, fix=fix, repair=None))
    if ours and ours.severity == "error":
        if not (ours.commit and context.revision.history.has(ours.commit)):
            return here._replace(finding=_pending(ours, f"; it is false once this merges into {branch}"))
        # This checkout is merely behind.
        ours, here = None, Judged(Result("unknown", f"`{SUBJECT}` differs between this checkout and {branch}"), None)
    if ours or (theirs and theirs.severity != "note"):
        return here if ours else default
    if here.result.status == "holds" and default.result.status != "holds":
        return Judged(Result("unknown", f"on {branch}, {default.result.observed}"), None)
    proofs = tuple(each for each in here.result.proofs if each in default.result.proofs)
    return Judged(here.result._replace(proofs=proofs), None)


def _is_disowned(fact: Fact, context: CheckContext) -> bool:
    """A ban on editing a file still says that the file is there. A ban on some code does not."""
    is_shown = fact.kind in ("value", "quote", "signature") or fact.form in ("listed", "fence")
    if fact.kind != "scope" and mood.is_unclaimed(context.statements, fact.start):
        return True
    return context.statements.is_marked(fact) or (
        is_shown and mood.is_disowned(context.statements, fact.start, fact.end)
    )


def _pending(finding: Finding, remark: str, *, keep_repair: bool = False) -> Finding:
    repair = finding.repair if keep_repair else None
    return replace(finding, severity="warning", message=finding.message + remark, repair=repair, pending=True)


def _blamed(
    facts: Sequence[Fact], commit: Commit, context: CheckContext, others: Sequence[Fact]
) -> tuple[Fact, str] | None:
    """The fact to report, and why it is no error. None where the page tells the removal itself, or is looking back."""
    statements, reader = context.statements, context.statements.reader
    offered = statements.possibly_current(facts)
    told = (each for each in _namesakes(facts, others) if statements.past(each))
    if not offered or any(reader.read(each.start, each.end).removed for each in told):
        return None
    odds, fact = _clearest(offered, context)
    when = written(fact, commit, context)
    if when != "before" and (reader.looks_back(fact.start) or any(map(statements.past, facts))):
        return None
    is_clear = odds.current >= _NEEDED[when] + _raised(fact, context)
    if statements.past(fact) and not is_clear:
        return None
    # Reference pages are often written from stale sources. A lone `build/` or `.env` may be a local one.
    if when == "after" and not (is_clear and reader.describes(fact.start) and _is_specific(fact)):
        return fact, f"the line was written after that, so it {AS_HISTORY}"
    if (module := context.revision.split_off(commit)) and not _is_spelled_out(fact, context):
        return fact, f"it may have moved into a submodule such as {module}"
    signs = f" ({odds.against})" if odds.against else ""
    return fact, "" if is_clear else f"the line {AS_HISTORY}{signs}"


def _offered(facts: Sequence[Fact], context: CheckContext) -> Fact | None:
    """Nothing shows that these ever held, so any sign of a plan, an example or a record leaves them open."""
    statements = context.statements
    plain = [each for each in facts if not statements.past(each) and not mood.is_supposed(statements, each.start)]
    if not plain or any(statements.reader.read(each.start, each.end).removed for each in facts):
        return None
    odds, fact = _clearest(plain, context)
    return fact if odds.current >= _NEEDED["before"] + _raised(fact, context) else None


def _awaited(facts: Sequence[Fact], commit: Commit | None, context: CheckContext) -> Fact | None:
    """A record tells what was missing then, and a line that came with the work tells what the work was for."""
    reader = context.statements.reader
    if reader.journal or reader.closed:
        return None
    current = (each for each in facts if reader.read(each.start, each.end).scope != "section")
    told = (each for each in current if not re.search(_LOOKS_BACK, context.statements.at(each.start).text))
    return next((each for each in told if not commit or written(each, commit, context) == "before"), None)


def written(fact: Fact, commit: Commit, context: CheckContext) -> Written:
    history, own = context.revision.history, context.versions
    earlier = [each for each in history.versions(context.name) if each.commit < commit]
    if context.written_at(fact) < commit.time or (earlier and context.says(earlier[-1], fact.subject)):
        return "before"
    if not own or not context.says(own[-1], fact.subject):
        # A commit that was merged after the line was written is as new to it as a later one.
        return "unknown" if history.has(commit.sha, history.tip_at(context.written_at(fact))) else "before"
    later = (each for each in own if each is own[-1] or (each.commit >= commit and context.says(each, fact.subject)))
    arrival = next(later).commit
    if not history.has(commit.sha, arrival.sha) or context.earlier_home(
        context.page.lines[fact.line - 1].strip(), arrival, commit
    ):
        return "before"
    # A page that was committed together with the removal may have been waiting for a commit.
    return "unknown" if arrival == commit else "after"


def _clearest(facts: list[Fact], context: CheckContext) -> tuple[Odds, Fact]:
    """The one whose odds most exceed what it needs; of equals, the one that needs least."""
    model = context.statements.tense_model
    weighed = [(model.weigh(each.start, each.end), _raised(each, context), each) for each in facts[:_MOST_WEIGHED]]
    odds, _, fact = max(weighed, key=lambda row: (row[0].current - row[1], -row[1]))
    return odds, fact


def _raised(fact: Fact, context: CheckContext) -> float:
    looks_back = bool(context.statements.past(fact) or context.statements.reader.looks_back(fact.start))
    return _LOOKING_BACK * looks_back + _A_WORD * is_plain_word(fact)


def _namesakes(facts: Sequence[Fact], others: Sequence[Fact]) -> Iterator[Fact]:
    """The page may tell the removal under another spelling: a shorter path, the folder, or a component's file."""
    yield from facts
    kind, own, name = facts[0].kind, facts[0].target.rstrip("/"), bare_name(facts[0])
    for each in others if kind in ("path", "symbol") and name else ():
        other, are_paths = each.target.rstrip("/"), each.kind == kind == "path"
        if are_paths and own.startswith(f"{other}/"):
            yield each
        elif name in other and each.kind in ("path", "symbol") and bare_name(each) == name:
            yield from [each] * (not are_paths or f"/{own}".endswith(f"/{other}") or other.endswith(f"/{own}"))


def _is_spelled_out(fact: Fact, context: CheckContext) -> bool:
    """A whole path no longer opens, wherever the file went."""
    spellings = context.spellings(fact.target) if fact.kind == "path" else ()
    return any(map(context.revision.history.paths.has, spellings))


def _is_specific(fact: Fact) -> bool:
    return fact.kind != "path" or "/" in fact.target.strip("/") or fact.target.find(".") > 0
