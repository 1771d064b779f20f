"""Which page has taken another's place."""

from functools import cached_property
from pathlib import Path

from memory_hygiene.agent.view import View
from memory_hygiene.pages import lifecycle, links
from memory_hygiene.pages.page import Page


class Successors:
    """Follows links of either direction, among the pages that one scope sees."""

    def __init__(self, view: View) -> None:
        self._view, self._layout = view, view.whole.layout
        self._resolver = links.Resolver(view.pages.values())

    def latest(self, page: Page) -> Page:
        """The end of the chain. In a cycle no page is later than another, so it is the page itself."""
        seen, last = {page.path}, page
        while following := self._after(last):
            if following in seen:
                return page
            seen.add(following)
            last = self._view.pages[following]
        return last

    def current(self, page: Page) -> Page | None:
        """None where the chain ends in a page that was retired, or replaced by one that is gone or out of scope."""
        page = self.latest(page)
        return None if self._layout.is_superseded(page) and not self._after(page) else page

    def _after(self, page: Page) -> Path | None:
        named = (self._resolve(page, name) for name in lifecycle.successors(self._layout.with_lifecycle(page)))
        return next(filter(None, named), None) or self._replaced.get(page.path)

    def _resolve(self, source: Page, name: str) -> Path | None:
        return self._resolver.resolve(source.path, links.Link("wiki", name.strip("[] "), 0, 0, 0, 0))

    @cached_property
    def _replaced(self) -> dict[Path | None, Path]:
        return {
            self._resolve(page, name): page.path
            for page in self._view.pages.values()
            for name in lifecycle.predecessors(self._layout.with_lifecycle(page))
        }
