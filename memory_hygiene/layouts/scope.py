"""Whose a page is, and who may read it."""

from __future__ import annotations

import getpass
import os
import re
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.core import places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import LAYOUTS
from memory_hygiene.layouts.claude_settings import own_folder
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import checkouts

READERS = ("scope", "user", "project", "everyone")  # the first is the narrowest
HERE = "."  # the project that the memory lies in, wherever that is cloned to
# Other programs use `scope` for a page's breadth. These words name nobody.
_BREADTHS = {"", "project", "repo", "repository", "workspace", "local", "user", "personal", "team", "shared", "global"}


class Scope(NamedTuple):
    user: str
    project: str

    def __str__(self) -> str:
        return f"user:{self.user},project:{self.project}"

    def reads(self, owner: Scope, readers: str) -> bool:
        """Readers that are not understood count as the narrowest."""
        user, project = self.user == owner.user, self.project == owner.project
        return {"everyone": True, "user": user, "project": project}.get(readers.lower(), user and project)


def parse(text: str, default: Scope, root: Root) -> Scope:
    """`user:NAME,project:NAME`, either half, or a bare user's name. What is left out is the default's."""
    named = {}
    for part in re.split(r"(?i),\s*(?=(?:user|project)[:=])", text.strip()):
        found = re.fullmatch(r"(?is)(user|project)[:=](.*)", part)
        named[found[1].lower() if found else "user"] = (found[2] if found else part).strip()
    project = named.get("project", default.project)
    if project != default.project and os.path.isabs(project) and "\0" not in project:
        project = _name_of(Path(os.path.realpath(project)), root)
    elif project != HERE == default.project and root.project:
        project = HERE if project in (root.project.name, checkouts.in_main(root.project).name) else project
    return Scope(named.get("user", default.user), project)


def of_root(root: Root, settings: Settings) -> Scope:
    """This user in the root's project. A store that serves many projects takes the one being worked in."""
    project = root.project or places.repository_of(settings.cwd)
    return Scope(_login(), _name_of(project, root) if project else "none")


def of_caller(root: Root, settings: Settings) -> Scope:
    default = of_root(root, settings)
    scope = parse(settings.scope, default, root) if settings.scope else default
    if not all(scope) or not str(scope).isprintable():
        raise HygieneError(f"{settings.scope!r} is not a scope; write user:NAME,project:NAME, or either half")
    return scope


def of_page(page: Page, default: Scope, root: Root) -> Scope:
    written = field(page, "scope", root)
    scope = default if written.lower() in _BREADTHS else parse(written, default, root)
    # When a project moves and its own store is moved along, the pages still name the old place.
    moved = scope.project != default.project and os.path.isabs(scope.project) and not os.path.exists(scope.project)
    if moved and root.project and root.path == Path(os.path.realpath(own_folder(root.project))):
        return scope._replace(project=default.project)
    return scope


def field(page: Page, key: str, root: Root) -> str:
    return LAYOUTS[root.layout].field(page, key)


def _name_of(project: Path, root: Root) -> str:
    """All worktrees of a repository are one project."""
    if root.path.is_relative_to(project):
        return HERE
    project = checkouts.in_main(project)
    return HERE if checkouts.in_main(root.path).is_relative_to(project) else str(project)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())
