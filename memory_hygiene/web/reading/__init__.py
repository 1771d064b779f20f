"""Reads a page's facts about the web."""

from memory_hygiene.core.model import Fact
from memory_hygiene.pages.page import Page


def fact_at(page: Page, kind: str, span: tuple[int, int], target: str = "") -> Fact:
    start, end = span
    return Fact(kind, page.text[start:end], start, end, page.line_of(start), target=target)
