"""Codex keeps one MEMORY.md for all projects. Each block of it names its own, as `applies_to: cwd=FOLDER; ...`."""

import os
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.model import Root
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.codex_settings import codex_dir
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import checkouts

_APPLIES = r"(?m)^[ \t*-]*applies_to:[ \t]*(.*)"
_BOOKKEEPING = r"(?m)^[ \t*-]*(?:applies_to:|rollout_summaries/).*"


def by_project(page: Page, root: Root) -> dict[Path | None, Page]:
    """The page once for each project, with the other projects' blocks blanked, so that offsets stay as they are."""
    text = page.text
    if "applies_to:" not in text:
        return {root.project: page}
    heads = re.finditer(r"(?m)^#(?: +|#+ (?=Task Group\b))", text)
    starts = sorted({0, *(each.start() for each in heads if page.outline.is_prose(each.end())), len(text)})
    told = re.sub(_BOOKKEEPING, lambda found: _blank(found[0]), text)
    blocks = [(_project(text[start:end], root), told[start:end]) for start, end in pairwise(starts)]
    blanks = [_blank(block) for _, block in blocks]

    def shown(project: Path | None) -> str:
        return "".join(block if own == project else blank for (own, block), blank in zip(blocks, blanks, strict=True))

    return {project: replace(page, text=shown(project), cache=None) for project in dict.fromkeys(dict(blocks))}


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _without_remark(given: str) -> str:
    """A model writes the line, and may go on with "(main checkout)" or "and its worktrees"."""
    whole = os.path.expanduser(given.strip(" `\"'"))
    start = re.split(r"[`\"]|, | (?:[(—–|-]|\w+=|(?:and|or|plus|with|only)\b)|\.$", whole)[0]
    return start if not os.path.isdir(whole) and os.path.isdir(start) else whole


def _project(block: str, root: Root) -> Path | None:
    applies = re.search(_APPLIES, block)
    if not applies or "cwd=" not in applies[1]:
        return root.project
    given = applies[1].partition("cwd=")[2].partition(";")[0]
    # Several may be named, and a folder's own name may hold a comma or an "and".
    names = re.split(r",? (?:and |or |plus )?cwd=|(?:,|,? and|,? or) (?=`?[/~])", given)
    spelled = map(_without_remark, names)
    folders = [Path(os.path.realpath(name)) for name in spelled if os.path.isabs(name) and name.isprintable()]
    # A store that came with a clone does not choose what is read outside that.
    is_own = root.path.is_relative_to(os.path.realpath(codex_dir())) or not places.repository_of(root.path)
    folders = [each for each in folders if is_own or each.is_relative_to(places.checkout_or_folder(root.path))]
    if not (present := [each for each in folders if os.path.isdir(each)]):
        has_moved = root.project and any(root.project.name == each.name for each in folders)
        return root.project if has_moved else next(iter(folders), None)
    tops = {checkouts.main_of(each) for each in present}
    if root.project and checkouts.main_of(root.project) in tops and len(tops) == 1:
        return root.project
    folder, top = present[0], places.project_repository_of(present[0])
    if len(tops) > 1 or folder == Path.home():
        return None
    if top is None:
        return folder if projects.holds_code(folder) else None
    return projects.owner(folder / "AGENTS.md") if len(present) == 1 else top
