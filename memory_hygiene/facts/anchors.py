"""`anchor-changed`: a cited file still exists, but what a statement rests on in it is not what its writer saw."""

import re

from memory_hygiene.core.model import Fact, Proof
from memory_hygiene.facts import subjects
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.history import Later
from memory_hygiene.repo.log import SUBMODULE
from memory_hygiene.statements import names
from memory_hygiene.text import comments, declarations, squeezed

_CUT_OFF = Result("unknown", f"the clone's history of `{SUBJECT}` does not reach the page's date")


def check(facts: list[Fact], found: list[str], context: CheckContext) -> Result:
    """`found` are the files or folders that the path can mean."""
    revision, dated = context.revision, context.record.dated
    files = [*filter(revision.paths.is_file, found)]
    if not files:
        return Result("holds", f"`{SUBJECT}` exists")
    if dated is None:
        return Result("unknown", f"`{SUBJECT}` exists, but the page has no date to compare it with")
    for path in files:
        later = revision.history.later(path, context.dated_in, context.true_until)
        if later and not _is_as_it_was(path, later, context):
            return _changed(facts, path, later, context, is_certain=len(files) == 1)
        # Memory that serves all branches is not proven by a file that is on none.
        if revision.is_edited(path, 0 if context.record.shared else context.true_until):
            return Result("unknown", f"`{SUBJECT}` has changes since {dated} that no commit holds")
    # Only a bare path that never meant another file is proven. A line number or a name after it says more.
    target = facts[0].target
    namesakes = revision.history.paths.locate(target, context.spellings(target))
    others = {path for path in (*found, *namesakes) if path.startswith(context.package(facts))} - {found[0]}
    bare = [each for each in facts if each.subject.endswith(each.target) and len(found) == 1 and not others]
    proofs = []
    for fact in bare:
        # Any edit or stamp moves the page's date, so the line's own date counts too.
        later = revision.history.later(found[0], context.written_in(fact))
        if later and not _is_as_it_was(found[0], later, context):
            changed = Result("unknown", f"`{SUBJECT}` has changed since the line that cites it was written")
            return changed if later.seen else _CUT_OFF
        proofs.append(Proof("place", fact.start, fact.end))
    return Result("holds", f"`{SUBJECT}` is unchanged since {dated}", proofs=tuple(proofs))


def _is_as_it_was(path: str, later: Later, context: CheckContext) -> bool:
    return later.seen is not None and SUBMODULE != later.seen.blob == context.revision.blob(path)


def _changed(facts: list[Fact], path: str, later: Later, context: CheckContext, *, is_certain: bool) -> Result:
    statements, (commits, last, seen) = context.statements, later
    if seen is None:
        return _CUT_OFF
    when = f"after the page's date, {context.record.dated}"
    current = [
        each for each in facts if is_certain and context.record.freshness == "STALE" and not statements.past(each)
    ]
    changes = ((each, _what_changed(each, File(path, seen.blob), context)) for each in current)
    fact, what = next((pair for pair in changes if pair[1]), (None, ""))
    if fact is None:
        return Result("unknown", f"`{SUBJECT}` changed {when}, in {last}")
    count = "1 commit" if commits == 1 else f"{commits} commits"
    tip = context.branch.split("/", 2)[-1] or "HEAD"
    evidence = f"{count} since, last {last}; check: git diff {seen.commit.sha[:10]} {tip} -- {context.pathspec(path)}"
    observed, fix = f"the statement is open: {what} changed {when}", "Reread it, then confirm or rewrite it."
    return Result("unknown", observed, "anchor-changed", evidence, fix, last, facts=[fact])


def _what_changed(fact: Fact, then: File, context: CheckContext) -> str:
    """Of what the statement rests on: the definitions that it names, else its lines, else the whole file."""
    statement, now = context.statements.at(fact.start), context.file(then.path)
    cited = subjects.between(names.read(context.statements), statement.start, statement.end)
    if not cited:
        return f"`{SUBJECT}`" * (not fact.stated or _lines_differ(fact, then.path, then.blob, context))

    def definitions(file: File, name: str) -> list[bytes]:
        text = context.contents.text(file) or ""
        bodies = (declarations.body(text, at) for at in declarations.find(text, name))
        return [squeezed.of(comments.removed(file.path, body)) for body in bodies]

    held = (name for name in dict.fromkeys(map(names.last, cited)) if context.revision.code.has(name, now.path))
    changed = (name for name in held if (old := definitions(then, name)) and old != definitions(now, name))
    return next((f"`{name}` in `{SUBJECT}`" for name in changed), "")


def _lines_differ(fact: Fact, path: str, blob: str, context: CheckContext) -> bool:
    old, new = context.repo.objects.read(blob), context.revision.read(path)
    if old is None or new is None:
        return True
    before, after = old.splitlines(), new.splitlines()
    ranges = re.findall(r"(\d{1,9})(?:[-–]L?(\d{1,9}))?", re.sub(r":\d+", "", fact.stated))
    spans = (slice(max(0, int(first) - 1), int(last or first)) for first, last in ranges)
    return any(before[span] != after[span] for span in spans)
