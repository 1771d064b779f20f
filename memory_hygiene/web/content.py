"""Whether the main text behind a link has changed. Only hashes of it are kept."""

import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from zlib import crc32

import httpx

from memory_hygiene.core import digests, disk, ignoring, places
from memory_hygiene.core.errors import HygieneError
from memory_hygiene.core.model import Results
from memory_hygiene.state import records
from memory_hygiene.text.words import terms
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Reply

_SAMPLE = 256
_FEWEST_WORDS = 12  # less is a shell that a script fills in
_MATERIAL = 0.5  # the share of three-word runs that the two texts do not have in common
_PARSER = threading.Lock()  # trafilatura shares one lxml parser


@dataclass(frozen=True)
class TextSample:
    on: date
    hashes: tuple[int, ...]


@dataclass(frozen=True)
class LinkRecord:
    """One link on one page. What it said before cannot be fetched again, so this is state and not cache."""

    baseline: TextSample
    reported: TextSample | None = None  # the changed text
    reported_for: str = ""  # the page's digest and date when that was reported


def hashes_of(reply: Reply) -> tuple[int, ...]:
    """The smallest hashes of the main text's three-word runs: a fair sample, of a fixed size."""
    kind = reply.headers.get("content-type", "").lower()
    if not ("html" in kind or kind.startswith(("text/plain", "text/markdown"))):
        return ()
    # Given bytes, trafilatura would also inflate them, without a limit.
    text = httpx.Response(200, headers={"content-type": kind.encode()}, content=reply.body).text
    if "html" in kind:
        with _PARSER:
            warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # for downloads, which we do not use
            import trafilatura

            text = trafilatura.extract(text, include_comments=False, fast=True) or ""
    words = terms(text)
    if len(words) < _FEWEST_WORDS:
        return ()
    runs = zip(words, words[1:], words[2:], strict=False)
    return tuple(sorted({crc32(" ".join(run).encode()) for run in runs})[:_SAMPLE])


def compare(question: Question, hashes: tuple[int, ...], today: date, alive: str) -> Results:
    """Reports a change on every check until the page is edited or confirmed. `alive` is the evidence otherwise."""
    result, claim = question.holds(alive), question.claim
    if not hashes:
        return result
    name = digests.of((str(question.path), claim.target))[:32]
    file = places.user_state_dir() / "links" / f"{name}.json"
    try:
        stored = records.load(LinkRecord, file)
    except HygieneError as error:
        return question.unchecked(str(error), listed=True)
    now, version = TextSample(today, hashes), f"{question.digest} {question.dated}"
    record = LinkRecord(now)
    if stored:
        baseline = stored.reported if stored.reported and stored.reported_for != version else stored.baseline
        if (share := _difference(baseline.hashes, hashes)) >= _MATERIAL:
            record = LinkRecord(baseline, now, version)
            evidence = f"about {round(share, 1):.0%} of the main text of {claim.target} differs from {baseline.on}"
            result = question.finding("content-changed", f"the text at {claim.subject} has changed", evidence)
    return result if record == stored else replace(result, skipped=_save(file, record))


def _save(file: Path, record: LinkRecord) -> tuple[str, ...]:
    """A scan goes on where it cannot keep state. Returns the line that says so."""
    try:
        with disk.naming(file.parent):
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        ignoring.hide(file.parent)
        records.save(file, record)
    except HygieneError as error:
        return (f"a link's text was not recorded for the next check: {error}",)
    return ()


def _difference(one: Sequence[int], other: Sequence[int]) -> float:
    sample = sorted({*one, *other})[:_SAMPLE]
    return 1 - len(set(sample).intersection(one, other)) / len(sample)
