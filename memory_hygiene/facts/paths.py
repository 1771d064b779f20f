"""`path-gone`: a file or folder that the page offers as current has left the repository."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from memory_hygiene.core.model import Splice
from memory_hygiene.facts import anchors, routes
from memory_hygiene.facts.context import REWRITE, Answer, Case
from memory_hygiene.facts.severity import Blame, blame, written
from memory_hygiene.pages.page import SUFFIXES
from memory_hygiene.statements.mentions import Mention, arguable, current
from memory_hygiene.text import filenames, secrets

_MOST_NAMESAKES = 5
_SAMPLES = (".example", ".sample")  # meant to be shared, though `.env*` ignores them


def check(case: Case, mentions: list[Mention]) -> Answer | None:
    project, page = case.project, case.page.path
    target = mentions[0].target
    spellings = project.spellings(target, page)
    case.watch.files += (path.rstrip("/").rpartition("/")[2] for path in (target, *spellings[:1]))
    if found := [path for path in project.locate(target, page) if not project.is_memory(path)]:
        # `src/a.py` that was moved to `app/src/a.py` still reads as a suffix, but no longer opens.
        if "/" in target.strip("/") and found[0] not in spellings:
            case.watch.everything |= any(path in project.ever for path in spellings)
            nested = [path for path in spellings if project.removal(path) and _moved(case, path) in found]
            if nested and not _is_relative(case, mentions, nested[0]):
                return _missing(case, mentions, nested)
        return anchors.check(case, mentions, found)
    if _is_beside_page(case, target):
        return None
    if any(map(project.is_memory, spellings)):
        return None
    if target.startswith("/") and "." not in target and not project.is_inside(target):
        return _route(case, mentions, target.rstrip("/"))
    once = project.locate(target, page, project.ever)
    if once and all(project.is_memory(f"{path}/") for path in once):
        return None
    return _missing(case, mentions, once) if once else _never_here(case, mentions)


def _is_beside_page(case: Case, target: str) -> bool:
    """Another page, or a file that is kept in the memory, such as a template."""
    name, folder = target.lstrip("/"), case.page.path.parent
    if "/" not in name:
        return target == name and name.lower().endswith(SUFFIXES) and case.on_disk(str(folder / name))
    if filenames.extension(name) in filenames.SOURCE or not filenames.extension(name) or ".." in name:
        return False
    # Most paths were never in the repository, and need no look at the disk.
    once = case.project.locate(target, case.page.path, case.project.ever)
    return bool(once) and any(case.on_disk(str(each / name)) for each in {folder, case.memory.root.path})


def _is_relative(case: Case, mentions: list[Mention], path: str) -> bool:
    """Whether the page means the path from the sub-project that it moved into: it names that, or came later."""
    claim, commit = current(mentions), case.project.removal(path)
    above = _moved(case, path).removesuffix(mentions[0].target.rstrip("/"))
    named = _from_project(case, above)
    if named and (named.rstrip("/") if named.count("/") > 1 else named) in case.page.text:
        return True
    is_project = any(each.rpartition("/")[0] == above.rstrip("/") for each in case.project.manifests.now)
    return bool(is_project and claim and commit and written(case, claim, commit) == "after")


def _route(case: Case, mentions: list[Mention], route: str) -> Answer | None:
    project = case.project
    case.watch.topics.append("routes")
    if route in project.now.routes:
        return Answer("holds", "is a route")
    once = project.ever.routes.get(route)
    case.watch.everything |= bool(once)
    if not once or routes.is_served(route, project.now.routes):
        return None
    redirects = (project.files.read(path) for name in routes.REDIRECTING for path in project.now.ending(name))
    if any(route.encode() in data for data in redirects if data):
        return None
    return _missing(case, mentions, once, follow=False)


def _missing(case: Case, mentions: list[Mention], once: list[str], *, follow: bool = True) -> Answer | None:
    """`once` are the files or folders in history that the path can mean."""
    project = case.project
    if not (offered := arguable(mentions)):
        return None
    claim = offered[0]
    case.watch.everything = True
    unproven = Answer("unknown", f"`{claim.subject}` is not in the repository now")
    if any(map(case.on_disk, (*once, *project.spellings(claim.target, case.page.path)))) or _in_submodule(case, once):
        return unproven
    if any(map(project.is_in_head, once)):
        return case.left_work_tree("path-gone", claim)
    removals = [(commit, path) for path in once if (commit := project.removal(path))]
    if not removals:
        return unproven
    commit, path = max(removals)
    if _still_meant(case, claim, path):
        return unproven
    if (verdict := blame(case, mentions, commit)) is None:
        return unproven
    # Folders of one name in several places were a convention, which may outlive them.
    if len(once) > 2 and path not in project.ever.files and verdict.severity == "error":
        verdict = Blame(verdict.claim, "warning", "; several folders had that name, so it may be meant as a pattern")
    # A name that several files had does not say which of them is meant.
    moved = {_moved(case, each) for _, each in removals if follow and len(removals) <= _MOST_NAMESAKES}
    new = moved.pop() if len(moved) == 1 else ""
    new = new if secrets.mask(new) == new else ""
    rewritten = [each for each in mentions if each is verdict.claim or not each.past]
    finding = case.finding(
        "path-gone",
        verdict.severity,
        verdict.claim,
        f"`{verdict.claim.subject}` " + (f"has moved to `{_from_project(case, new)}`" if new else "no longer exists"),
        case.proof("moved" if new else "deleted", commit, path) + verdict.doubt,
        f"Write `{_from_project(case, new)}`." if new else REWRITE,
        commit,
        _rewrites(case, rewritten, new) if new and not verdict.doubt else (),
    )
    if finding.severity != "error":
        return unproven._replace(finding=finding)
    return Answer("moved" if new else "gone", finding=finding)


def _never_here(case: Case, mentions: list[Mention]) -> Answer | None:
    """Routes, branches and "A/B" are no claims about files. Without history, a file in a known folder is missed."""
    project, target = case.project, mentions[0].target
    if (
        filenames.extension(target) not in filenames.KNOWN
        and not target.endswith("/")
        and not target.startswith(("~", "."))
    ):
        return None
    answer = Answer("unknown", f"`{mentions[0].subject}` is not among the project's files")
    if not project.limit or "/" not in target or target.startswith(("/", "~")) or not (claim := current(mentions)):
        return answer
    spellings = project.spellings(target, case.page.path)
    ours = any(f"{base}{target.partition('/')[0]}" in project.now.folders for base in ("", f"{project.prefix}/"))
    if not ours or any(map(case.on_disk, spellings)) or _in_submodule(case, spellings):
        return answer
    if project.tree.is_git and any(map(project.objects.is_ignored, spellings)):
        return answer
    evidence = f"{project.tree.project} {project.limit}, so nothing shows whether it was ever there"
    finding = case.finding("path-gone", "warning", claim, answer.detail, evidence, "Check the path.")
    return answer._replace(finding=finding)


def _still_meant(case: Case, claim: Mention, path: str) -> bool:
    """What left git may live on: as an ignored file, as data that the code opens, or as a module's name."""
    project, name = case.project, claim.target.rstrip("/").rpartition("/")[2]
    slash = "" if path in project.ever.files else "/"
    # `dist/a.js` means the ignored one at the top, though history knows only `old/dist/a.js`.
    spelled = project.spellings(claim.target, case.page.path)[:1] if "/" in claim.target else []
    if not name.endswith(_SAMPLES) and any(project.left_for_ignoring(each + slash) for each in {path, *spelled}):
        return True
    ending = filenames.extension(name)
    if claim.target.startswith("/") and not ending:
        return False
    if path not in project.ever.files:
        return not claim.target.endswith("/") and any(
            project.now.ending(f"{claim.target}.{each}") for each in filenames.SOURCE
        )
    # Where a namesake is left, that is the one which the code means.
    return (
        ending not in filenames.SOURCE | filenames.PROSE
        and not project.now.ending(name)
        and name in project.names().in_code
    )


def _in_submodule(case: Case, paths: list[str]) -> bool:
    modules = case.project.submodules
    return any(path.startswith(f"{module}/") for path in paths for module in modules)


def _moved(case: Case, path: str) -> str:
    project = case.project
    if path in project.ever.files:
        return project.moves.of_file(path, project.cache)
    last = project.removal(path)
    inside = [
        each for each in project.ever.below(path) if (gone := project.history.removal(each)) and gone.commit == last
    ]
    return project.moves.of_folder(path, inside, project.now.folders, project.cache)


def _from_project(case: Case, path: str) -> str:
    return path.removeprefix(f"{case.project.prefix}/")


def _rewrites(case: Case, mentions: list[Mention], new: str) -> Iterator[Splice]:
    """Each mention keeps its own style: a bare name, a relative link, a line range, a final slash."""
    project = case.project
    for claim in mentions:
        old = claim.target.rstrip("/")
        at = claim.subject.find(old)
        if at < 0:
            continue
        name = new.rpartition("/")[2]
        if old.startswith("../"):
            text = posixpath.relpath(project.top / new, case.page.path.parent)
        elif old.startswith(("/", "~")):
            text = str(project.top / new) if os.path.expanduser(old).startswith(f"{project.top}/") else f"/{new}"
        elif "/" not in old and name != old and project.now.ending(name) == [new] and at == 0:
            text = name
        else:
            text = new if project.prefix and old.startswith(f"{project.prefix}/") else _from_project(case, new)
        # An alias such as "@/" does not fit a path from the project's top.
        begin = 0 if claim.subject.startswith("@/") else at
        yield case.page.splice(claim.start + begin, claim.start + at + len(old), text)
