"""Whether the main text behind a link has changed. Only hashes of it are kept."""

from __future__ import annotations

import re
import threading
import warnings
from collections.abc import Sequence
from datetime import date
from zlib import crc32

import httpx

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.model import Results
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Reply

_KIND = "web-content-1"
_SAMPLE = 256
_FEWEST_WORDS = 20  # less is a shell that a script fills in
_MATERIAL = 0.5  # the share of three-word runs that the two texts do not have in common
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_PARSER = threading.Lock()  # trafilatura shares one lxml parser


def sketch(reply: Reply) -> list[int]:
    """The smallest hashes of the main text's three-word runs: a fair sample, of a fixed size."""
    kind = reply.headers.get("content-type", "").lower()
    if not ("html" in kind or kind.startswith(("text/plain", "text/markdown"))):
        return []
    # Given bytes, trafilatura would also inflate them, without a limit.
    text = httpx.Response(200, headers={"content-type": kind.encode()}, content=reply.body).text
    if "html" in kind:
        with _PARSER:
            warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for downloads, which we do not use
            import trafilatura

            text = trafilatura.extract(text, include_comments=False, fast=True) or ""
    words = _WORD.findall(text.casefold())
    if len(words) < _FEWEST_WORDS:
        return []
    return sorted({crc32(" ".join(run).encode()) for run in zip(words, words[1:], words[2:], strict=False)})[:_SAMPLE]


def compare(question: Question, now: Sequence[int], cache: Cache, today: date) -> Results | None:
    """A change is reported on every check until the page is edited or confirmed; only then is it the new normal."""
    if not now:
        return None
    slot, version = f"{question.path} {question.claim.target}", f"{question.digest} {question.dated}"
    seen = {"sketch": list(now), "on": str(today)}
    stored = cache.get(_KIND, slot, lasting=True) or {"base": seen}
    base = stored["base"] if stored.get("reported_for", version) == version else stored["reported"]
    share = _difference(base["sketch"], now)
    if share < _MATERIAL:
        cache.put(_KIND, slot, "", {"base": seen}, lasting=True)
        return None
    cache.put(_KIND, slot, "", {"base": base, "reported": seen, "reported_for": version}, lasting=True)
    evidence = f"about {round(share, 1):.0%} of the main text of {question.claim.target} differs from {base['on']}"
    return question.finding("content-changed", f"the text at {question.claim.subject} has changed", evidence)


def _difference(one: Sequence[int], other: Sequence[int]) -> float:
    sample = sorted({*one, *other})[:_SAMPLE]
    return 1 - len(set(sample).intersection(one, other)) / len(sample)
