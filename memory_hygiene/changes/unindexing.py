"""Takes a page out of an index. Its entry goes; prose that merely links to it stays, and loses only the link."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from memory_hygiene.core.model import Splice
from memory_hygiene.pages import links
from memory_hygiene.pages.links import Link
from memory_hygiene.pages.page import Page
from memory_hygiene.text import sameness
from memory_hygiene.text.markdown import Span

_MARKER = r"[ \t>]*(?P<bullet>(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\] )?)?"
_HOOK = r"[*_`]*(?:[ \t.]*(?:\n|$)|\s*(?:[—–:：(→·|]|--?\s|[-=]>|<!--))"  # how an entry goes on after its link
_SEPARATOR = r"(?<![ \t])(?:[ \t]*+[,;·•|/][ \t]*+|[ \t]++)$"
_EDGES = " \t\n—–:：→·|"


def edits(index: Page, gone: Sequence[Link], page: Page | None) -> list[Splice]:
    """`gone` are links to one page, which is on its way to the archive, or None if it no longer exists."""
    lines = _Index(index)
    found = [edit for link in gone for edit in lines.entry(link, gone, page) or lines.bare(link)]
    kept: list[Splice] = []
    # A second link to the page may lie within its entry.
    for edit in sorted(found, key=lambda each: (each.start, -each.end)):
        kept += [] if kept and edit.start < kept[-1].end else [edit]
    return kept


def in_prose(index: Page, gone: Sequence[Link], page: Page | None) -> list[Link]:
    """Those links to the page that would leave their words behind."""
    entries = [edit for link in gone for edit in _Index(index).entry(link, gone, page)]
    return [link for link in gone if not any(edit.start <= link.start < edit.end for edit in entries)]


class _Index:
    def __init__(self, index: Page) -> None:
        self.index, self.links = index, links.find(index)

    def entry(self, link: Link, gone: Sequence[Link], page: Page | None) -> list[Splice]:
        """Empty where the link is part of something else."""
        index, number = self.index, self.index.line_of(link.start)
        line, start = index.lines[number - 1], index.line_starts[number - 1]
        if self._is_definition(link):
            alone = len(self._within(start, start + len(line))) == 1
            span = index.line_span(number) if alone else (link.start, link.end)
            return [index.splice(*span, "", keep=self._adds(*span, page))]
        marker = re.match(_MARKER, line)
        assert marker
        opens, closes = start + marker.end(), start + len(line)
        is_row = line.startswith("|", marker.end())
        heads_table = is_row and re.fullmatch(r"[\s|:]*-[\s|:-]*", "".join(index.lines[number : number + 1]))
        if heads_table or line.startswith("#", marker.end()):
            return []
        if not (is_row or marker["bullet"]) and self._is_wrapped(number):
            return []
        start, end = index.line_span(number, self._last_line(number))
        cell = self._cell(link, opens, closes) if is_row else (opens, closes)
        if any(each not in gone for each in self._within(start, end)):
            return self._listed(link, cell, page)
        if index.text.count("<!--", start, end) > index.text.count("-->", start, end):
            return []
        adds = self._adds(opens, end, page)
        before, earlier = index.text[cell[0] : link.start], index.text[opens : cell[0]]
        labelled = page and re.search(r"[:：—–→-][*_\s]*$", before) and _is_said(before, page)
        leads = (labelled or not re.search(r"[^\W_]", before)) and not sameness.turns(earlier)
        shaped = leads and re.match(_HOOK, index.text[link.end : cell[1]])
        return [index.splice(start, end, "", keep=adds)] if shaped or not adds else []

    def _listed(self, link: Link, cell: Span, page: Page | None) -> list[Splice]:
        """One of several entries that share a line or a cell, as in `Deploys: [a](a.md) — how · [b](b.md)`."""
        index, listed = self.index, self._within(*cell)
        if len(listed) < 2 or not re.search(r"^[\W_]*$|[:：—–][*_\s]*$", index.text[cell[0] : listed[0].start]):
            return []
        ends = []
        for one, following in pairwise(listed):
            gap = index.text[one.end : following.start]
            separator = re.search(_SEPARATOR, gap)
            if not separator or (gap.strip() and not separator[0].strip()):
                return []
            ends.append(one.end + separator.start())
        hooked = any(end > each.end for each, end in zip(listed, ends, strict=False))
        # Words after the last of several bare links are about them all.
        ends.append(len(index.text[cell[0] : cell[1]].rstrip()) + cell[0] if hooked else listed[-1].end)
        tails = [index.text[each.end : end] for each, end in zip(listed, [*ends[:-1], cell[1]], strict=True)]
        if not all(re.match(_HOOK, tail) and not re.match(r"[*_`]", tail) for tail in tails):
            return []
        at = listed.index(link)
        # The separator is an edit of its own, so that two neighbours that both take it can be approved together.
        beside = min(at, len(listed) - 2)
        return [
            index.splice(link.start, ends[at], "", keep=self._adds(link.start, ends[at], page)),
            index.splice(ends[beside], listed[beside + 1].start, ""),
        ]

    def bare(self, link: Link) -> list[Splice]:
        """Cuts around the link's words. Writing them anew would put a mask in the place of a secret."""
        start, end = self._label(link)
        cuts = [(link.start, start), (end, link.end)]
        return [self.index.splice(*cut, "") for cut in cuts if cut[0] < cut[1]]

    def _label(self, link: Link) -> Span:
        text = self.index.text
        if link.style == "file":
            return link.start + 1, text.rfind("]", link.start, link.target_start)
        if link.style == "wiki" and (bar := text.find("|", link.target_end, link.end)) >= 0:
            return bar + 1, link.end - 2
        return link.target_start, link.target_end

    def _adds(self, start: int, end: int, page: Page | None) -> bool:
        """Whether that part of the index says anything that the page does not."""
        if page is None:
            return True
        pieces = []
        for link in self._within(start, end):
            pieces += [self.index.text[start : link.start], self.index.text[slice(*self._label(link))]]
            start = link.end
        pieces.append(self.index.text[start:end])
        return not all(_is_said(cell, page) for piece in pieces for cell in re.split(r"(?<!\\)\|", piece))

    def _within(self, start: int, end: int) -> list[Link]:
        first, last = (bisect_left(self.links, at, key=lambda link: link.start) for at in (start, end))
        return self.links[first:last]

    def _cell(self, link: Link, start: int, end: int) -> Span:
        bars = [found.start() for found in re.compile(r"(?<!\\)\|").finditer(self.index.text, start, end)]
        bars = [at for at in bars if not any(each.start < at < each.end for each in self._within(start, end))]
        return max(at for at in bars if at < link.start) + 1, min((at for at in bars if at >= link.end), default=end)

    def _last_line(self, number: int) -> int:
        """An entry takes in what is indented under it."""
        lines, last = self.index.lines, number
        for at in range(number, len(lines)):
            if lines[at].strip():
                if _indent(lines[at]) <= _indent(lines[number - 1]):
                    break
                last = at + 1
        return last

    def _is_wrapped(self, number: int) -> bool:
        """Whether the line goes on with a sentence, as opposed to following another entry or a label."""
        line, above = self.index.lines[number - 1], self.index.lines[number - 2] if number > 1 else ""
        if _indent(line) > _indent(above) and above.strip():
            return True
        return bool(re.search(r"[^\W_]", above)) and not re.search(r"^\W*(?:\[|mem:)|^#|[:.>*]\s*$", above)

    def _is_definition(self, link: Link) -> bool:
        return link.style == "file" and self.index.text.startswith("]:", self._label(link)[1])


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _is_said(words: str, page: Page) -> bool:
    words = re.sub(r"^(?:[*_`]+(?=[\s:—–]|$))?\s*(?:--?\s)?", "", words).strip(_EDGES).replace("\\|", "|")
    names = (page.path.stem, page.get("name"), f"{page.path.parent.name}/{page.path.stem}")
    if any(sameness.repeats_name(words, name) for name in names):
        return True
    if words.endswith("…"):
        return any(" ".join(text.split()).startswith(words[:-1].rstrip()) for text in _stated(page))
    return any(sameness.says(text, words) for text in _stated(page))


def _stated(page: Page) -> Iterable[str]:
    yield from map(page.get, ("description", "name", "title"))
    for block, passage in sameness.passages(page.outline).items():
        if block.kind in ("heading", "text", "item") and not sameness.context(passage.above, passage.text):
            yield passage.text
