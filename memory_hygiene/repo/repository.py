"""A project as one root of memory sees it, and which of its revisions judge that memory."""

from __future__ import annotations

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from memory_hygiene.core import places
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.memo import Source
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.repo.clone import Clone
from memory_hygiene.repo.disk import Disk
from memory_hygiene.repo.git import git
from memory_hygiene.repo.objects import Objects
from memory_hygiene.text import filenames

if TYPE_CHECKING:
    from memory_hygiene.repo.revision import Revision


class Repository(Source):
    def __init__(self, clone: Clone, excluded_prefixes: tuple[str, ...], wanted_branch: str, cache: Cache) -> None:
        self.clone, self._excluded, self._wanted, self._cache = clone, excluded_prefixes, wanted_branch, cache
        self.top, self.project = clone.top, clone.project
        self.prefix = clone.relative(clone.project) or ""  # where the project lies in its repository
        self.has_commits = bool(clone.head)
        self.objects = Objects.of(clone.top, cache)
        self.disk = cache.shared(("disk", clone), lambda: Disk(clone, cache))

    def at(self, name: str = "") -> Revision:
        """A commit, or a ref by its full name. With none, the work tree."""
        from memory_hygiene.repo.revision import Revision  # a scan of an unchanged project needs none

        commit, branch = (self.clone.refs[name], name) if name in self.clone.refs else (name, "")
        make = partial(Revision, self.clone.whole, commit, branch, self._cache, self.is_memory)
        return self._cache.shared(("revision", self.clone.whole, self._excluded, commit), make)

    @cached_property
    def fingerprint(self) -> str:
        whole, excluded = self.clone.whole, self._excluded
        files = self._cache.shared(("fingerprint", whole, excluded), lambda: whole.fingerprint(excluded))
        return f"{files} {self.project} {excluded} {self._wanted}"

    @cached_property
    def default_branch(self) -> str:
        """Its ref, unless HEAD stands there. Of a local branch and the remote's, the one that is ahead counts."""
        refs, name = self.clone.refs, self._default_name()
        remotes = sorted(ref for ref in refs if ref.startswith("refs/remotes/") and ref.split("/", 3)[3:] == [name])
        remote = min(remotes, key=lambda ref: not ref.startswith("refs/remotes/origin/"), default="")
        ref = f"refs/heads/{name}"
        if ref not in refs or (remote and refs[remote] != refs[ref] and self._is_behind(refs[ref], refs[remote])):
            ref = remote
        if self._wanted and self.clone.head and not ref:
            raise HygieneError(f"default-branch: {self.top} has no branch {self._wanted!r}")
        return ref if ref and refs[ref] != self.clone.head else ""

    @cached_property
    def unmerged_into(self) -> str:
        """The default branch's name, unless that is checked out. A new branch is unmerged before its first commit."""
        if not (name := self.has_commits and self._default_name()):
            return ""
        own = os.fsdecode(git(self.top, "symbolic-ref", "--quiet", "HEAD", ok=(0, 1))).strip()
        return "" if own == f"refs/heads/{name}" else name

    @cached_property
    def first_commit(self) -> str:
        """What all full clones have in common."""
        head, asked = self.clone.head, ("rev-list", "--max-parents=0", "--first-parent", "HEAD")
        return head and self._cache.memo("first-commit", str(self.top), head, lambda: git(self.top, *asked).decode())

    def has_ref(self, name: str, *kinds: str) -> bool:
        return any(ref.startswith(kinds) and ref.endswith((f"/{name}", f"/v{name}")) for ref in self.clone.refs)

    def is_memory(self, path: str) -> bool:
        return path.startswith(self._excluded) or filenames.is_memory(path)

    def relative(self, path: Path) -> str | None:
        return self.clone.relative(path)

    def shared_pages(self, root: Root) -> set[Path]:
        """Those that git does not carry from branch to branch. An untracked page does go with tracked ones."""
        names = {page: self.relative(page) or "" for page in filter(None, (*root.pages, root.index))}
        is_kept = any(map(self.clone.is_tracked, names.values()))
        return {page for page, name in names.items() if not (is_kept and self.clone.is_listed(name))}

    def is_elsewhere(self, path: Path, shared: bool) -> bool:
        """Whether a path that is not on disk may yet exist: hidden by this checkout, or on the default branch."""
        name = self.relative(path)
        if not name or self.clone.is_hidden(name):
            return bool(name)
        paths = self.at(self.default_branch).paths if shared and self.default_branch else None
        return paths is not None and paths.has(name)

    def _default_name(self) -> str:
        refs = self.clone.refs
        heads = sorted(refs, key=lambda ref: ref != "refs/remotes/origin/HEAD")
        named = [refs[ref].split("/", 3)[-1] for ref in heads if refs[ref].startswith("refs/remotes/")]
        usual = [name for name in ("main", "master") if {f"refs/heads/{name}", f"refs/remotes/origin/{name}"} & {*refs}]
        if known := [*filter(None, (self._wanted, *named, *usual))]:
            return known[0]
        asked = ("--symbolic-full-name", "main-worktree/HEAD")
        own = os.fsdecode(git(self.top, "rev-parse", *asked, ok=(0, 128))) if refs else ""
        return own.strip().removeprefix("refs/heads/")

    def _is_behind(self, commit: str, other: str) -> bool:
        return git(self.top, "merge-base", commit, other, ok=(0, 1, 128)).decode().strip() == commit


def of(root: Root, settings: Settings, cache: Cache) -> Repository | None:
    """None where the root has no project. The roots of one job share one look at it."""
    project = root.project
    if project is None or not os.path.isdir(project):
        return None
    top = places.checkout_or_folder(project)
    look = partial(Clone, top, staged=settings.staged and top == places.repository_of(settings.cwd))
    whole = cache.shared(("clone", top), look)
    if whole.opened_at < root.listed_at:
        whole = cache.shared(("clone", top, root.listed_at), look)
    clone = whole if project == top else cache.shared(("clone", whole, project), lambda: whole.part(project))
    # Wherever the memory and our own files lie, they are not code.
    own = [root.path, settings.state_dir, places.cache_dir(), places.user_state_dir()]
    # No prose counts as code anyway, so a project's many instruction files can share one reading of it.
    if root.single_file and root.layout in ("instructions", "gemini") and root.path.suffix == ".md":
        own = own[1:]
    inside = (clone.relative(path) for path in dict.fromkeys(own) if not project.is_relative_to(path))
    starts = (name if os.path.isfile(clone.top / name) else f"{name}/" for name in inside if name)
    excluded = tuple(start for start in starts if not filenames.is_memory(start))
    return cache.shared((clone, excluded), lambda: Repository(clone, excluded, settings.default_branch, cache))
