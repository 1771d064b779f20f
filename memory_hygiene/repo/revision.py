"""A project at one commit, or as its work tree is. Memory and our own files are no part of it."""

import os
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.memo import Source
from memory_hygiene.repo import log
from memory_hygiene.repo.clone import LARGEST, Clone
from memory_hygiene.repo.code import LARGEST_SETTINGS, Code
from memory_hygiene.repo.contents import Contents
from memory_hygiene.repo.git import GitError, git, refusal_of
from memory_hygiene.repo.history import History
from memory_hygiene.repo.log import SUBMODULE, Commit
from memory_hygiene.repo.manifests import Manifests
from memory_hygiene.repo.offers import Offers
from memory_hygiene.repo.paths import Paths
from memory_hygiene.repo.tree import Tree
from memory_hygiene.text import filenames

_EMPTY = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # how the empty blob begins, which is like any other empty file
_LONGEST_CHAIN = 50  # renames
_SAMPLE = 200  # files of a folder that moved
_SPLIT = 86_400  # seconds


class Revision(Source):
    """`commit` is empty for the work tree."""

    def __init__(self, clone: Clone, commit: str, branch: str, cache: Cache, is_memory: Callable[[str], bool]) -> None:
        self._clone, self._branch, self._cache, self._is_memory = clone, branch, cache, is_memory
        self._tree = Tree.of(clone, commit, cache)
        self._checkout = clone.checkout._replace(head=commit or clone.head)
        self._renamed: dict[str, dict[str, str]] = {}

    @cached_property
    def paths(self) -> Paths:
        return Paths(self._files)

    @cached_property
    def paths_with_memory(self) -> Paths:
        return Paths({*self._tree.files, *(() if self._tree.commit else self._clone.memory_files())})

    @cached_property
    def history(self) -> History:
        return History(self._log, self._checkout, self._cache, self._is_memory)

    @cached_property
    def history_problem(self) -> str:
        """Why the history cannot show everything, or an empty string."""
        if not self._clone.is_git:
            return "cannot be read by git" if refusal_of(self._clone.top) else "is not a git repository"
        if not self._checkout.head:
            return "has no commit yet"
        if self._checkout.shallow:
            return "is a shallow clone"
        return "" if self._log.commits else "has a history that git cannot read"

    @cached_property
    def code(self) -> Code:
        paths = filter(self._is_code, (*self._files, *self._clone.in_submodules))
        blobs = {path: blob for path, blob in self._tree.blobs(paths).items() if blob}
        return Code(self._tree, blobs, self._cache, self._branch if self._branch or not self._tree.commit else None)

    @cached_property
    def replaced_code(self) -> Code:
        """HEAD's versions of the files that have uncommitted changes."""
        stored = {path: blob for path, blob in self._tree.committed.items() if self._is_code(path)}
        now = self._tree.blobs(stored)
        changed = {path: blob for path, blob in stored.items() if blob != now[path] and not self.is_too_large(path)}
        return Code(self._tree, changed, self._cache)

    @cached_property
    def contents(self) -> Contents:
        return Contents.of(self._clone, self._cache)

    @cached_property
    def manifests(self) -> Manifests:
        return Manifests(self._tree, self._files, self.history, self._cache)

    @cached_property
    def offers(self) -> Offers:
        return Offers(self._tree, self.paths, lambda: self.code, lambda: self.history, self._cache)

    @cached_property
    def submodules(self) -> list[str]:
        return [path for path, blob in self._tree.committed.items() if blob == SUBMODULE]

    def read(self, path: str) -> bytes | None:
        return dict(self._tree.contents(self._tree.blobs([path]))).get(path)

    def mentions(self, path: str, text: str) -> bool:
        return text.encode(errors="replace") in (self.read(path) or b"")

    def blob(self, path: str) -> str:
        """Of a file that cannot be read, the committed one."""
        return self._tree.blobs([path])[path] or self._tree.committed.get(path, "")

    def committed_blob(self, path: str) -> str:
        """For the work tree, HEAD's."""
        return self._tree.committed.get(path, "")

    def is_too_large(self, path: str) -> bool:
        return self._tree.size(path) > LARGEST

    def is_committed(self, path: str) -> bool:
        """Whether a file or folder is in the commit; for the work tree, in HEAD."""
        return any(each in self._tree.committed for each in (path, *self.history.paths.below(path)))

    def is_edited(self, path: str, since: float) -> bool:
        """Whether the file differs from the committed one, or, where git does not hold it, was written after a time."""
        if stored := self._tree.committed.get(path):
            return self.blob(path) != stored
        return int(self._tree.on_disk.get(path, "0 0").split()[1]) / 1e9 > since

    def in_submodule(self, path: str) -> bool:
        return any(path.startswith(f"{each}/") for each in self.submodules)

    def split_off(self, commit: Commit) -> str:
        """A submodule that came with a removal, or just after it, and may hold what was removed."""
        # A nested work tree that was committed by mistake looks like one, but is not listed.
        listed = (each for each in self.submodules if self.mentions(".gitmodules", each))
        begun = ((each, self.history.versions(each)) for each in listed)
        return next((each for each, own in begun if own and 0 <= own[0].commit.time - commit.time < _SPLIT), "")

    def moved_to(self, path: str) -> str:
        """Where a file or folder that is gone stands now, through commits and uncommitted moves; else empty."""
        if self.history.paths.is_file(path):
            return self._moved_file(path)
        # A folder went where most of its last files are, under the same names.
        inside = self.history.paths.below(path)
        last = self.history.removal(path)
        staged = [each for each in inside if each in self._tree.committed]
        sample = (staged or [each for each in inside if self.history.removal(each) == last])[:_SAMPLE]
        tails = ((self._moved_file(each), each[len(path) :]) for each in sample)
        votes = Counter(new.removesuffix(tail) for new, tail in tails if new.endswith(tail))
        return next((new for new, count in votes.items() if count * 2 > len(sample) and self.paths.is_folder(new)), "")

    def first_move(self, path: str) -> str:
        """What the commit that removed a file or folder called it; else an empty string."""
        removal = self.history.removal(path)
        renames = self._renames(removal.sha) if removal else {}
        tails = ((renames.get(each, ""), each[len(path) :]) for each in (path, *self.history.paths.below(path)))
        votes = Counter(new.removesuffix(tail) for new, tail in tails if new and new.endswith(tail))
        return max(votes, key=votes.__getitem__, default="")

    def _moved_file(self, path: str) -> str:
        for _ in range(_LONGEST_CHAIN):
            last = next((each.blob for each in reversed(self.history.versions(path)) if each.blob), "")
            removal = self.history.removal(path)
            if last.startswith(_EMPTY) or not (removal or path in self._tree.committed):
                break
            commit = None if path in self._tree.committed else removal
            path = self._renames(commit.sha if commit else "").get(path) or self._namesake(path, commit)
            if self.paths.is_file(path):
                return path
        return ""

    def _namesake(self, path: str, removal: Commit | None) -> str:
        """Git sees no move where much was rewritten. The name shows it: with another ending, or rare and elsewhere."""
        ever, name, stem = self.history.paths, path.rpartition("/")[2], os.path.splitext(path)[0]
        is_rare = len(re.findall(r"[A-Z]?[a-z]+", name.partition(".")[0])) > 1
        beside = (each for each in (stem, *ever.with_stem(stem)) if os.path.splitext(each)[0] == stem)
        is_source = filenames.is_source(path)
        ported = {each for each in beside if is_source and (filenames.is_source(each) or each == stem)}
        others = [each for each in ported.union(ever.ending(name) if is_rare else ()) - {path} if ever.is_file(each)]
        return others[0] if removal and len(others) == 1 and self.history.first_added(others[0]) == removal else ""

    def _renames(self, commit: str) -> dict[str, str]:
        """Those of one commit; with none, those that are not committed yet."""
        if commit not in self._renamed:
            alike, found = partial(self._ask_renames, commit, "50%"), {}
            try:
                found = self._cache.memo("renames", commit, "", alike) if commit else alike()
            except GitError:
                # Finding an unchanged file needs no content, which a partial clone may lack.
                with suppress(GitError):
                    found = self._ask_renames(commit, "100%")
            self._renamed[commit] = found if commit else self._moved_on_disk() | found
        return self._renamed[commit]

    def _moved_on_disk(self) -> dict[str, str]:
        """A plain `mv`, which git sees as a deletion beside a new file. Only unchanged content shows it."""
        committed, now = self._tree.committed, set(self._tree.files)
        gone = {path: blob for path, blob in committed.items() if path not in now}
        came = self._tree.blobs(now - committed.keys()) if gone else {}
        homes, copies = {blob: path for path, blob in came.items()}, Counter([*gone.values(), *came.values()])
        return {path: homes[blob] for path, blob in gone.items() if blob in homes and copies[blob] == 2}

    def _ask_renames(self, commit: str, likeness: str) -> dict[str, str]:
        command = ("diff-tree", "-r", "--no-commit-id") if commit else ("diff-index", "--cached")
        shape = ("-z", "--name-status", "--diff-filter=R", f"-M{likeness}", "-l3000")
        fields = os.fsdecode(git(self._clone.top, *command, *shape, commit or "HEAD", "--")).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    @cached_property
    def _log(self) -> log.Log:
        return log.load(self._checkout, self._cache, self._branch)

    @cached_property
    def _files(self) -> list[str]:
        return [path for path in self._tree.files if not self._is_memory(path)]

    def _is_code(self, path: str) -> bool:
        """An untracked page or data file may well be one of our own reports, which quotes the memory."""
        ending, tracked = filenames.extension(path), path in self._tree.committed or self._clone.is_tracked(path)
        if self._is_memory(path) or self._tree.committed.get(path) == SUBMODULE:
            return False
        if ending in filenames.SOURCE:
            return tracked or ending != "html"
        is_text = ending not in filenames.PROSE and ending not in filenames.OPAQUE
        return tracked and is_text and self._tree.size(path) <= LARGEST_SETTINGS
