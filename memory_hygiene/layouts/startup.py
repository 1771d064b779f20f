"""Which files are in a conversation from its start, as against those that are loaded on demand."""

import os
from functools import cached_property
from pathlib import Path

from memory_hygiene.core.model import Root
from memory_hygiene.layouts import LAYOUTS, claude_excludes, imports, loaded, nested, rule_scopes
from memory_hygiene.layouts.instructions import Instructions


class Start:
    """A conversation that begins in a folder, with whichever agent. Ask one `Start` about all roots."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.realpath(folder))

    def loads(self, root: Root) -> set[Path]:
        """The root's files that are loaded unasked. A subagent's index is loaded only when that subagent starts."""
        layout = LAYOUTS[root.layout]
        files = {path for path in (*root.pages, root.index) if path and path in self.instructions}
        if root.index and not layout.for_subagent and not isinstance(layout, Instructions):
            files.add(root.index)
        return files

    @cached_property
    def instructions(self) -> frozenset[Path]:
        """Real paths: the user's own files, those of this folder and above, their unscoped rules, and all imports."""
        found = [*loaded.users_places(), *nested.above(self._folder).places]
        files = [file for file in loaded.files_in(found) if not _is_overridden(file)]
        excluded = claude_excludes.among(files, self._folder)
        files = [file for file in files if file not in excluded]
        # Claude Code loads what a scoped rule imports even while it holds back the rule.
        always = [*filter(_is_unscoped, files), *imports.follow(files).files]
        return frozenset(Path(os.path.realpath(file)) for file in always)


def _is_overridden(file: Path) -> bool:
    is_replaced = file.stem == "AGENTS" and os.path.isfile(file.with_name("AGENTS.override.md"))
    return is_replaced and not imports.are_followed_in(file)


def _is_unscoped(file: Path) -> bool:
    place = rule_scopes.place_of(file)
    return not place or rule_scopes.is_unscoped(imports.text_of(file), place)
