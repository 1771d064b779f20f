"""Claim pages: one lesson a page in `memory/`, indexed by the MEMORY.md beside it. Only `compact` changes them."""

import os
import re
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path

from memory_hygiene.core.errors import Unreadable
from memory_hygiene.core.settings import Settings
from memory_hygiene.layouts.base import INDEX, Layout, Listing, named
from memory_hygiene.layouts.claim_pages_text import ClaimPage, label_for
from memory_hygiene.pages.page import Page
from memory_hygiene.text.encoding import read_text

FOLDER = "memory"
ARCHIVE = "MEMORY_ARCHIVE.md"
CEILING_PAGES, CEILING_BYTES = 40, 40 * 1024
_INDEX_LINE = r"(?im)^[-*] \[[^\]\n]+\]\((?:\./)?memory/.{1,2000}\boccurrences:? \w"
_FIELD = r"(?im)(?:^(?:[-*] )?|· )\**(applies when|root cause|occurrences|last confirmed|decision|source|evidence)\**:"


class ClaimPages(Layout):
    name = "claim-pages"
    writable = stamps = archives = False
    index_required = labelled = True

    def within(self, project: Path) -> list[Path]:
        return [place for place in (project / FOLDER, project / INDEX) if self.matches(place)]

    def matches(self, path: Path) -> bool:
        if path.name == FOLDER:
            return os.path.isdir(path) and not named(path / INDEX) and _holds_claims(path)
        # A MEMORY.md inside a memory folder is Claude Code's.
        alone = path.name == INDEX and path.parent.name != FOLDER and not os.path.isdir(path.parent / FOLDER)
        return alone and not any(part.startswith("agent-memory") for part in path.parts[-3:]) and _is_index(path)

    def children(self, path: Path) -> list[Path]:
        """MEMORY.md stands for the pages beside it."""
        return [path.parent / FOLDER] if path.name == INDEX and self.matches(path.parent / FOLDER) else []

    def project(self, path: Path, settings: Settings) -> Path | None:
        return Path(os.path.realpath(self.home(path).parent))

    def listing(self, path: Path) -> Listing:
        listing, index = super().listing(path), named(path.parent / INDEX)
        return replace(listing, index=index) if path.name == FOLDER and index else listing

    def type_of(self, page: Page) -> str:
        return "claim"

    def stamp_of(self, page: Page) -> date | None:
        return ClaimPage(page.body).confirmed

    def condition(self, page: Page) -> str:
        return ClaimPage(page.text).term("False if").strip("` ")

    def field(self, page: Page, key: str) -> str:
        # An older claim page may use "Scope" for prose.
        opening = "(?:user|project):" if key == "scope" else ""
        lines: list[str] = re.findall(rf"(?m)^{label_for(key)}: ({opening}.*)", page.body)
        return page.nested(key) or (lines[-1].strip() if lines else "")

    def with_lifecycle(self, page: Page) -> Page:
        claim = ClaimPage(page.body)
        successor = claim.successor and f"{claim.successor}.md"
        fields = {"status": claim.status, "superseded_by": successor, "supersedes": self.field(page, "supersedes")}
        return replace(page, meta=page.meta | {key: value for key, value in fields.items() if value})


def _holds_claims(folder: Path) -> bool:
    if _is_index(folder.parent / INDEX):
        return True
    labels = (_labels(_text(file)) for file in islice(folder.glob("*.[mM][dD]"), 5))
    return any("last confirmed" in each and len(each) > 1 for each in labels)


def _is_index(file: Path) -> bool:
    text = _text(file)
    labels = _labels(text)
    legacy = "### " in text and ("last confirmed" in labels or {"decision", "source"} <= labels or "evidence" in labels)
    return legacy or bool(text and re.search(_INDEX_LINE, text))


def _labels(text: str) -> set[str]:
    return {label.lower() for label in re.findall(_FIELD, text)} if text else set()


def _text(file: Path) -> str:
    try:
        return "" if os.path.islink(file) else read_text(file)
    except Unreadable:
        return ""
