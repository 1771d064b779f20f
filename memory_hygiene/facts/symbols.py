"""`symbol-gone`: a name that the repository once defined is nowhere in its code now."""

import re

from memory_hygiene.core.model import Fact
from memory_hygiene.facts import past, renames, severity, subjects
from memory_hygiene.facts.context import BEFORE_FIRST_COMMIT, SUBJECT, CheckContext, Result, uncommitted
from memory_hygiene.repo.contents import File
from memory_hygiene.repo.log import Commit
from memory_hygiene.repo.revision import Revision
from memory_hygiene.statements.tokens import is_compound, is_plain_word
from memory_hygiene.text import declarations, filenames

_COMPONENTS = ("vue", "svelte", "astro", "razor")
_MODULES = (*_COMPONENTS, "py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "rs", "rb", "dart", "lua")
_MOST_REREAD = 20  # files


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    """A word without backticks of its own counts once it is shown false."""
    if cited := [each for each in facts if not each.form]:
        return _check(cited, context)
    name = facts[0].target
    if context.revision.code.outside_tests(name):
        return Result("holds", f"`{SUBJECT}` is in the code") if facts[0].form != "fence" else None
    result = _check(facts, context)
    if result is None or result.status != "false":
        return None
    # An example may use any name. One that the project had when it was written was taken from the project.
    commit = result.commit
    told = [
        each
        for each in facts
        if each.form != "fence" or (commit and severity.written(each, commit, context) != "after")
    ]
    return result._replace(facts=told) if told else None


def _check(facts: list[Fact], context: CheckContext) -> Result | None:
    revision, code, is_word = context.revision, context.revision.code, is_plain_word(facts[0])
    *owners, name = facts[0].target.split(".")
    unknown = Result("unknown", f"`{SUBJECT}` is not in the project's code")
    package = context.package(facts)
    in_tests = _is_left_in_tests(name, facts[0], context)
    if not in_tests and any(code.has(form, package) for form in _forms(name)):
        if lost := [owner for owner in owners if owner[0].isupper() and len(owner) > 2 and not code.has(owner)]:
            return Result("unknown", f"`{lost[0]}` is not in the project's code")
        # Finding a plain word in the code confirms nothing, and missing it is no loss.
        return None if is_word and name.isupper() else Result("holds", f"`{SUBJECT}` is in the code")
    if package and not in_tests and any(map(code.has, _forms(name))):
        return _in_sibling(name, facts[0], package, context)
    if revision.paths.has_stem(name):
        return unknown
    remarks = code.in_comments(name)
    if revision.replaced_code.has(name) and not in_tests and not _is_code_after_all(name, remarks, context):
        result = uncommitted("symbol-gone", f"`{SUBJECT}` is gone from the work tree")
        return result._replace(follow=renames.following(name, context))
    removal = _removal(name, facts[0], context) or _module_removal(facts[0], context)
    if removal is None:
        return None if is_word else (not remarks and _no_longer_used(name, facts[0], context)) or unknown
    commit, path = removal
    # A file that is too large to read, that git now ignores or that became a submodule may still hold it.
    if (
        revision.is_too_large(path)
        or context.is_ignored_now(path if revision.history.paths.is_file(path) else f"{path}/")
        or revision.in_submodule(f"{path}/")
        or not code.is_whole()
        or _is_code_after_all(name, remarks, context)
    ):
        return unknown
    left = "; only tests still name it" if in_tests else "; only comments still name it" if remarks else ""
    evidence = context.proof(f"removed from {path}", commit, path)
    observed, follow = f"`{SUBJECT}` is no longer in the code{left}", renames.following(name, context)
    return Result("false", observed, "symbol-gone", evidence, commit=commit, follow=follow)


def _no_longer_used(name: str, fact: Fact, context: CheckContext) -> Result | None:
    """It may be a library's, and true of that. But the statement says it of a file that had it, and has it no more."""

    def has_it(file: File) -> bool:
        return declarations.has(context.contents.text(file), name) and declarations.has(
            context.contents.code(file), name
        )

    if fact.form == "fence" or not is_compound(name) or not context.statements.current([fact]):
        return None
    for path in filter(filenames.is_source, subjects.files_in(fact.start, context)):
        then = not filenames.is_test(path) and past.held(fact, path, has_it, context)
        if then and context.contents.is_legible(context.file(path)) and context.revision.code.is_whole():
            observed = f"`{SUBJECT}` is no longer used in {path.removeprefix(context.prefix)}, or in any other code"
            result = past.broken("symbol-gone", observed, then, has_it, context)
            return result._replace(follow=renames.following(name, context, within=True))
    return None


def _is_left_in_tests(name: str, fact: Fact, context: CheckContext) -> bool:
    """Whether the code lost the name, and tests use it without defining it."""
    code = context.revision.code
    if code.outside_tests(name) or not code.has(name) or not is_compound(name) or name.startswith("-"):
        return False
    removal = context.name_removal(name, fact)
    if not removal or filenames.is_test(removal[1]) or not (tests := code.files_with(name, _MOST_REREAD)):
        return False
    texts = (context.contents.code(context.file(each)) for each in tests)
    return not any(text is None or declarations.find(text, name) for text in texts)


def _is_code_after_all(name: str, remarks: list[str], context: CheckContext) -> bool:
    """The index tells comments by a quick look. `remarks` are the files in which it took the name for one."""
    texts = (
        context.contents.code(context.file(each)) for each in remarks[:_MOST_REREAD] if not filenames.is_test(each)
    )
    return len(remarks) > _MOST_REREAD or any(declarations.has(text, name) for text in texts)


def _in_sibling(name: str, fact: Fact, package: str, context: CheckContext) -> Result:
    """A namesake in another package proves nothing, unless the name moved there or the page points there."""
    revision, text = context.revision, context.page.text
    unknown = Result("unknown", f"`{SUBJECT}` is in the repository, but not in {package}")
    if is_plain_word(fact) or not revision.code.is_whole():
        return unknown
    holders = revision.code.files_with(name)
    for holder in holders:
        is_named = not context.in_unnamed_sibling(holder, package) or holder.rpartition("/")[2] in text
        if is_named or revision.in_submodule(holder):
            return unknown
    observed = f"`{SUBJECT}` is no longer in the code of {package}"
    if revision.replaced_code.has(name, package):
        return unknown if any(revision.is_edited(each, 0) for each in holders) else uncommitted("symbol-gone", observed)
    removal = _removal(name, fact, context, package)
    if not removal or any(
        each.commit == removal[0] for holder in holders for each in revision.history.versions(holder)
    ):
        return unknown
    commit, path = removal
    evidence = context.proof(f"removed from {path}", commit, path)
    follow = renames.following(name, context, within=True)
    return Result("false", observed, "symbol-gone", evidence, commit=commit, follow=follow)


def read_ahead(revision: Revision) -> None:
    """Reads what nearly every check of a symbol needs: the code's words, and the names that recent commits removed."""
    revision.code.is_whole()
    revision.history.name_gap(revision.history.first_page_time() - BEFORE_FIRST_COMMIT)


def _forms(name: str) -> list[str]:
    """Code often declares `--dry-run` as `dry_run` or `dryRun`."""
    if not name.startswith("--"):
        return [name]
    first, *rest = name[2:].split("-")
    return [name, "_".join([first, *rest]), first + "".join(map(str.title, rest))]


def _removal(name: str, fact: Fact, context: CheckContext, folder: str = "") -> tuple[Commit, str] | None:
    if gap := context.revision.history.name_gap(context.searched_since(fact)):
        context.skipped.append(f"{context.repo.top} {gap}")
    return context.name_removal(name, fact, folder)


def _module_removal(fact: Fact, context: CheckContext) -> tuple[Commit, str] | None:
    """A module, a package, and in some frameworks a component, has no name but its file's or folder's."""
    revision, ever = context.revision, context.revision.history.paths
    *owners, name = fact.target.split(".")
    # A call or a class's member is no module, and a name such as `__mocks__` is some tool's.
    if fact.stated or any(owner[0].isupper() for owner in owners) or name.startswith("__") or not ever.has_stem(name):
        return None
    endings = _MODULES if is_compound(name) else _COMPONENTS if name[0].isupper() else ()
    paths = [path for ending in endings for path in ever.ending(f"{name}.{ending}")]
    paths += [
        each for each in ever.ending(name) if is_compound(name) and any(map(filenames.is_source, ever.below(each)))
    ]
    paths = [path for path in paths if not filenames.is_foreign(path)]
    if not paths or any(map(revision.is_committed, paths)):
        return None
    # `UserCard` may live on as `user-card.tsx`, and `my_core` as the package `my-core`.
    hyphenated = re.sub(r"_|(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()
    if revision.paths.has_stem(hyphenated) or any(
        revision.mentions(each, hyphenated) for each in revision.manifests.paths
    ):
        return None
    return max(((commit, path) for path in paths if (commit := revision.history.removal(path))), default=None)
