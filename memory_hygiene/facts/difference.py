"""What changed in a project since a root's last scan, and which pages that can bear on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from memory_hygiene.facts import manifests
from memory_hygiene.facts.context import Watch
from memory_hygiene.facts.project import Project, composed
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import history
from memory_hygiene.repo.removed_names import Definitions
from memory_hygiene.repo.worktree import Worktree

_MOST_COMMITS = 200


def look(tree: Worktree) -> dict[str, Any]:
    """What a later scan compares the project with."""
    files = {path: f"{stat} {path in tree.untracked} {path in tree.sparse}" for path, stat in tree.stats.items()}
    return {"head": tree.head, "refs": tree.refs, "files": files}


def since(project: Project, before: dict[str, Any], now: dict[str, Any]) -> Difference | None:
    """What lies between two looks. None unless HEAD has only moved on, and not far."""
    if project.limit or not before["head"]:
        return None
    commits = _commits(project, before["head"], now["head"])
    return None if commits is None or len(commits) > _MOST_COMMITS else Difference(project, before, now, commits)


def _commits(project: Project, old: str, head: str) -> Sequence[history.Logged] | None:
    if old == head:
        return []
    # Another root's scan may have moved the cached history on since this root's last look.
    return project.history.new if project.history.base == old else history.following(project.top, old, head)


class Difference:
    def __init__(
        self, project: Project, before: dict[str, Any], after: dict[str, Any], commits: Sequence[history.Logged]
    ) -> None:
        self._project, self._shas = project, [each.sha for each in commits]
        then, now = before["files"], after["files"]
        logged = [change for each in commits for change in each.changes]
        self._paths = {path for path, _ in then.items() ^ now.items()} | {path for _, path in logged}
        # A file that is listed but not on disk has no size in its mark.
        there = ({path for path, mark in files.items() if mark[0] != " "} for files in (then, now))
        came_or_went = set.symmetric_difference(*there) | {path for raw, path in logged if raw[-1] != "M"}
        names = {path.rpartition("/")[2] for path in self._paths}
        names.update(name for path in came_or_went for name in path.split("/"))
        self._names, self._stems = {*map(composed, names)}, {name.partition(".")[0] for name in names}
        changed = {
            "routes": came_or_went,
            "manifests": manifests.among(self._paths),
            "refs": before["refs"] != after["refs"],
        }
        self._topics = {topic for topic, differs in changed.items() if differs}

    def spares(self, page: Page, watch: Watch) -> bool:
        """Whether all that the page's results rest on is as it was."""
        if (
            watch.everything
            or not self._topics.isdisjoint(watch.topics)
            or not self._names.isdisjoint(map(composed, watch.files))
        ):
            return False
        if self._project.tree.relative(page.path) in self._paths or not self._stems.isdisjoint(watch.lacked):
            return False
        if any(map(self._project.objects.has_commit, watch.commits)):
            return False
        if not watch.found and not watch.lacked:
            return True
        in_code, _, in_head = self._project.names()
        came = (name in in_code or name in in_head or self._removed.removal(name) for name in watch.lacked)
        return all(name in in_code for name in watch.found) and not any(came)

    @cached_property
    def _removed(self) -> Definitions:
        """A name may have come and gone within the new commits."""
        project, new = self._project, set(self._shas)
        definitions = Definitions(project.top, project.history, shallow=False)
        definitions.cover([each for each in project.history.commits if each.sha in new], project.cache)
        return definitions
