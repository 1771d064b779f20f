"""Where on the page an objection points, and the edit that its rewrite makes."""

import re

from memory_hygiene.core.model import Splice
from memory_hygiene.judge import keys
from memory_hygiene.judge.keys import Keyed
from memory_hygiene.pages import fields
from memory_hygiene.pages.page import Page
from memory_hygiene.state.answers import Answer

_MARKERS = r"[\s>]*(?:[-*+•#]+|\d+[.)])?[\s|]*"


def fitted(page: Page, keyed: Keyed, rewrite: str) -> str:
    """Without the bullet, heading mark or table bars around the statement, which a reader may well copy.

    Only code keeps its line breaks.
    """
    start, end = keys.trimmed(page, keyed)
    if (block := page.outline.block_at(start)) and block.kind == "code":
        return rewrite.replace("\r", "")
    rewrite = re.sub(r"\s*\n[\s>]*", " ", rewrite)
    before = page.text[page.line_span(page.line_of(start))[0] : start].strip()
    after = page.text[end : page.line_span(page.line_of(end))[1]].strip()
    is_framed = re.fullmatch(rf"{_MARKERS}|\w+:", before) and not page.text.startswith(f"{before} ", start)
    rewrite = rewrite.removeprefix(f"{before} ") if before and is_framed else rewrite
    return (rewrite.removesuffix("|") if after == "|" else rewrite).strip()


def false_words(page: Page, keyed: Keyed, answer: Answer) -> tuple[int, int]:
    """Those that the answer names, else those that its rewrite changes, else all."""
    start, end = keys.trimmed(page, keyed)
    if answer.wrong and (found := words_pattern(answer.wrong).search(page.text, start, end)):
        return found.span()
    first, last, _ = _change(page, start, end, answer.rewrite) if answer.rewrite else (start, end, "")
    return (first, last) if first < last else (start, end)


def words_pattern(words: str) -> re.Pattern[str]:
    return re.compile(r"[\s>]+".join(map(re.escape, words.split())))


def splice(page: Page, keyed: Keyed, answer: Answer) -> Splice | None:
    start, end = keys.trimmed(page, keyed)
    if start < page.body_start and page.front and start >= page.front[0]:
        is_quoted = page.text[start] in "\"'" and answer.rewrite[:1] == answer.rewrite[-1:] == page.text[start]
        value = answer.rewrite[1:-1] if is_quoted else answer.rewrite.removeprefix("> ").removeprefix("| ")
        return page.splice(start, end, fields.scalar(value), keep=True) if value else None
    if answer.remove:
        first, last = page.line_span(page.line_of(start), page.line_of(end))
        is_alone = re.fullmatch(_MARKERS, page.text[first:start]) and not page.text[end:last].strip(" \t\n|")
        if is_alone:
            return page.splice(first, last, "", keep=True)
        return page.splice(start, end + (page.text[end : end + 1] == " "), "", keep=True)
    return page.splice(*_change(page, start, end, answer.rewrite), keep=True) if answer.rewrite else None


def _change(page: Page, start: int, end: int, new: str) -> tuple[int, int, str]:
    """Only the words that differ, so that the rest keeps its line breaks and its secrets."""
    before, after = [*re.compile(r"\S+").finditer(page.text, start, end)], [*re.finditer(r"\S+", new)]
    before = [each for each in before if not _is_quote_mark(page, each)] or before
    old_words, new_words = ([each[0] for each in side] for side in (before, after))
    # One word of each side always stays in the change, so that it needs no space of its own.
    most = min(len(before), len(after)) - 1
    head = min(most, _alike(old_words, new_words))
    tail = min(most - head, _alike(old_words[::-1], new_words[::-1]))
    return before[head].start(), before[-1 - tail].end(), new[after[head].start() : after[-1 - tail].end()]


def _is_quote_mark(page: Page, word: re.Match[str]) -> bool:
    return not page.text[page.text.rfind("\n", 0, word.start()) + 1 : word.end()].strip("> \t")


def damage(page: Page, keyed: Keyed, edit: Splice) -> str:
    """What the edit would do to the markup around it; empty if nothing."""
    old, block = page.text[edit.start : edit.end], page.outline.block_at(keys.trimmed(page, keyed)[0])
    if block is None or block.kind == "front":
        return ""
    if block.kind == "code":
        return "close its fence" * (edit.text.count("```") > old.count("```"))
    if mark := next((each for each in ("**", "`", "~~") if (old.count(each) - edit.text.count(each)) % 2), ""):
        return f"leave a {mark} unpaired"
    if block.kind == "row" and edit.text and _bars(old) != _bars(edit.text):
        return "change the number of cells in its row"
    is_gone = not edit.text and edit.start <= block.start and block.end <= edit.end
    leads = is_gone and block.kind != "text" and any(each.lead is block for each in page.outline.blocks)
    return "remove the line that others stand under; rewrite it instead" * leads


def _bars(text: str) -> int:
    return len(re.findall(r"(?<!\\)\|", text))


def _alike(one: list[str], other: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
