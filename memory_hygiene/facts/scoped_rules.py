"""`path-gone` for a rule whose globs matched files and no longer do. Its agent then leaves it out, and says nothing."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from operator import eq

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import patterns, severity
from memory_hygiene.facts.context import SUBJECT, CheckContext, Result, uncommitted
from memory_hygiene.layouts import rule_scopes
from memory_hygiene.repo.log import Commit
from memory_hygiene.statements.page import Statements
from memory_hygiene.text import filenames, globs, secrets

_MOST_GLOBS, _MOST_FILES, _FOLLOWED = 200, 2000, 50


def read(statements: Statements) -> Iterator[Fact]:
    """`stated` is the folder of rules, which tells whose kind of glob it is."""
    if home := rule_scopes.home_of(statements.page.path):
        for start, glob in [*rule_scopes.globs(statements.page.text, home.place)][:_MOST_GLOBS]:
            yield statements.fact("scope", start, start + len(glob), glob, home.place, form="setting")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    glob, place, revision = facts[0].target, facts[0].stated, context.revision
    if not context.name:
        return None  # the user's own rules serve every project
    every = globs.alternatives(glob)
    dead = [each for each in every if not _now(each, place, context)]
    is_dead = len(dead) == len(every)
    # Of `*.{ts,tsx}` it is enough that one matches, but each folder of `src/{cart,billing}` was named for its files.
    lost = dead if is_dead else [each for each in dead if not _has_folder(each, context)]
    ever = revision.history.paths
    once = [path for each in lost for path in ever.fitting(_pattern(each, place, context), _MOST_FILES)]
    once = [path for path in once if not filenames.is_foreign(path) and not context.repo.is_memory(path)]
    if not once:
        return _never_loaded(facts[0], context)
    if any(_may_be_unlisted(each, once, context) for each in lost):
        return None
    staying = [*filter(revision.is_committed, once)]
    removals = [(commit, path) for path in once if (commit := revision.history.removal(path))]
    if not staying and not removals:
        return None
    commit, path = (None, "") if staying else max(removals)
    last = staying or [each for removal, each in removals if removal == commit]
    new = _moved(glob, place, last, commit, context)
    observed = f"`{SUBJECT}` no longer matches any file" if is_dead else f"`{SUBJECT}` no longer matches `{lost[0]}`"
    is_loaded = any(_now(each, place, context) for fact in read(context.statements) for each in _positive(fact.target))
    observed += ("" if is_loaded else ", so this rule is never loaded") + (f"; `{new}` does" if new else "")
    repair = partial(_rewritten, new, context) if new else None
    if commit is None:
        return uncommitted("path-gone", observed)._replace(repair=repair)
    doubt = "the rule is still loaded for other files" if is_loaded and not new else ""
    if not new and severity.written(facts[0], commit, context) == "after":
        doubt = "the glob was written after that, so it may be meant for files to come"
    evidence = context.proof("moved" if new else "deleted", commit, path, new and revision.first_move(path))
    fix = f"Write `{new}`." if new else "Point the glob at the files that the rule is for, or remove it."
    # A glob such as `*.js` names no place, and waits for the next such file.
    is_minor = is_loaded and not new and not re.search(r"\w/|^[\w.-]+$", glob)
    return Result("false", observed, "path-gone", evidence, fix, commit, doubt=doubt, minor=is_minor, repair=repair)


def _never_loaded(fact: Fact, context: CheckContext) -> Result | None:
    """Once for a rule. With no history to show that it ever matched, it may be misspelled or wait for its files."""
    every = [*read(context.statements)]
    given = [(each, globs.alternatives(each.target)) for each in every if not each.target.startswith("!")]
    if not given or given[0][0].start != fact.start or not all(spelled for _, spelled in given):
        return None
    for glob in (glob for _, spelled in given for glob in spelled):
        start = _base(context) + globs.fixed_start(glob)
        is_unlisted = context.revision.in_submodule(start) or (start and context.repo.disk.is_ignored(start))
        if is_unlisted or _now(glob, fact.stated, context):
            return None
    observed = f"`{SUBJECT}` matches no file, so this rule is not loaded"
    return Result("unknown", observed, "path-gone", fix="Correct the glob, unless its files are to come.", minor=True)


def _positive(glob: str) -> list[str]:
    return [] if glob.startswith("!") else globs.alternatives(glob)


def _base(context: CheckContext) -> str:
    home = rule_scopes.home_of(context.page.path)
    return f"{(home and context.repo.relative(home.folder)) or ''}/".lstrip("/")


def _pattern(glob: str, place: str, context: CheckContext) -> str:
    """Claude Code reads its globs as git reads `.gitignore`, once it has cut off a final `/**`.

    The other programs start from the editor's workspace, which may be the rules' own folder or the top.
    """
    if place == ".claude/rules":
        return f"(?i){re.escape(_base(context))}{globs.pattern(glob.removesuffix('/**'))}"
    return f"(?:{re.escape(_base(context))})?{globs.pattern(glob)}"


def _now(glob: str, place: str, context: CheckContext) -> list[str]:
    return context.revision.paths_with_memory.fitting(_pattern(glob, place, context), 1)


def _has_folder(glob: str, context: CheckContext) -> bool:
    folder = globs.fixed_start(glob).rpartition("/")[0]
    return not folder or context.revision.paths.has(_base(context) + folder)


def _may_be_unlisted(glob: str, once: list[str], context: CheckContext) -> bool:
    """An agent also opens files that git ignores, and those of a submodule."""
    place = _base(context) + globs.fixed_start(glob)
    if context.revision.in_submodule(place) or any(map(context.revision.in_submodule, once[:_FOLLOWED])):
        return True
    return any(map(context.is_ignored_now, once[:_FOLLOWED]))


def _moved(glob: str, place: str, last: list[str], commit: Commit | None, context: CheckContext) -> str:
    """The glob with the least change that finds most of its files again, and few that it was never meant for."""
    revision, base = context.revision, _base(context)
    moves = [(old, new) for old in last[:_FOLLOWED] if (new := revision.moved_to(old))]
    for old, new in moves[:5] if len(moves) * 2 > len(last[:_FOLLOWED]) else ():
        for changed in _changes(glob, old.removeprefix(base).split("/"), new.removeprefix(base).split("/")):
            added = {*globs.alternatives(changed)} - {*globs.alternatives(glob)}
            patterns_now = [_pattern(each, place, context) for each in sorted(added)]
            found = [path for each in patterns_now for path in revision.paths.fitting(each, _MOST_FILES)]
            arrived = sum(any(re.match(each, path) for each in patterns_now) for _, path in moves)
            if arrived <= 0.75 * len(moves) or re.search(patterns.RETIRED, new) or secrets.mask(changed) != changed:
                continue
            firsts = map(revision.history.first_added, found)
            older = sum(bool(first and (commit is None or first < commit)) for first in firsts)
            is_kept = all(each in globs.alternatives(changed) for each in _alive(glob, place, context))
            if older <= len(last) and is_kept:
                return changed
    return ""


def _alive(glob: str, place: str, context: CheckContext) -> list[str]:
    return [each for each in globs.alternatives(glob) if _now(each, place, context)]


def _changes(glob: str, old: list[str], new: list[str]) -> Iterator[str]:
    """The names that differ between two paths, with more and more of those around them, replaced in the glob."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    spans = [(start, end) for start in range(head + 1) for end in range(tail + 1)]
    # A file may be renamed in the same commit as its folder.
    for start, end in [*sorted(spans, key=sum, reverse=True), *[(head, 1)] * (not tail)]:
        before, after = ("/".join(names[start : len(names) - end]) for names in (old, new))
        found = before and re.search(rf"(?<![^/{{,]){re.escape(before)}(?![^/}},])", glob)
        if found and after and not re.search(r"""[*?{},"'#!\\]|: """, after):
            yield glob[: found.start()] + after + glob[found.end() :]


def _shared(one: list[str], other: list[str]) -> int:
    """How many names both begin with."""
    return len([*takewhile(bool, map(eq, one, other))])


def _rewritten(new: str, context: CheckContext, fact: Fact) -> Splice:
    return context.page.splice(fact.start, fact.end, new)
