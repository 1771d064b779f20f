"""A page on its way through a compaction, and what the compaction has to say."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, Self

from memory_hygiene.layouts.claim_pages_text import ClaimPage

# A page can be in several; the first decides its fate.
CLASSES = (
    "superseded", "retired", "retire", "ended state", "archive only", "same claim", "misfiled doctrine",
    "skill duplicate", "design duplicate", "legacy inline", "malformed", "contradicted", "promoted",
    "skill candidate", "stale", "active",
)  # fmt: skip
RemarkTopic = Literal["finding", "contradiction", "collision", "overlap", "index", "exit check", "note", "unassessed"]
_COMMENT = re.compile(r"\n<!-- compact: (.*) -->\s*\Z")


class Remark(NamedTuple):
    topic: RemarkTopic
    page: str
    message: str
    source: str = ""  # the file that contradicts, overlaps or collides; a finding's rule


@dataclass(eq=False)
class PageDraft:
    name: str  # as `memory/slug.md`
    original: str  # the page's text, or a topic's block
    page: ClaimPage  # without the comment that an earlier compaction left
    comment: str = ""
    inline: bool = False  # it was a topic in the index
    untouched: bool = False  # it cannot be read or safely edited, and stays as it is
    summary: str = ""  # the owner's words for it in the index
    classes: set[str] = field(default_factory=set)
    reasons: list[str] = field(default_factory=list)  # for each change
    caveat: str = ""  # what its comment must go on saying
    leaves: bool = False
    trimmed: bool = False  # it stays, and the archive gets its earlier text
    replaced_by: "PageDraft | None" = None  # its successor, or the page that it was merged into

    @classmethod
    def of(cls, name: str, text: str) -> Self:
        found = _COMMENT.search(text)
        return cls(name, text, ClaimPage(text[: found.start() + 1] if found else text), found[1] if found else "")

    @property
    def slug(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def is_readable(self) -> bool:
        return bool(self.original) or not self.untouched

    @property
    def changed(self) -> bool:
        return bool(self.reasons) or one_line(self.caveat) not in self.comment

    @property
    def fate(self) -> str:
        return "archived" if self.leaves else "rewritten" if self.changed else "stays"

    @property
    def why(self) -> str:
        return one_line("; ".join(filter(None, [*self.reasons, "" if self.leaves else self.caveat])))

    @property
    def text(self) -> str:
        return f"{self.page.text.rstrip()}\n<!-- compact: {self.why} -->\n" if self.changed else self.original

    def is_stale(self, today: date, days: int) -> bool:
        """An unknown age, or a date in the future, is never fresh."""
        return not self.page.confirmed or not 0 <= (today - self.page.confirmed).days <= days

    def rewrite(self, page: ClaimPage, kind: str, reason: str) -> None:
        self.page = page
        self.classes |= {kind} - {""}
        self.reasons.append(f"{kind}: {reason}" if kind else reason)

    def leave(self, kind: str, reason: str) -> None:
        self.rewrite(self.page, kind, reason)
        self.leaves = True


def one_line(text: str) -> str:
    """Fit to stand inside an HTML comment."""
    return " ".join(text.replace("-->", "->").replace("<!--", "").split())


def editable(drafts: Iterable[PageDraft]) -> list[PageDraft]:
    return [draft for draft in drafts if not (draft.leaves or draft.untouched)]
