"""The day on which a page says that it was last verified."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from memory_hygiene.pages import lifecycle
from memory_hygiene.pages.page import Page, per_page
from memory_hygiene.text import dates, sameness
from memory_hygiene.text.markdown import Block, Outline

_MOST = 200  # lines that are read from one page
_DONE = r"(?:verified|checked|reviewed|validated|confirmed|audited)"
_DEED = r"(?:verification|check|review|validation)"
_KEY = re.compile(rf"(?:date)?(?:last(?:{_DONE}|{_DEED})|{_DONE}|verification)(?:at|on|date)?")
_LABEL = rf"last[ _-]?(?:(?:updated? ?(?:/|and|&) ?)?{_DONE}|{_DEED})(?:[ _-](?:at|on|date)\b)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?P<date>\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d{{4}}-\d\d(?![\d-])|\d{{4}}年\d\d?月\d\d?日"
    rf"|(?:{_DAY} )?{_MONTH},? (?:{_DAY},? )?\d{{4}})(?!\d)"
)
_REVISION = r"(?:(?:at |against )?(?:commit )?`?(?:[0-9a-f]{7,40}|v\d[\w.]{0,12})`?[, (]{1,3})?"
_BETWEEN = rf"(?: (?:against|by|with) [^\n:|]{{1,40}}?)?[*_`\s:：|=—–(-]{{1,9}}{_REVISION}(?:(?:on|as of|in) )?"
# Without "last" or a colon, only a line that says nothing else: "Verified on May 6 that ..." is about one finding.
_BARE = r"verified(?: on)?(?=[*_]*:)|verified(?=(?: on| as of)? (?:\d[\d./-]+|\w+ \w+,? \d{4})[^\w\n]*$)"
_OF_THE_PAGE = r"(?:this (?:page|file|note|doc|document) was )?"
_LINE = rf"(?im)^[^\w\n]{{0,12}}_{{0,2}}{_OF_THE_PAGE}(?P<label>{_LABEL}|{_BARE}){_BETWEEN}{_DATE}"
_WITHIN = rf"(?i)(?<![a-z])(?P<label>last[ _-]verified){_BETWEEN}{_DATE}"
_CUE = re.compile(rf"verified|last[ _-]?(?:{_DONE}|{_DEED})")


class Mention(NamedTuple):
    written: str
    offset: int
    is_whole: bool  # it speaks for the page, and not for one section or line

    @property
    def day(self) -> date | None:
        """A month counts from its first day."""
        if re.fullmatch(rf"(?i)\d{{4}}-\d\d|{_MONTH},? \d{{4}}", self.written):
            return dates.parse_or_none(f"{self.written}-01" if self.written[0].isdigit() else f"1 {self.written}")
        return dates.parse_or_none(self.written)


def mentions(page: Page) -> list[Mention]:
    """`metadata.verified_at` is not among them: that is our own stamp."""
    if "last_verified" not in page.derived:  # most pages are passed without asking the cache
        page.derived["last_verified"] = [*_fields(page), *(_in_text(page) if _CUE.search(page.text.lower()) else ())]
    found: list[Mention] = page.derived["last_verified"]
    return found


def is_all_of(statement: str) -> bool:
    """Whether the statement gives the date and says nothing else."""
    return bool(_CUE.search(statement[:60].lower()) and re.fullmatch(rf"{_LINE}[\W_]*", statement))


def _fields(page: Page) -> Iterator[Mention]:
    nested = page.meta.get("metadata")
    for fields in (page.meta, nested if isinstance(nested, dict) else {}):
        for key, value in fields.items():
            if not _KEY.fullmatch(key.lower().replace("_", "").replace("-", "").replace(" ", "")):
                continue
            is_ours = fields is nested and key == "verified_at"
            if is_ours or not isinstance(value, str) or lifecycle.is_placeholder(value):
                continue
            offset = max(0, page.text[: page.body_start].lower().find(key.lower()))
            found = re.search(f"(?i){_DATE}", value)
            whole = Mention(value.strip(), offset, True)
            # `verified: true` and `last_review: ann` are not meant as dates.
            if whole.day or found:
                yield whole if whole.day or not found else Mention(found[0], offset, True)


@per_page
def _in_text(page: Page) -> list[Mention]:
    outline, found = page.outline, dict[int, Mention]()

    def told(pattern: str, start: int) -> Iterator[tuple[re.Match[str], Block]]:
        for match in re.compile(pattern).finditer(page.text, start):
            block = outline.block_at(match.start("date"))
            if block and block.kind != "code" and not outline.in_code(match.start("label")):
                yield match, block

    lines = list(islice(told(_LINE, page.body_start), _MOST))
    for match, block in lines:
        found[match.end()] = Mention(match["date"], match.start("date"), _heads_page(outline, block, len(lines) == 1))
    for match, block in told(_WITHIN, 0):
        if block.kind != "front" or outline.text_of(block).startswith("description:"):
            found.setdefault(match.end(), Mention(match["date"], match.start("date"), False))
    return list(found.values())


def _heads_page(outline: Outline, block: Block, is_alone: bool) -> bool:
    """Whether the line stands above every section, or alone at the page's foot."""
    if block.lead and block.lead.kind == "item":
        return False
    headings = [each for each in outline.blocks if each.kind == "heading"]
    if block.heading in (None, sameness.title_of(outline)) or len(headings) == 1:
        return True
    return is_alone and not outline.text[block.end :].strip("-*_ \n") and block.kind != "item"
