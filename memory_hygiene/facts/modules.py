"""A module, a package, and in some frameworks a component, has no name but its file's or folder's."""

from __future__ import annotations

import re

from memory_hygiene.facts.context import Case
from memory_hygiene.facts.project import Paths, Project
from memory_hygiene.repo.history import Commit
from memory_hygiene.statements.mentions import Mention, is_compound
from memory_hygiene.text import filenames

_COMPONENTS = ("vue", "svelte", "astro", "razor")
_MODULES = (*_COMPONENTS, "py", "js", "jsx", "mjs", "cjs", "ts", "tsx", "rs", "rb", "dart", "lua")


def removal(case: Case, claim: Mention) -> tuple[Commit, str] | None:
    """The commit that took away the last file or folder of the symbol's name, and that path."""
    project = case.project
    *owners, name = claim.target.split(".")
    # A call or a class's member is no module, and a name such as `__mocks__` is some tool's.
    if claim.stated or any(owner[0].isupper() for owner in owners) or name.startswith("__"):
        return None
    paths = _named(project.ever, name)
    case.watch.everything |= bool(paths)
    if not paths or any(map(project.is_in_head, paths)) or _is_respelled(project, name):
        return None
    return max(((commit, path) for path in paths if (commit := project.removal(path))), default=None)


def _named(ever: Paths, name: str) -> list[str]:
    if name not in ever.stems:
        return []
    endings = _MODULES if is_compound(name) else _COMPONENTS if name[0].isupper() else ()
    paths = [path for ending in endings for path in ever.ending(f"{name}.{ending}")]
    for folder in ever.ending(name) if is_compound(name) else ():
        if any(filenames.extension(each) in filenames.SOURCE for each in ever.below(folder)):
            paths.append(folder)
    return [path for path in paths if not filenames.is_foreign(path)]


def _is_respelled(project: Project, name: str) -> bool:
    """`UserCard` may live on as `user-card.tsx`, and `my_core` as the package `my-core`."""
    hyphenated = re.sub(r"_|(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()
    if hyphenated in project.now.stems:
        return True
    return any(hyphenated.encode() in (project.files.read(path) or b"") for path in project.manifests.now)
