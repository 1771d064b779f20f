"""Instruction files. A person keeps them, so they are checked for drift but never aged, stamped or archived."""

import os
import re
from dataclasses import replace
from pathlib import Path

from memory_hygiene.core import places
from memory_hygiene.core.model import Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts import codex_settings, imports, openclaw_settings, projects
from memory_hygiene.layouts.base import Layout, Listing, LoadLimit, is_instructions, named, names_in
from memory_hygiene.layouts.codex_settings import codex_dir
from memory_hygiene.pages.page import SUFFIXES, Page
from memory_hygiene.pages.walk import walk

RULES = (
    ".cursor/rules", ".claude/rules", ".cursorrules", ".clinerules", ".cline/rules", ".roo/rules", ".kilocode/rules",
    ".windsurf/rules", ".windsurfrules", ".github/copilot-instructions.md", ".github/instructions",
    ".roorules",
)  # fmt: skip
MODE_RULES = r"\.roo/rules-[\w-]+"  # each of Roo's modes has a folder
_ENDINGS = {tuple(name.split("/")) for name in RULES}
_WITH_TEXT_FILES = {".clinerules", ".cline", ".roo", ".kilocode"}
_CLAUDES_LIMIT = LoadLimit(40_000, "characters", "Claude Code warns that it costs performance")


class Instructions(Layout):
    name = "instructions"
    loaded_whole = kept_by_hand = True
    stamps = archives = False
    refuses_notes = "holds instructions, which a person keeps"
    usual = ("CLAUDE.md", "AGENTS.md", ".cursor/rules")
    also = (".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md", *RULES[1:])

    def discover(self, settings: Settings) -> list[Path]:
        return [*super().discover(settings), *own_files()]

    def matches(self, path: Path) -> bool:
        in_place = not _ENDINGS.isdisjoint((path.parts[-1:], path.parts[-2:]))
        in_place = in_place or bool(re.fullmatch(MODE_RULES, "/".join(path.parts[-2:])))
        return in_place or is_instructions(path) or path == places.claude_dir() / "rules"

    def children(self, path: Path) -> list[Path]:
        """Kilo Code keeps its memory bank among its rules, and that is memory."""
        inside = names_in(path) if self.matches(path) else {}
        bank = inside.pop("memory-bank", None)
        return [bank, *([path] if inside else [])] if bank else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        return None if path.is_relative_to(codex_dir()) else projects.owner(self.home(path))

    def suffixes(self, path: Path) -> tuple[str, ...]:
        return SUFFIXES if _WITH_TEXT_FILES.isdisjoint(self.home(path).parts[-2:]) else (*SUFFIXES, ".txt")

    def listing(self, path: Path) -> Listing:
        """Agents follow a link to a folder of shared rules, which may lie anywhere."""
        listing = super().listing(path)
        linked = filter(os.path.isdir, walk(path, [])) if path.is_dir() else ()
        return replace(listing, passed_over=tuple((Path(each), "a linked folder") for each in sorted(linked)))

    def type_of(self, page: Page) -> str:
        # Here a `type` field, or a name such as user-interface.mdc, says nothing about who spoke.
        return "project"

    def threshold(self, page: Page, kind: str, root: Root, settings: Settings) -> int | None:
        return None

    def load_limit(self, page: Page) -> LoadLimit | None:
        """Of the programs that read the file, under its own name or through a link, the one that it is too long for."""
        path = page.path
        if is_instructions(path) and os.path.exists(path.with_name("SOUL.md")):
            return openclaw_settings.limit(path.parent)
        is_claudes = path.name.startswith("CLAUDE.") or os.path.realpath(path.with_name("CLAUDE.md")) == str(path)
        claudes = _CLAUDES_LIMIT if is_claudes or imports.is_claude_rule(path) else None
        codexs = None if imports.is_claude_rule(path) else codex_settings.limit(path)
        return codexs if codexs and (len(page.data) > codexs.most or not claudes) else claudes

    def imports(self, page: Page) -> bool:
        is_imported = not any(map(self.matches, (page.path, *page.path.parents)))
        return is_imported or imports.are_followed_in(page.path)


def own_files() -> list[Path]:
    """The user's, which are loaded in every project."""
    claudes = (places.claude_dir() / name for name in ("CLAUDE.md", "rules"))
    return [*filter(None, map(named, (*claudes, *(codex_dir() / name for name in codex_settings.NAMES))))]
