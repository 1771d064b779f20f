"""Reads the wording around web claims, of which addresses and link texts are no part."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from memory_hygiene.claims.blocks import Outline, Span
from memory_hygiene.claims.reader import Reader
from memory_hygiene.model import Claim

# Otherwise "[Why we removed X](https://a.org/old)" would read as history.
_NOT_WORDING = re.compile(r"https?://[^\s)>`|。，]*[\w/]|(?<=\[)[^\[\]\n`]{1,200}(?=\]\(http)")


class Found(NamedTuple):
    claim: Claim
    stated_at: Span | None = None
    doubt: str = ""


class WebOutline(Outline):
    @cached_property
    def plain(self) -> str:
        return _NOT_WORDING.sub(lambda found: "x" * len(found[0]), super().plain)

    def in_code(self, offset: int) -> bool:
        at = bisect_right(self.code_spans, offset, key=lambda span: span[0]) - 1
        return at >= 0 and offset < self.code_spans[at][1]


class WebReader(Reader):
    @cached_property
    def outline(self) -> WebOutline:
        return WebOutline(self.page)
