"""Sets one field under `metadata` by splicing, because loading and dumping YAML rewrites the whole block."""

import json
import re

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.model import Splice
from memory_hygiene.pages import front
from memory_hygiene.pages.page import Page
from memory_hygiene.text import dates


def scalar(value: str) -> str:
    """The value as YAML, quoted only where it must be."""
    plain = re.fullmatch(rf"{dates.ISO}|[^\W\d][\w ./-]*(?<! )", value)
    keyword = value.lower() in ("true", "false", "yes", "no", "on", "off", "null")
    return value if plain and not keyword else json.dumps(value, ensure_ascii=False)


def offset_of(page: Page, key: str) -> int:
    """Where a field stands, given as a pattern; 0 if it is not found."""
    found = re.search(rf"(?i)(?<=[\s{{,\"']){key}[\"']?[ \t]*:", page.text[: page.body_start or None])
    return found.start() if found else 0


def set_metadata(page: Page, key: str, value: str) -> Splice | None:
    """None when the page has no frontmatter, or when the edit would not read back as that one change."""
    nested = page.meta.get("metadata") or {}
    if page.front is None or not isinstance(nested, dict):
        return None
    start, end, text = _locate(page.text, *page.front, key, scalar(value))
    try:
        after = front.parse(page.text[:start] + text + page.text[end:])
    except Unreadable:
        return None
    if after.meta != {**page.meta, "metadata": {**nested, key: value}} or after.problem != page.front_problem:
        return None
    return page.splice(start, end, text)


def _locate(text: str, start: int, end: int, key: str, value: str) -> tuple[int, int, str]:
    section = re.compile(r"""^["']?metadata["']?[ \t]*:(.*)\n((?:(?:[ \t]*\n|#.*\n)*[ \t]+\S.*\n)*)""", re.I | re.M)
    blocks = list(section.finditer(text, start, end))
    if not blocks:
        return end, end, f"metadata:\n  {key}: {value}\n"
    present = re.compile(
        rf"""(?<=[\s{{,])["']?{re.escape(key)}["']?[ \t]*:([ \t]*+)"""
        r"""("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\n#}]*?(?<![ \t])|)"""
        r"""(?=[ \t]*(?:$|#|}|,\s*["']?[\w-]+["']?:))""",
        re.I | re.M,
    )
    for block in reversed(blocks):
        if found := present.search(text, block.start(1), block.end()):
            quote = found[2][0] if found[2][:1] in ('"', "'") and value[0] != '"' else ""
            gap = " " if not found[2] and text[found.end()] == "#" else ""
            return *found.span(2), f"{'' if found[1] else ' '}{quote}{value}{quote}{gap}"
    block = blocks[-1]
    if block[1].lstrip().startswith("{"):
        opening = text.index("{", block.start(1)) + 1
        rest = text[opening:end]
        padding = rest[: len(rest) - len(rest.lstrip())]
        return (
            opening,
            opening,
            f"{padding}{key}: {value}" + ("" if rest.lstrip()[:1] == "}" else "," if padding else ", "),
        )
    indent = re.search(r"^[ \t]+(?=[^\s#])", block[2], re.M)
    return block.end(), block.end(), f"{indent[0] if indent else '  '}{key}: {value}\n"
