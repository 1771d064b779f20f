"""Links between pages: where they stand in the text, and which page each one means."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memory_hygiene.core.model import Splice
from memory_hygiene.pages.page import SUFFIXES, Page, per_page

# Every branch opens with a fixed character, which lets the search skip all others.
_LINK = (
    r"\[\[(?P<wiki>[^\[\]|#\\\n]{1,200})(?:(?:\\?\||#)[^\[\]\n]{0,200})?\]\](?!\()"
    r"|\[(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500}\]\(<?(?P<file>(?:[^()<>#\"\n]|\([^()\n]{0,99}\)){1,500}?)"
    r"(?:#[^()\s]*)?>?(?: \"[^\"\n]*\")?\)"
    r"|\n {0,3}\[(?!\^)[^\[\]\n]{1,200}\]:[ \t]+<?(?P<defined>[^\s<>#]{1,500})\S*"
    r"|`mem:(?P<quoted>\w[\w/-]*)`?|mem:(?<!\wmem:)(?P<mem>\w[\w/-]*)"
)
_STYLES = {"wiki": "wiki", "mem": "mem", "quoted": "mem", "file": "file", "defined": "file"}


class Link(NamedTuple):
    style: str  # "wiki" for [[name]], "file" for [text](page.md), "mem" for mem:name
    target: str
    start: int  # the whole link
    end: int
    target_start: int
    target_end: int


@per_page
def find(page: Page) -> list[Link]:
    """Links to other pages, outside code and comments."""
    if not any(sign in page.text for sign in ("](", "[[", "mem:", "]: ")):
        return []
    outline = page.outline
    return [link for link in _written(page) if outline.is_prose(link.target_start) and not outline.in_code(link.start)]


def _written(page: Page) -> Iterator[Link]:
    shift = page.body_start - 1
    for match in re.finditer(_LINK, "\n" + page.body):
        group = str(match.lastgroup)
        style, target = _STYLES[group], match[group].strip()
        if style != "file" or (target.lower().endswith(SUFFIXES) and "://" not in target):
            offsets = (match.start() + (group == "defined"), match.end(), *match.span(group))
            yield Link(style, target, *(offset + shift for offset in offsets))


class Resolver:
    """Finds a link's page by path, by file stem or by frontmatter `name`; `-` and `_` are taken as equal."""

    def __init__(self, pages: Iterable[Page]) -> None:
        pages = tuple(pages)
        self._paths = {_fold(str(page.path)): page.path for page in pages}
        self._names = {name_key(page.get("name")): page.path for page in pages if page.get("name")}
        self._names |= {name_key(page.path.stem): page.path for page in pages}

    def resolve(self, source: Path, link: Link) -> Path | None:
        if link.style == "file":
            return self._beside(source, link.target) or self._beside(source, unquote(link.target).replace("\\", "/"))
        name = link.target[:-3] if link.target[-3:].lower() == ".md" else link.target
        beside = self._beside(source, f"{name}.md")
        return beside or self._names.get(name_key(name)) or self._names.get(name_key(name.rpartition("/")[2]))

    def _beside(self, source: Path, name: str) -> Path | None:
        return self._paths.get(_fold(os.path.normpath(os.path.join(source, os.pardir, name))))


def retarget(source: Page, link: Link, page: Path) -> Splice:
    """Points the link at another page, in the link's own style."""
    target = os.path.relpath(page, source.path.parent).replace(os.sep, "/")
    if link.style == "file":
        target = escaped(target)
    elif not link.target.lower().endswith(".md"):
        target = target.rpartition(".")[0]
    return source.splice(link.target_start, link.target_end, target)


def escaped(target: str) -> str:
    """A path as it must be written between a link's parentheses."""
    return re.sub(r'[ \t\n()<>#"%|]', lambda found: f"%{ord(found[0]):02X}", target)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def name_key(name: str) -> str:
    """Names with the same key mean the same page."""
    return _fold(name).replace("_", "-").replace(" ", "-")
