"""Instruction files. A person keeps them, so they are checked for drift but never aged, stamped or archived."""

from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import projects
from memory_hygiene.layouts.base import Layout, LoadLimit, is_instructions, named, names_in
from memory_hygiene.layouts.codex import codex_dir
from memory_hygiene.pages.page import Page

_RULES = (
    ".claude/rules", ".cursorrules", ".clinerules", ".roo/rules", ".kilocode/rules", ".windsurf/rules",
    ".windsurfrules", ".github/copilot-instructions.md", ".github/instructions",
)  # fmt: skip
_ENDINGS = {tuple(name.split("/")) for name in (".cursor/rules", *_RULES)}
_LIMITS = {
    "AGENTS": LoadLimit(32 * 1024, "bytes", "Codex cuts off the rest"),
    "CLAUDE": LoadLimit(40_000, "characters", "Claude Code warns that it costs performance"),
}


class Instructions(Layout):
    name = "instructions"
    loaded_whole = kept_by_hand = True
    stamps = archives = False
    refuses_notes = "holds instructions, which a person keeps"
    usual = ("CLAUDE.md", "AGENTS.md", ".cursor/rules")
    also = (".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md", *_RULES)

    def discover(self, settings: Settings) -> list[Path]:
        own = (places.claude_dir() / "CLAUDE.md", places.claude_dir() / "rules", codex_dir() / "AGENTS.md")
        return [*super().discover(settings), *filter(None, map(named, own))]

    def matches(self, path: Path) -> bool:
        in_place = not _ENDINGS.isdisjoint((path.parts[-1:], path.parts[-2:]))
        return in_place or is_instructions(path) or path == places.claude_dir() / "rules"

    def children(self, path: Path) -> list[Path]:
        """Kilo Code keeps its memory bank among its rules, and that is memory."""
        inside = names_in(path) if self.matches(path) else {}
        bank = inside.pop("memory-bank", None)
        return [bank, *([path] if inside else [])] if bank else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        return None if path.is_relative_to(codex_dir()) else projects.owner(self.home(path))

    def type_of(self, page: Page) -> str:
        # Here a `type` field, or a name such as user-interface.mdc, says nothing about who spoke.
        return "project"

    def threshold(self, page: Page, kind: str, root: Root, settings: Settings) -> int | None:
        return None

    def load_limit(self, page: Page) -> LoadLimit | None:
        return _LIMITS.get(page.path.name.partition(".")[0])

    def imports(self, page: Page) -> bool:
        return page.path.name.startswith("CLAUDE.")
