"""`path-gone`: a file or folder that the page offers as current has left the repository."""

import os
import posixpath
import re
from functools import partial
from pathlib import Path

from memory_hygiene.core.model import Fact, Splice
from memory_hygiene.facts import anchors, severity
from memory_hygiene.facts.context import REWRITE, SUBJECT, CheckContext, Result, contradicted, serves, uncommitted
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.repo import routes
from memory_hygiene.repo.log import Commit
from memory_hygiene.text import filenames, secrets

_MOST_NAMESAKES = 5
_SAMPLES = (".example", ".sample")  # meant to be shared, though `.env*` ignores them
_UNPROVEN = Result("unknown", f"`{SUBJECT}` is not in the repository now")


def check(facts: list[Fact], context: CheckContext) -> Result | None:
    """A word without backticks or a known folder, such as "read/write" or "Node.js", counts once it is shown false."""
    if cited := [each for each in facts if not each.form]:
        return _check(cited, context)
    revision, target = context.revision, facts[0].target
    if revision.paths.locate(target, context.spellings(target)):
        return Result("holds", f"`{SUBJECT}` exists")
    result = _check(facts, context) if revision.history.paths.locate(target, context.spellings(target)) else None
    return result if result and result.status == "false" else None


def _check(facts: list[Fact], context: CheckContext) -> Result | None:
    revision, repo, target = context.revision, context.repo, facts[0].target
    spellings = context.spellings(target)
    found = revision.paths.locate(target, spellings)
    if found and found[0] in spellings[:1]:
        return anchors.check(facts, found, context)
    gone = revision.history.paths.locate(target, spellings)
    package = _scope(facts, gone, context)
    gone = [path for path in gone if path.startswith(package)] or gone
    if found:
        return _found_elsewhere(facts, found, gone, context)
    if _is_beside_page(target, bool(gone), context) or any(map(repo.is_memory, spellings)):
        return None
    if target.startswith("/") and "." not in target and repo.relative(Path(target)) is None:
        return _route(facts, target.rstrip("/"), context)
    if gone and all(repo.is_memory(f"{path}/") for path in gone):
        return None
    return missing(facts, gone, context) if gone else _never_here(facts, context)


def _scope(facts: list[Fact], once: list[str], context: CheckContext) -> str:
    """A nested instruction file means its own folder's file, if there ever was one."""
    is_own = context.home != context.prefix and any(path.startswith(context.home) for path in once)
    return context.home if is_own else context.package(facts)


def _found_elsewhere(facts: list[Fact], found: list[str], once: list[str], context: CheckContext) -> Result | None:
    """The target is only the end of these paths, or spells one from the top of a monorepo."""
    revision, target, package = context.revision, facts[0].target, _scope(facts, once, context)
    spellings = context.spellings(target)
    # `src/a.py` that was moved to `app/src/a.py` still reads as a suffix, but no longer opens.
    spelled = filter(revision.history.paths.has, spellings if "/" in target.strip("/") else ())
    nested = [path for path in spelled if found[0] not in spellings and revision.moved_to(path) in found]
    if nested and not _is_relative(facts, nested[0], context):
        return missing(facts, nested, context)
    if own := [path for path in found if path.startswith(package)]:
        return anchors.check(facts, own, context)
    left = [path for path in once if path.startswith(package) and revision.moved_to(path) not in found]
    near = [path for path in found if path in spellings or serves(path, package)]
    if near and not left:
        return anchors.check(facts, near, context)
    if left and not near:
        return missing(facts, left, context)
    return Result("unknown", f"`{SUBJECT}` is in the repository, but not in {package}")


def _is_beside_page(target: str, was_in_git: bool, context: CheckContext) -> bool:
    """Another page, or a file that is kept in the memory, such as a template."""
    name, folder, disk = target.lstrip("/"), context.page.path.parent, context.repo.disk
    if "/" not in name:
        return target == name and name.lower().endswith(SUFFIXES) and disk.has(str(folder / name))
    if not was_in_git or filenames.is_source(name) or not filenames.extension(name) or ".." in name:
        return False
    return any(disk.has(str(each / name)) for each in (folder, context.record.root))


def _is_relative(facts: list[Fact], path: str, context: CheckContext) -> bool:
    """Whether the page means the path from the sub-project that it moved into: it names that, or came later."""
    revision = context.revision
    above = revision.moved_to(path).removesuffix(facts[0].target.rstrip("/"))
    named = above.removeprefix(context.prefix)
    if named and (named.rstrip("/") if named.count("/") > 1 else named) in context.page.text:
        return True
    fact, commit = context.statements.current(facts), revision.history.removal(path)
    is_package = above.rstrip("/") in revision.manifests.packages()
    return bool(is_package and fact and commit and severity.written(fact, commit, context) == "after")


def _route(facts: list[Fact], route: str, context: CheckContext) -> Result | None:
    revision, paths = context.revision, context.revision.paths
    if paths.serving(route):
        return Result("holds", f"`{SUBJECT}` is a route")
    once = revision.history.paths.serving(route)
    if not once or paths.may_serve(route):
        return None
    if any(revision.mentions(path, route) for name in routes.REDIRECTING for path in paths.ending(name)):
        return None
    return missing(facts, once, context, follow=False)


def missing(facts: list[Fact], once: list[str], context: CheckContext, *, follow: bool = True) -> Result | None:
    """`once` are the files or folders in history that the path can mean."""
    revision, history, target = context.revision, context.revision.history, facts[0].target
    if not context.statements.possibly_current(facts):
        return None
    if any(is_unlisted(each, context) for each in (*once, *context.spellings(target))):
        return _UNPROVEN
    committed = [*filter(revision.is_committed, once)]
    removals = [(commit, path) for path in once if (commit := history.removal(path))]
    if _is_import(target, context) or (facts[0].form == "plain" and _is_spelled_in_code(target, context)):
        return _UNPROVEN
    if not committed and (not removals or _is_still_meant(target, max(removals)[1], context)):
        return _UNPROVEN
    # A name that several files had does not say which of them is meant.
    meant = committed or [path for _, path in removals]
    moved = {*map(revision.moved_to, meant)} if follow and len(meant) <= _MOST_NAMESAKES else set()
    new = moved.pop() if len(moved) == 1 else ""
    if not new and follow and len(meant) == 1:
        new = _split_into(meant[0], context)
    new = new if secrets.mask(new) == new else ""
    shown, repair = new.removeprefix(context.prefix), partial(rewritten, new, context) if new else None
    observed = f"`{SUBJECT}` has moved to `{shown}`" if new else ""
    # A short path that only a sibling package had may never have meant that file.
    is_foreign = all(context.in_unnamed_sibling(each, context.package(facts)) for each in meant)
    if committed and is_foreign:
        return _UNPROVEN
    if committed:
        return uncommitted("path-gone", observed or f"`{SUBJECT}` is gone from the work tree")._replace(repair=repair)
    commit, path = max(removals)
    # Folders of one name in several places were a convention, which may outlive them.
    is_pattern = len(once) > 2 and not history.paths.is_file(path)
    doubt = "several folders had that name, so it may be meant as a pattern" if is_pattern else ""
    if not new and _was_untracked(facts[0].target, commit, context):
        doubt = "that commit also changed .gitignore, so the file may live on outside git"
    return Result(
        "false",
        observed or f"`{SUBJECT}` no longer exists",
        "path-gone",
        context.proof("moved" if new else "deleted", commit, path, new and (revision.first_move(path) or new)),
        f"Write `{shown}`." if new else REWRITE,
        commit,
        doubt="only another package had it" if is_foreign else doubt,
        repair=repair,
        moved_to=shown,
    )


def _was_untracked(target: str, commit: Commit, context: CheckContext) -> bool:
    """A data file, named without its folder, may be written afresh wherever git no longer looks."""
    if "/" in target or target.endswith(_SAMPLES) or not filenames.extension(target) or not _is_data(target):
        return False
    return any(each.commit == commit for each in context.revision.history.versions(".gitignore"))


def _is_data(path: str) -> bool:
    return filenames.extension(path) not in (*filenames.SOURCE, *filenames.PROSE)


def _split_into(path: str, context: CheckContext) -> str:
    """The folder of the same name that a file became, in the commit that removed it."""
    history, folder = context.revision.history, posixpath.splitext(path)[0]
    is_folder = folder != path and context.revision.paths.is_folder(folder) and (removal := history.removal(path))
    if not is_folder:
        return ""
    changes = (change for each in context.revision.paths.below(folder) for change in history.versions(each))
    return folder if any(each.commit == removal and each.blob for each in changes) else ""


def is_unlisted(path: str, context: CheckContext) -> bool:
    """Whether it may be there though the revision does not list it. A file of the checkout's is not on a branch."""
    disk = context.repo.disk
    is_kept = disk.holds_files(path) or (
        disk.has(path) and not any(map(filenames.is_source, context.revision.history.paths.below(path)))
    )
    on_disk = is_kept and not (context.branch and context.repo.at().paths.has(path))
    return on_disk or context.revision.in_submodule(path)


def _never_here(facts: list[Fact], context: CheckContext) -> Result | None:
    """Routes, branches and "A/B" are no claims about files. Without history, a file in a known folder is missed."""
    revision, target = context.revision, facts[0].target
    if filenames.extension(target) not in filenames.KNOWN and not (target.endswith("/") or target[0] in "~."):
        return None
    if misplaced := _misplaced(target, context):
        return misplaced
    unknown, problem = Result("unknown", f"`{SUBJECT}` is not among the project's files"), revision.history_problem
    if not problem or "/" not in target or target[0] in "/~" or not (fact := context.statements.current(facts)):
        return unknown
    is_ours = any(revision.paths.is_folder(base + target.partition("/")[0]) for base in ("", context.prefix))
    spellings = context.spellings(target)
    if not is_ours or any(is_unlisted(each, context) or context.repo.disk.is_ignored(each) for each in spellings):
        return unknown
    evidence = f"{context.repo.project} {problem}, so nothing shows whether it was ever there"
    return unknown._replace(rule="path-gone", evidence=evidence, fix="Check the path.", facts=[fact])


def _misplaced(target: str, context: CheckContext) -> Result | None:
    """The project has one file of that name, in or beside the folder that the page begins with."""
    revision, (top, *_, name) = context.revision, target.split("/") if "/" in target else ("", "")
    namesakes = revision.paths.ending(name) if top and filenames.extension(name) in filenames.KNOWN else []
    if (
        len(namesakes) != 1
        or revision.history_problem
        or f"/{top}/" not in f"/{namesakes[0]}"
        or top in (".", "..", "~")
    ):
        return None
    # Any folder may have a `layout.ts`.
    if not re.search(r"[_-]|[a-z][A-Z]", name) and f"/{target.split('/')[-2]}/" not in f"/{namesakes[0]}":
        return None
    path, spellings = namesakes[0], context.spellings(target)
    if any(is_unlisted(each, context) or context.repo.disk.is_ignored(each) for each in spellings):
        return None
    shown = path.removeprefix(context.prefix)
    found = contradicted("path-gone", f"`{SUBJECT}` does not exist; the file is `{shown}`", context.place(path))
    return found._replace(fix=f"Write `{shown}`.", repair=partial(rewritten, path, context), moved_to=shown)


def _is_still_meant(target: str, path: str, context: CheckContext) -> bool:
    """What left git may live on: as an ignored file, as data that the code opens, or as a module's name."""
    revision, name = context.revision, target.rstrip("/").rpartition("/")[2]
    is_file = revision.history.paths.is_file(path)
    # Only a whole path says for certain that it means the deleted file, and not an ignored namesake.
    if not ("/" in target.strip("/") and path in context.spellings(target)) and context.repo.disk.has_ignored(
        target.rstrip("/")
    ):
        return True
    # `dist/a.js` means the ignored one at the top, though history knows only `old/dist/a.js`.
    spelled = context.spellings(target)[:1] if "/" in target else ()
    if not name.endswith(_SAMPLES) and any(
        context.is_ignored_now(each + "/" * (not is_file)) for each in (path, *spelled)
    ):
        return True
    ending = filenames.extension(name)
    if target.startswith("/") and not ending:
        return False
    if not is_file:
        return not target.endswith("/") and any(
            revision.paths.ending(f"{target}.{each}") for each in sorted(filenames.SOURCE)
        )
    # Where a namesake is left, that is the one which the code means.
    return _is_data(path) and not revision.paths.ending(name) and revision.code.has(name)


def _is_import(target: str, context: CheckContext) -> bool:
    """`host.com/module` or `package/part`, whatever folders were once called so."""
    top, _, rest = target.partition("/")
    if not rest or filenames.extension(target) or target.endswith("/") or context.revision.paths.is_folder(top):
        return False
    packages = context.revision.manifests.packages()
    return bool(re.fullmatch(r"[a-z\d-]+\.[a-z]{2,3}", top)) or any(
        each.endswith(f"/{top}") and "-" in top for each in packages
    )


def _is_spelled_in_code(name: str, context: CheckContext) -> bool:
    """A file that the program looks for in its users' folders is not the project's own."""
    holders = context.revision.code.own_files_with(name.partition(".")[0], "")
    return any(f'"{name}"' in (context.contents.code(context.file(path)) or "") for path in holders)


def rewritten(new: str, context: CheckContext, fact: Fact) -> Splice | None:
    """Each mention keeps its own style: a bare name, a relative link, a line range, a final slash."""
    old, name, top = fact.target.rstrip("/"), new.rpartition("/")[2], context.repo.top
    if (at := fact.subject.find(old)) < 0:
        return None
    if old.startswith("../"):
        text = posixpath.relpath(top / new, context.page.path.parent)
    elif old.startswith(("/", "~")):
        text = str(top / new) if os.path.expanduser(old).startswith(f"{top}/") else f"/{new}"
    elif "/" not in old and name != old and context.revision.paths.ending(name) == [new] and at == 0:
        text = name
    elif new.startswith(context.home) and context.revision.history.paths.has(context.home + posixpath.normpath(old)):
        text = new.removeprefix(context.home)
    else:
        text = new if old.startswith(context.prefix) else new.removeprefix(context.prefix)
    if (
        context.revision.paths.is_folder(new)
        and context.revision.history.paths.ending(old)
        and filenames.extension(old) in filenames.KNOWN
    ):
        text += "/"
    # An alias such as "@/" does not fit a path from the project's top.
    begin = 0 if fact.subject.startswith("@/") else at
    return context.page.splice(fact.start + begin, fact.start + at + len(old), text)
