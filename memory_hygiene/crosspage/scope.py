"""`project-gone` and `scope-leak`: whether a store still belongs to one project that exists."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from memory_hygiene.core.model import Finding, Results
from memory_hygiene.layouts import claude_projects, transcripts
from memory_hygiene.layouts.base import subfolders
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.pages.quoting import excerpt
from memory_hygiene.repo import checkouts
from memory_hygiene.text import secrets

_ABSOLUTE = r"(?<![\w:/.~])~?(?:/[\w.@-]+){2,30}"


def check(memory: Memory) -> Results:
    root, folder = memory.root, transcripts.slug_folder(memory.root)
    findings = list(_gone(memory, folder))
    if folder and root.project and not findings:
        findings += [*_shared(memory, folder), *_strays(memory, folder, root.project)]
    return Results(tuple(findings))


def _gone(memory: Memory, folder: Path | None) -> Iterator[Finding]:
    root = memory.root
    if not memory.by_path or (os.path.isdir(root.project) if root.project else not folder):
        return
    subject = str(root.project or (folder and folder.name))
    if root.project:
        message, evidence = f"its project, {subject}, has moved or vanished", f"{subject} is not a folder"
    else:
        message, evidence = "its project has moved or vanished", f"no folder on this disk has the slug {subject}"
    fix = "If the project moved, move this memory to its new store, or pass --project."
    yield Finding("project-gone", "warning", root.path, None, subject, message, evidence, fix)


def _shared(memory: Memory, folder: Path) -> Iterator[Finding]:
    """Only folders that have this slug load the store; a worktree or a subfolder is the same project."""
    mark = " ".join(each.path for each in transcripts.listing(memory.root) if each.size)
    recorded = memory.cache.memo(
        "recorded-projects", str(folder), mark, lambda: sorted(set(map(str, claude_projects.recorded_projects(folder))))
    )
    sharing = {
        os.path.realpath(each) for each in recorded if claude_projects.names(folder, Path(each)) and os.path.isdir(each)
    }
    if len(sharing) > 1:
        names = secrets.mask(" and ".join(sorted(sharing)))
        yield Finding(
            "scope-leak",
            "warning",
            memory.root.path,
            None,
            folder.name,
            f"{names} share this store, and read each other's notes",
            f"transcripts in {folder} were held in each",
            "Rename one project's folder, or give it a store of its own with autoMemoryDirectory.",
        )


def _strays(memory: Memory, folder: Path, project: Path) -> Iterator[Finding]:
    """A project page that cites several files of one other project, and nothing of its own."""
    main = checkouts.main_of(project)
    tops = (project, main, *checkouts.linked(main))
    own = claude_projects.slug(main)
    slugs = {claude_projects.slug(each.name) for each in subfolders(folder.parent)}
    # A store for the home folder is no other project, nor is one for a part of this one.
    others = {slug for slug in slugs if not f"{own}-".startswith(f"{slug}-")} | {own}
    for page in memory.pages if len(others) > 1 else ():
        if memory.layout.type_of(page) != "project":
            continue
        owners = defaultdict(list)
        for path, offset in _paths(page):
            place = Path(os.path.expanduser(path))
            owner = next((each for each in place.parents if claude_projects.slug(each) in others), None)
            owners[project if any(map(place.is_relative_to, tops)) else owner].append(offset)
        owners.pop(None, None)
        if len(owners) != 1 or project in owners:
            continue
        ((other, offsets),) = owners.items()
        rest = re.sub(_ABSOLUTE, "", page.text)
        if len(offsets) > 1 and main.name.lower() not in rest.lower() and not re.search(r"`[\w.-]+/[\w./-]+`", rest):
            yield Finding(
                "scope-leak",
                "warning",
                page.path,
                page.line_of(offsets[0]),
                str(other),
                f"it is about another project, {other}, and cites nothing of {main.name}",
                excerpt(page, offsets[0]),
                "Move it to that project's store.",
            )


@per_page
def _paths(page: Page) -> list[tuple[str, int]]:
    firsts = {found[0]: found.start() for found in reversed(list(re.finditer(_ABSOLUTE, page.text)))}
    return sorted(firsts.items(), key=lambda pair: pair[1])[:50]
