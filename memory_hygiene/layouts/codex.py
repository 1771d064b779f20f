"""Codex's memories. Codex generates them and would overwrite an edit, so they are only flagged."""

from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import codex_blocks
from memory_hygiene.layouts.base import Layout
from memory_hygiene.layouts.codex_settings import codex_dir
from memory_hygiene.pages.page import Page


class Codex(Layout):
    name = "codex"
    loaded_whole = True
    writable = stamps = archives = False
    refuses_notes = "is written only by its own program (codex)"

    def discover(self, settings: Settings) -> list[Path]:
        return [codex_dir() / "memories"]

    def matches(self, path: Path) -> bool:
        return path.name == "memories" and _is_home(path.parent)

    def children(self, path: Path) -> list[Path]:
        return [path / "memories"] if _is_home(path) else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        # One store serves every project, so none can refute all of it.
        return None

    def by_project(self, page: Page, root: Root) -> dict[Path | None, Page]:
        return codex_blocks.by_project(page, root)

    def is_journal(self, page: Page) -> bool:
        return page.path.parent.name == "rollout_summaries" or page.path.name.lower() == "raw_memories.md"


def _is_home(path: Path) -> bool:
    return path.name == ".codex" or path == codex_dir()
