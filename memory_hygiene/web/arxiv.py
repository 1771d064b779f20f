"""arXiv, which allows one request in three seconds and so is asked in batches."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from memory_hygiene.core import limits
from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.question import Question

_BATCH = 100
_ATOM = "{http://www.w3.org/2005/Atom}"
_MALFORMED = re.compile(r"(?i)/api/errors#[\w-]*(?:id_format|_id\b|_id_for|identifier)")
# arXiv has no flag for it. "Supersedes the withdrawn 1234.5678" must not count.
_WITHDRAWN = re.compile(
    r"(?i)^\W*(?:(?:paper|article) )?withdrawn\b|\b(?:this|the) (?:paper|article|submission|manuscript|preprint|work)"
    r" (?:has been|is being|is|was) withdrawn|\b(?:we|I) (?:have |hereby )?withdrawn? (?:this|the) (?:paper|article)"
)


class Arxiv(Checker):
    services = ("arxiv",)

    async def prepare(self, batch: Sequence[Question]) -> Sequence[Question]:
        self.api.headers["Accept"] = "application/atom+xml"
        ids = sorted(filter(_is_well_formed, {_id(question.claim.target) for question in batch}))
        self._batch_of = {each: ids[at - at % _BATCH :][:_BATCH] for at, each in enumerate(ids)}
        return batch

    async def check(self, question: Question) -> Results:
        wanted = _id(question.claim.target)
        ids, page = self._batch_of.get(wanted, [wanted]), f"https://arxiv.org/abs/{wanted}"
        # One id that arXiv cannot read fails all, so the batch is halved until that one is alone.
        while (papers := await self._ask(ids)) is None and len(ids) > 1:
            half = len(ids) // 2
            ids = ids[:half] if wanted in ids[:half] else ids[half:]
        if papers is None:
            evidence = f"{self.api.base}/api/query?id_list={wanted} refuses its format"
            return await self.dead(question, "is no arXiv id", evidence)
        if wanted not in papers:
            evidence = f"{self.api.base}/api/query?id_list={wanted} lists no such paper; see {page}"
            doubt = "" if papers else "arXiv also sends empty answers when it is overloaded"
            return await self.dead(question, "is not on arXiv", evidence, doubt)
        version, comment = papers[wanted]
        if _WITHDRAWN.search(comment):
            evidence = f'the comment on {version} reads "{comment}"; see {page}'
            return question.finding("status-changed", f"arXiv:{wanted} was withdrawn", evidence)
        return question.holds(f"arXiv has it, at {version}: {page}")

    async def _ask(self, ids: list[str]) -> dict[str, list[str]] | None:
        """None where arXiv calls one of them malformed."""
        # Without max_results only ten come back, and the rest would look unknown.
        path = f"/api/query?id_list={','.join(ids)}&max_results={len(ids)}"
        answer = await self.api.get(path, _papers, parse=ElementTree.fromstring, limit=limits.LISTING_BYTES)
        if answer.status == 400 and answer.reply and _MALFORMED.search(answer.reply.body.decode(errors="replace")):
            return None
        papers: dict[str, list[str]] | None = answer.require()
        return papers


def _is_well_formed(paper: str) -> bool:
    """The archive's name went in April 2007, and the number has five digits since 2015."""
    archive, _, number = paper.rpartition("/")
    month, _, serial = number.partition(".")
    if archive:
        return not "0703" < number[:4] < "9107"
    return month >= "0704" and len(serial) == (5 if month >= "1501" else 4)


def _id(written: str) -> str:
    """Old ids may carry a subject class, as in math.GT/0309136, which the answer leaves out."""
    return re.sub(r"\.[A-Z]{2}/", "/", written)


def _papers(feed: ElementTree.Element) -> dict[str, list[str]] | None:
    if feed.tag != f"{_ATOM}feed":
        raise ValueError(feed.tag)
    papers = {}
    for entry in feed.iterfind(f"{_ATOM}entry"):
        address = entry.findtext(f"{_ATOM}id", "").strip()
        if _MALFORMED.search(address):
            return None
        if "/api/errors" in address:
            raise ValueError(address)
        if found := re.search(r"/abs/(.+?)(v\d+)$", address):
            comment = entry.findtext("{http://arxiv.org/schemas/atom}comment", "")
            papers[_id(found[1])] = [found[2], " ".join(comment.split())[:300]]
    return papers
