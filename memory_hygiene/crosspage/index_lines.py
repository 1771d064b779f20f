"""Writes a page's index line the way the index writes its others."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memory_hygiene.pages import links
from memory_hygiene.pages.page import Page
from memory_hygiene.pages.quoting import clip, opening, relative

_HOOK_CHARS = 110


class Style(NamedTuple):
    bullet: str = "- "
    link: str = "file"  # a `links.Link` style
    separator: str = " — "
    labels_by_file: bool = False
    columns: int = 0  # of the table that ends the index


def line_for(page: Page, index_path: Path, index: Page | None = None) -> str:
    """One line with its line break, to append to the index. `index` is None while there is none."""
    style = _style(index.text, index.body_start) if index else Style()
    link, hook = link_to(page, index_path, style), _plain(page.get("description") or opening(page), _HOOK_CHARS)
    if style.columns:
        cells = [link, hook.replace("|", "\\|"), *[""] * style.columns][: style.columns]
        return f"| {' | '.join(cells)} |\n"
    return f"{style.bullet}{link}{style.separator + hook if hook else ''}\n"


def link_to(page: Page, source: Path, style: Style) -> str:
    target = relative(page.path, source.parent)
    stem = target.rpartition(".")[0]
    if style.link == "wiki" and not re.search(r"[\[\]|#\n]", stem):
        return f"[[{stem}]]"
    if style.link == "mem" and re.fullmatch(r"\w[\w/-]*", stem):
        return f"`mem:{stem}`"
    label = target if style.labels_by_file else page.get("name") or page.get("title") or _title(page)
    return f"[{_plain(re.sub(r'[][|]', ' ', label), 80) or page.path.stem}]({links.escaped(target)})"


@lru_cache(maxsize=1)
def _style(text: str, body_start: int) -> Style:
    """The commonest style among the last lines, which the new one will follow."""
    index = Page(Path(), text=text, body_start=body_start)
    firsts: dict[int, links.Link] = {}
    for link in links.find(index):
        firsts.setdefault(index.line_of(link.start), link)
    if not firsts:
        return Style()
    last = text.rstrip().rpartition("\n")[2].strip()
    columns = len(re.findall(r"(?<!\\)\|", last)) - 1 if last[0] == "|" == last[-1] and text[-2:] != "\n\n" else 0
    bullets, kinds, separators, by_file = (Counter[str]() for _ in range(4))
    for number, link in list(firsts.items())[-50:]:
        kinds[link.style] += 1
        by_file["yes" if text.startswith(f"[{link.target}]", link.start) else ""] += 1
        if bullet := re.match(r"[-*+][ \t]+", index.lines[number - 1]):
            bullets[bullet[0]] += 1
        if separator := re.match(r" ?(?:—|–|--?|:|：) ?(?=\S)", text[link.end : link.end + 6]):
            separators[separator[0]] += 1
    bullet_, kind, separator_, named = (
        max(votes, key=votes.__getitem__, default="") for votes in (bullets, kinds, separators, by_file)
    )
    return Style(bullet_ or "- ", kind, separator_ or " — ", bool(named), columns)


def _title(page: Page) -> str:
    first = next((block for block in page.outline.blocks if block.kind != "front"), None)
    return page.outline.text_of(first) if first and first.kind == "heading" else page.path.stem


def _plain(text: str, width: int) -> str:
    """Links would dangle from the index's folder, and an open comment or code span would swallow later links."""
    text = re.sub(r"\[\[?([^\[\]]*)\](?:\]|\([^()]*\))", r"\1", text[: width * 4]).replace("<!--", "")
    text = clip(text.replace("mem:", ""), width)
    return text.replace("`", "") if text.count("`") % 2 else text
