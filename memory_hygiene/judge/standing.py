"""Which of the answers on record count for a root's pages today."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.judge import shared, topics
from memory_hygiene.judge.evidence import Evidence
from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages.page import Page
from memory_hygiene.repo import repository
from memory_hygiene.state import answers, folder
from memory_hygiene.state.answers import Answer


class Found(NamedTuple):
    answer: Answer
    lapse: str = ""  # why it no longer stands
    is_own: bool = True  # False: it came with the project, and can only quiet a question
    branch: str = ""  # the default branch, where that judges the page too and the evidence differs there


class Standing:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.package = memory, topics.package_of(memory.root)
        self.repo = repository.of(memory.root, memory.settings, memory.cache)
        self._found: dict[Path, dict[str, Found]] = {}

    def topic(self, page: Page) -> str:
        return topics.of(page, self.package)

    def evidence(self, branch: str = "") -> Evidence | None:
        repo, cache = self.repo, self.memory.cache
        return cache.shared(("evidence", repo, branch), lambda: Evidence(repo.at(branch), cache)) if repo else None

    def of(self, page: Page) -> dict[str, Found]:
        """By key: the newest answer that stands, else the newest that has lapsed. One's own come first."""
        if page.path not in self._found:
            today, topic = self.memory.settings.as_of, self.topic(page)
            on_record = defaultdict[str, list[tuple[Answer, bool]]](list)
            for answer in answers.load(self.memory.settings.state_dir, topic):
                if self.is_foreign or self._applies(answer):
                    on_record[answer.key].append((answer, not self.is_foreign))
            for answer in self.shared.topics.get(topic, ()):
                on_record[answer.key].append((answer, False))
            # A stranger's date in the future would never lapse.
            usable = ([pair for pair in own if pair[1] or pair[0].day <= today] for own in on_record.values())
            self._found[page.path] = {own[0][0].key: self._best(page, own) for own in usable if own}
        return self._found[page.path]

    def lapse(self, answer: Answer, branch: str = "") -> str:
        if answer.is_expired(self.memory.settings.as_of):
            return "it is too old"
        if not answer.quotes and not answer.searches:
            return ""
        evidence = self.evidence(branch)
        return evidence.lapse(answer) if evidence else "its project is not known"

    def _applies(self, answer: Answer) -> bool:
        """Another project may have the same note. Its receipt counts only where the very same code is quoted."""
        if self.path_mark in answer.project or self.marks[-1] in answer.project:
            return True
        is_portable = answer.verdict == "no-claim" or (answer.verdict == "holds" and bool(answer.quotes))
        return is_portable and not self.lapse(answer)

    @cached_property
    def path_mark(self) -> str:
        return topics.digest(str(self.memory.root.project or self.memory.root.folder))

    @cached_property
    def marks(self) -> tuple[str, ...]:
        first = self.repo.first_commit if self.repo else ""
        return (self.path_mark, topics.digest(first)) if first else (self.path_mark,)

    def _best(self, page: Page, on_record: list[tuple[Answer, bool]]) -> Found:
        answer, is_own = next((pair for pair in on_record if not self.lapse(pair[0])), on_record[0])
        if lapse := self.lapse(answer):
            return Found(answer, lapse, is_own)
        branch = self.repo.default_branch if self.repo and page.path in self.on_every_branch else ""
        alike = (each for each, trusted in on_record if trusted and each.verdict == answer.verdict)
        return Found(answer, "", is_own, branch if branch and all(self.lapse(each, branch) for each in alike) else "")

    @cached_property
    def on_every_branch(self) -> set[Path]:
        return self.repo.shared_pages(self.memory.root) if self.repo and self.repo.has_commits else set()

    @cached_property
    def is_foreign(self) -> bool:
        own = self.memory.settings.state_dir / answers.FOLDER
        return os.path.lexists(own) and self.memory.cache.shared(("foreign", own), lambda: folder.is_foreign(own))

    @cached_property
    def shared(self) -> shared.Shared:
        project = self.memory.root.project
        return self.memory.cache.shared(("shared answers", project), lambda: shared.load(project))
