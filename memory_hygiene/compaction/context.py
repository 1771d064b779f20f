"""What a compaction reads and never edits: documents, finished runs, skills and git history."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.compaction.drafts import Remark
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import subfolders
from memory_hygiene.layouts.claim_pages_text import slug_for
from memory_hygiene.pages import page as pages
from memory_hygiene.pages.walk import walk
from memory_hygiene.repo import commits
from memory_hygiene.repo.git import checkout_of
from memory_hygiene.repo.status import is_ignored

DOCUMENTS = ("AGENTS.md", "README.md", "PRODUCT.md", "DESIGN.md")
_PLANS = ("docs/brainstorms", "docs/plans", "docs/solutions")
_RUNS = ".workflow"


class Skill(NamedTuple):
    name: str
    description: str
    place: str  # relative for the project's own, else absolute
    origin: str  # local, shared or installed


class ProjectContext:
    def __init__(self, top: Path, settings: Settings) -> None:
        self.top, self.settings, self.checkout = top, settings, checkout_of(top)
        self.whole_history = bool(self.checkout and self.checkout.head and not self.checkout.shallow)

    def text(self, name: str) -> str:
        """Masked. Empty for a file that is missing, unreadable or outside the project."""
        path = Path(os.path.realpath(self.top / name))
        return pages.read(path).text if path.is_relative_to(self.top) and ".git" not in path.parts else ""

    @cached_property
    def documents(self) -> dict[str, str]:
        return {name: text for name in DOCUMENTS if (text := self.text(name))}

    @cached_property
    def records(self) -> dict[str, str]:
        """The reviews and learnings of finished runs, and the planning documents."""
        names = []
        for run in self._inside(_RUNS):
            own = [f"{_RUNS}/{run.name}/{file.name}" for file in sorted(run.glob("*.md"))]
            if any(re.search(r"(?im)^\W*status\W+done\b", self.text(name)) for name in own):
                names += [name for name in own if name.endswith(("/review.md", "/learnings.md"))]
        for folder in (self.top / name for name in _PLANS):
            if folder.is_dir() and Path(os.path.realpath(folder)) == folder:
                names += sorted(Path(file).relative_to(self.top).as_posix() for file in walk(folder, []))
        return {name: text for name in names if name.endswith(".md") and (text := self.text(name))}

    @cached_property
    def runs(self) -> set[str]:
        """A run whose folder was cleared away still happened."""
        names = {run.name for run in self._inside(_RUNS)}
        if self.checkout and self.checkout.head:
            files = "\0".join(commits.files_ever_in(self.top, _RUNS))
            names |= set(re.findall(r"\.workflow/([^/\0]+)/", files))
        return names

    @cached_property
    def all_runs_known(self) -> bool:
        """A project that ignores its run records, or keeps none, cannot disprove a slug."""
        if not (self.runs and self.whole_history) or os.path.islink(self.top / _RUNS):
            return False
        return not is_ignored(self.top / _RUNS / "run" / "review.md")

    @cached_property
    def skills(self) -> list[Skill]:
        shared = [self.settings.cwd / os.path.expanduser(name) for name in self.settings.skill_folders]
        installed = [*sorted(Path.home().glob(".copilot/installed-plugins/*/*/skills")), Path.home() / ".codex/skills"]
        folders = [(folder, "local") for folder in self._inside(".github/skills")]
        folders += [
            (each, "shared") for top in shared for each in subfolders(top / ".github/skills") or subfolders(top)
        ]
        folders += [(each, "installed") for top in installed for each in subfolders(top)]
        found = []
        for folder, origin in folders:
            file = folder / "SKILL.md"
            if os.path.lexists(file) or origin == "installed":
                page = pages.read(file, within=[self.top] if origin == "local" else None)
                place = file.relative_to(self.top).as_posix() if origin == "local" else str(file)
                found.append(Skill(page.get("name") or folder.name, page.get("description"), place, origin))
        return found

    def collisions(self) -> Iterator[Remark]:
        def names(skill: Skill) -> set[str]:
            return {skill.name.casefold(), Path(skill.place).parent.name.casefold()}

        for own in (skill for skill in self.skills if skill.origin == "local"):
            for other in (each for each in self.skills if each.origin == "installed" and names(each) & names(own)):
                message = f"it hides an installed skill of the same name; call it {slug_for(self.top.name)}-{own.name}"
                yield Remark("collision", own.place, message, other.place)

    def _inside(self, name: str) -> list[Path]:
        return [each for each in subfolders(self.top / name) if Path(os.path.realpath(each)).is_relative_to(self.top)]
