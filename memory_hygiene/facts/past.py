"""The first kind of proof: a fact held in a version of a file that its writer could have seen, and a commit ended that.

`holds` asks the fact of one version. It answers None where that version cannot show it.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from memory_hygiene.core.model import Fact
from memory_hygiene.facts.context import CheckContext, Result, uncommitted
from memory_hygiene.repo.contents import File

Holds = Callable[[File], object]
_MOST = 20  # paths whose history is read


def seen(fact: Fact, path: str, context: CheckContext, *, earlier: bool = False) -> list[File]:
    """The likeliest first, without the present one. A line may be older than its date: `earlier` looks further back."""
    blobs = context.revision.history.near(path, context.written_in(fact), earlier)
    return [File(path, blob) for blob in blobs if blob != context.file(path).blob]


def version(fact: Fact, path: str, context: CheckContext) -> File:
    """As it was when the line was written. It has no blob if it came later."""
    history, base = context.revision.history, context.written_in(fact)
    return File(path, "" if history.first_added(path, base) else "".join(history.near(path, base)[:1]))


def held(fact: Fact, path: str, holds: Holds, context: CheckContext, *, earlier: bool = False) -> File | None:
    return next(filter(holds, seen(fact, path, context, earlier=earlier)), None)


def broken(rule: str, observed: str, then: File, holds: Holds, context: CheckContext) -> Result:
    """For a fact that `holds` of `then`, and not of the revision. Bisects to the commit."""
    versions = context.revision.history.versions(then.path)
    start = max(at for at, each in enumerate(versions) if each.blob == then.blob)
    later = versions[start + 1 :]
    at = bisect_left(later, True, key=lambda each: not (each.blob and holds(File(then.path, each.blob))))
    if at == len(later):
        return uncommitted(rule, observed)
    commit = later[at].commit
    return Result("false", observed, rule, context.proof("changed", commit, then.path), commit=commit)


def differs(rule: str, observed: str, then: File, holds: Holds, context: CheckContext) -> Result:
    """As `broken`, where the subject is still there: that refutes a line which was written after the commit, too."""
    return broken(rule, observed, then, holds, context)._replace(contradicted=True)


def added(rule: str, observed: str, paths: Sequence[str], context: CheckContext) -> Result:
    """For a fact that ended when these files or folders came, or went."""
    history, now = context.revision.history, context.revision.paths
    commits = ((history.first_added(path) if now.has(path) else history.removal(path), path) for path in paths[:_MOST])
    if not (known := [(commit, path) for commit, path in commits if commit]):
        return uncommitted(rule, observed)
    commit, path = max(known)
    return Result(
        "false", observed, rule, context.proof("added" if now.has(path) else "deleted", commit, path), commit=commit
    )
