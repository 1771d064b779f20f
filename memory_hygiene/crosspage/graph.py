"""Who links to whom in one root."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from memory_hygiene.layouts.memory import Memory
from memory_hygiene.pages import links
from memory_hygiene.pages.links import Link
from memory_hygiene.pages.page import Page, per_page

NAMED_FILE = r"(?i)(?<![\w./-])[\w./-]{1,200}\.md\b"
_LINKED_FOLDER = r"\]\(([^()\s]{1,200}/)\)"


class Graph:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.resolver = links.Resolver(memory.by_path.values())
        self.outgoing: dict[Path, list[tuple[Link, Path | None]]] = {
            page.path: [(link, self.resolver.resolve(page.path, link)) for link in links.find(page)]
            for page in memory.texts
        }

    @cached_property
    def incoming(self) -> dict[Path | None, list[tuple[Page, Link]]]:
        """Under None, the links that name no page."""
        found: dict[Path | None, list[tuple[Page, Link]]] = defaultdict(list)
        for page in self.memory.texts:
            for link, target in self.outgoing[page.path]:
                found[target].append((page, link))
        return found

    def named(self, source: Page, name: str) -> Path | None:
        """The page that a frontmatter field or a bare file name means."""
        return self.resolver.resolve(source.path, Link("wiki", name.strip("[] "), 0, 0, 0, 0))

    def reachable(self, starts: Iterable[Path]) -> set[Path]:
        """An agent follows a file name in the text, or a link to a folder, as readily as a link."""
        seen = set(starts)
        self._spread(seen, by_mention=False)
        if len(seen) < len(self.memory.by_path):
            self._spread(seen, by_mention=True)
        return seen

    def _spread(self, seen: set[Path], *, by_mention: bool) -> None:
        waiting, folders = list(seen), set[str]()
        while waiting:
            page = self.memory.by_path[waiting.pop()]
            targets = [target for _, target in self.outgoing.get(page.path, ())]
            for target in (*targets, *(self._mentioned(page, folders) if by_mention else ())):
                if target and target not in seen:
                    seen.add(target)
                    waiting.append(target)

    def _mentioned(self, page: Page, folders: set[str]) -> Iterator[Path | None]:
        yield from (self.named(page, name) for name in _named_files(page))
        for name in re.findall(_LINKED_FOLDER, page.text) if "/)" in page.text else ():
            if (folder := os.path.normpath(page.path.parent / name)) not in folders:
                folders.add(folder)
                yield from self._in_folder.get(folder, ())

    @cached_property
    def _in_folder(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for page in self.memory.pages:
            found[os.path.dirname(page.path)].append(page.path)
        return found


@per_page
def _named_files(page: Page) -> set[str]:
    if ".md" not in page.text.lower():
        return set()
    outline = page.outline
    return {name[0] for name in re.finditer(NAMED_FILE, page.text) if not outline.in_comment(name.start())}
