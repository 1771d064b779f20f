"""Which pages, sections and list items are records of the past."""

from __future__ import annotations

import re
from itertools import islice, takewhile
from typing import NamedTuple

from memory_hygiene.pages import lifecycle
from memory_hygiene.statements.tense import wording
from memory_hygiene.statements.tense.wording import Word
from memory_hygiene.text.markdown import Block, Outline

_MONTHS = (  # English, German, French, Spanish, Portuguese and Russian
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}|März|Mai|Okt(?:ober)?|Dez(?:ember)?"
    r"|(?i:janvier|février|mars|avril|mai[o]?|juin|juillet|août|enero|febrero|mar[zç]o|abril|mayo|ju[nl][ih]o|agosto"
    r"|janeiro|fevereiro|(?:septi?|set|novi?|d[ée]c|dici|dez)embr[eo]|o[cu]t[ou]br[eo]"
    r"|(?:янв|фев|мар|апр|ма|июн|июл|авг|сен|окт|ноя|дек)[а-я]{1,5})"
)
_MONTH = rf"\b(?:{_MONTHS})\.? (?:\d\d?(?:[-–]\d\d?)?,? |de )?20\d\d\b"
_DATE = (
    r"(?<![\d.])20\d\d(?:[-/.][01]\d[-/.][0-3]\d|-[01]\d| ?[年년] ?\d\d? ?[月월])"
    rf"|{_MONTH}|\b[0-3]?\d[./][0-3]?\d[./]20\d\d\b"
)
_TOPIC_THEN_DATE = (
    r"[^(（]*[A-Za-z]{3}[^(（]*[(（][^()]*20\d\d"
    r"|(?i:\D*\b(?:overview|architecture|structure|layout|conventions|stack|commands|guide|reference)\b)"
)
_TOUCHED = (
    r"(?i)[\W\d]*(?:(?:key |main )?files? (?:\w+ly |\w+ ?(?:/|and|&) ?)?"
    r"(?:modified|changed|touched|fixed|edited|affected|updated)"
    r"|(?:modified|changed|touched|edited|affected|updated) files|a(?:rqu|rch)ivos (?:modificados|alterados|afectados)"
    r"|fichiers (?:modifi|touch)[ée]s|(?:geänderte|betroffene) dateien|измен[её]нные файлы"
    r"|(?:変更|修正)(?:した)?ファイル|(?:主要)?(?:修改|涉及|变更|影响)的?文件|(?:수정|변경|영향)된? 파일)"
)
_TO_REMOVE = (
    r"(?i)^[\W\d]*(?:\d\w\. )?(?:(?:\w+ ){0,2}to (?:delete|remove)"
    r"|(?:delete|remove)(?: (?:the|these|all|old|following|files?|folders?|entirely))*)[\W\d]*$"
)
_ENDED = (
    r"deprecated|archived|obsolete|outdated|historical|superseded|legacy(?= doc)|veraltet|obsolète|obsolet[oa]"
    r"|desactualizado|desatualizado|устарел[оа]?|застаріл[оа]?|已废弃|已过时|廃止|폐기"
)
_BANNER = (
    rf"(?i)^\W*(?:status\W+|this (?:\w+ ){{1,2}}is (?:now )?)?({_ENDED})"
    r"(?:[*_\]]*\s*(?:$|[:：—–(.!-])|[*_\]]"
    r"| (?:reference|record|note|documentation|as of|since|by|20\d\d)\b)"
    rf"|[(\[—–-] ?({_ENDED})[)\]]?\s*$| (archive)$"
)
_OF_A_PULL_REQUEST = r"(?i)\b(?:pr|mr)[ #-]{0,2}\d"
_ON_A_BRANCH = r"\b(?:feat|feature|fix|refactor)/\w"
_REPORT = r"(?i)\b(?:review|audit|scan|analysis|report|session|investigation|retro|summary|findings)\b"
_LABEL = r"\W{0,6}\*\*.*?\*\*(?: \([^()]*\))?:?|[^:：]{0,60}[:：]|.{0,24}"
_LONGEST_HEADING = 300
_MOST_LEADS = 8


class Section(NamedTuple):
    cue: str = ""  # what makes it history; empty if nothing does
    as_of: bool = False  # the cue only dates a topic: "Layout (March 2026)", unlike "2026-03-01: fixes"
    removed: bool = False  # it lists what was or is to be taken away


class Sections:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._inside: dict[Block | None, Section] = {None: Section()}

    def around(self, block: Block) -> Section:
        """What its headings and lead-ins make of a block."""
        start = block if block.kind == "heading" else block.lead or block.heading
        # Filled from the outside in, so that deep nesting needs no recursion.
        chain, above = [], start
        while above and above not in self._inside:
            chain.append(above)
            above = above.lead or above.heading
        for each in reversed(chain):
            outer = self._inside[each.lead or each.heading]
            own = self._of_heading(each, outer) if each.kind == "heading" else self._of_lead(each, outer)
            self._inside[each] = own
        return self._inside[start]

    def date_in(self, start: int, end: int) -> str:
        """The first date in a span, unless it is that of a revision ("updated DATE")."""
        plain = self._outline.plain
        found = re.compile(_DATE).search(plain, start, end) if plain.find("20", start, end) >= 0 else None
        before = wording.split(plain, max(start, found.start() - 80), found.start()).words[-3:] if found else []
        return found[0] if found and not wording.first(before, "updated") else ""

    def label_cue(self, block: Block) -> str:
        """A date or a word such as "Example" that opens a block, or stands in its bold label."""
        end = self._label_end(block)
        opening = takewhile(lambda word: "(" not in word.roles, self._words(block.start, end)[:3])
        return self.date_in(block.start, end) or wording.first(opening, "example")

    def fault(self, block: Block) -> str:
        """A label such as "Root cause:" on a block or on what introduces it."""
        labels = (
            self._words(each.start, self._label_end(each))
            for each in (block, *islice(self._outline.lead_ins(block), _MOST_LEADS))
        )
        opening = (words[0] for words in labels if wording.first(words[1:3], "label"))
        return wording.first(opening, "fault")

    def touched(self, block: Block) -> str:
        """A label such as "Files modified", which lists what one piece of work touched."""
        above = (
            block,
            *islice(self._outline.lead_ins(block), _MOST_LEADS),
            *([block.heading] if block.heading else []),
        )
        labels = (re.match(_TOUCHED, self._outline.plain[each.start : each.start + 60]) for each in above)
        return next((re.sub(r"^[\W\d]+", "", label[0]).lower() for label in labels if label), "")

    def convention(self, block: Block) -> str:
        """A heading such as "Naming conventions", under which a name is a sample."""
        above = (self._words(each.start, min(each.end, each.start + 60)) for each in self._outline.headings(block))
        return next(filter(None, (wording.first(words, "naming") for words in above)), "")

    def is_one_report(self, name: str, description: str) -> bool:
        """A page that is named as a review or the like, and dated at its top, records that one occasion."""
        outline = self._outline
        blocks = [block for block in outline.blocks[:12] if block.kind != "front"][:4]
        title = outline.text_of(blocks[0]) if blocks and blocks[0].kind == "heading" else ""
        if name.lower() == "memory" or not re.search(_REPORT, f"{name.replace('_', ' ')} {title}"):
            return False
        tops = [(each.start, min(each.end, each.start + 80)) for each in blocks if each.kind != "heading"]
        if description and (at := outline.text.find(description)) >= 0:
            tops.append((at, at + len(description)))
        return any(self.date_in(*span) for span in tops)

    def banner(self, name: str, description: str) -> str:
        """A word at the top of the page that marks all of it as past, or as the review of one pull request."""
        outline = self._outline
        blocks = [block for block in outline.blocks[:12] if block.kind != "front"][:3]
        tops = [
            description,
            *(outline.text_of(each)[:200] for each in blocks if each.depth <= 1 or each.kind == "text"),
        ]
        filled = (text for text in tops if not lifecycle.is_unfilled(text.partition("\n")[0]))
        if found := next(filter(None, (re.search(_BANNER, text) for text in filled)), None):
            return found[found.lastindex or 0].lower()
        about = " ".join([name.replace("_", " "), *tops[:2]])
        reviews = re.search(_REPORT, about) or re.search(r"(?i)\b(?:reviewed|blockers?)\b", about)
        pull = re.search(_OF_A_PULL_REQUEST, name.replace("_", " "))
        return reviews[0].lower() if reviews and pull else ""

    def closing_date(self, block: Block) -> str:
        """A date in brackets at the end of a list item, as logs have."""
        at = self._outline.plain.rfind("(", max(block.start, block.end - 40), block.end) if block.kind == "item" else -1
        closes = at >= 0 and self._outline.text[at : block.end].rstrip(". ").endswith(")")
        return self.date_in(at, block.end) if closes else ""

    def _of_heading(self, heading: Block, outer: Section) -> Section:
        end = min(heading.end, heading.start + _LONGEST_HEADING)
        text, words = self._outline.text[heading.start : end], self._words(heading.start, end)
        # A title such as "Toast removed" names the topic; what follows may well be current.
        is_title = heading.depth == 1 and len(words) > 2
        record = "struck through" if text.startswith("~~") else "" if is_title else wording.first(words, "record")
        if [word.text for word in words] in (["history"], ["before"], ["archive"], ["log"]):
            record = words[0].text
        if re.search(_TO_REMOVE, text):
            return Section(wording.first(words, "remove"), removed=True)
        if dated := self.date_in(heading.start, end):
            titles = (self._outline.text_of(each)[:_LONGEST_HEADING] for each in self._outline.headings(heading))
            in_report = any(re.search(_REPORT, title) for title in titles)
            occasion = record or wording.first(words, "event", "record") or re.search(_ON_A_BRANCH, text) or in_report
            topic = not occasion and bool(re.match(_TOPIC_THEN_DATE, text))
            return Section(outer.cue or dated, topic and (outer.as_of or not outer.cue))
        if record:
            return Section(record, removed=len(words) <= 3 and bool(wording.first(words, "removed")))
        return outer._replace(as_of=True) if outer.cue and [word.text for word in words[:1]] == ["current"] else outer

    def _of_lead(self, lead: Block, outer: Section) -> Section:
        """As in "Deleted files:" above a list."""
        words = self._words(lead.start, lead.end) if lead.kind != "row" and lead.end - lead.start <= 80 else []
        is_label = len(words) <= 5 and not any("code" in word.roles for word in words)
        if not is_label or lifecycle.is_unfilled(self._outline.text_of(lead)):
            return outer
        # "Delete these files:" is an order, and "Delete flow:" a topic.
        order = wording.first(words, "remove") if re.search(_TO_REMOVE, self._outline.text_of(lead)) else ""
        gone = order or wording.first(words, "removed")
        cue = gone or wording.first(words, "record")
        return Section(cue, removed=bool(gone)) if cue else outer

    def _label_end(self, block: Block) -> int:
        label = re.match(_LABEL, self._outline.plain[block.start : min(block.end, block.start + 200)])
        return block.start + (label.end() if label else 0)

    def _words(self, start: int, end: int) -> list[Word]:
        return wording.split(self._outline.plain, start, end).words
