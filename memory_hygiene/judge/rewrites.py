"""Where on the page an objection points, and the edit that its rewrite makes."""

import re

from memory_hygiene.core.model import Splice
from memory_hygiene.judge import keys
from memory_hygiene.judge.keys import Keyed
from memory_hygiene.pages import fields
from memory_hygiene.pages.page import Page
from memory_hygiene.state.answers import Answer

_MARKERS = r"[\s>]*(?:[-*+•#]+|\d+[.)])?[\s|]*"


def unframed(page: Page, keyed: Keyed, rewrite: str) -> str:
    """Without the bullet, heading mark or table bars around the statement, which a reader may well copy."""
    start, end = keys.trimmed(page, keyed)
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
        return (
            page.splice(start, end, fields.scalar(answer.rewrite.strip("\"'")), keep=True) if answer.rewrite else None
        )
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
    old_words, new_words = ([each[0] for each in side] for side in (before, after))
    # One word of each side always stays in the change, so that it needs no space of its own.
    most = min(len(before), len(after)) - 1
    head = min(most, _alike(old_words, new_words))
    tail = min(most - head, _alike(old_words[::-1], new_words[::-1]))
    return before[head].start(), before[-1 - tail].end(), new[after[head].start() : after[-1 - tail].end()]


def _alike(one: list[str], other: list[str]) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))
