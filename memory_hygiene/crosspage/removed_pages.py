"""Whether a page that a link names was once there, or has only not been written yet."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memory_hygiene.crosspage.guesses import bare_name
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import lifecycle
from memory_hygiene.pages import page as pages
from memory_hygiene.repo.surroundings import Surroundings


class RemovedPages:
    def __init__(self, memory: Memory, archived: Sequence[str], around: Surroundings) -> None:
        self._memory, self._archived, self._around = memory, archived, around

    def proof(self, name: str) -> str:
        """What shows that the page was there. Empty if nothing does."""
        key = bare_name(name)
        if proof := self._on_record.get(key):
            return proof
        repo, path = self._around.repo, self._in_history.get(key)
        commit = repo.at().history.removal(path) if repo and path else None
        return f"{path} was deleted in {commit}" if commit else f"git has {path}" if path else ""

    @cached_property
    def _on_record(self) -> dict[str, str]:
        memory, found = self._memory, dict[str, str]()
        for page in memory.pages:
            found |= {bare_name(name): f"{page.path.name} supersedes it" for name in lifecycle.predecessors(page)}
        for path in map(Path, self._archived):
            names = (path.name, pages.read(path, memory.cache, [path.parent]).get("name"))
            found |= {bare_name(name): f"it is in the archive: {path}" for name in names if name}
        return found

    @cached_property
    def _in_history(self) -> dict[str, str]:
        repo = self._around.repo
        if not repo or not (folder := repo.relative(self._memory.root.folder)):
            return {}
        once = repo.at().history.paths.below(folder)
        return {bare_name(path): path for path in once if path.lower().endswith(pages.SUFFIXES)}
