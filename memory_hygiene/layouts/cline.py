"""The memory banks of Cline, Roo Code and Kilo Code: plain pages, all read at the start of a task."""

from pathlib import Path

from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import Layout
from memory_hygiene.pages.page import Page

_NAMES = {"memory-bank", "memory_bank", "memorybank", ".memory-bank", "cline_docs"}
_JOURNALS = {"journal", "journals", "archive", "reflection", "decisionlog", "changelog"}
# The agent's standing orders name these files.
_CORE = {
    "projectbrief", "productcontext", "activecontext", "systempatterns", "techcontext", "progress", "decisionlog",
    "brief", "product", "context", "architecture", "tech", "tasks",
}  # fmt: skip


class Cline(Layout):
    name = "cline"
    stamps = False
    usual = ("memory-bank",)
    also = (
        *sorted(_NAMES - {"memory-bank"}),
        *(f"{folder}/memory-bank" for folder in (".kilocode/rules", ".kilocode", ".roo", ".clinerules", "docs")),
    )

    def matches(self, path: Path) -> bool:
        return path.name.lower() in _NAMES

    def project(self, path: Path, settings: Settings) -> Path | None:
        return projects.owner(self.home(path))

    def is_journal(self, page: Page) -> bool:
        # progress.md is not one: its dated entries are history, but its status lists are current.
        return page.path.parent.name.lower() in _JOURNALS or _plain(page.path) in _JOURNALS

    def may_archive(self, page: Page) -> bool:
        return super().may_archive(page) and _plain(page.path) not in _CORE


def _plain(path: Path) -> str:
    return path.stem.lower().replace("-", "").replace("_", "")
