"""Zenodo: records, their tombstones, and newer versions."""

from typing import Any

from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered


class Zenodo(Checker):
    services = ("zenodo",)

    async def check(self, question: Question) -> Results:
        number = question.claim.target
        answer = await self.api.get(f"/api/records/{number}", _is_last)
        if answer.status == 410:
            evidence = ", ".join([f"{answer.url} answered 410", *_removal(answer.error.get("tombstone"))])
            return await self.dead(question, "was removed", evidence)
        if answer.status == 404:
            return await self.dead(question, "is not on Zenodo", f"{answer.url} answered 404", "it may be a draft")
        is_last, page = answer.require(), f"https://zenodo.org/records/{number}"
        if is_last or question.claim.stated != "latest":
            return question.holds(f"Zenodo has the record: {page}")
        if is_last is None:
            raise Unanswered("Zenodo does not say whether it is the latest version")
        newest = (await self.api.get(f"/api/records/{number}/versions/latest", lambda body: int(body["id"]))).facts
        edit = question.rewrite(question.claim.subject.replace(number, str(newest))) if newest else None
        evidence = f"{answer.url} gives is_last: false; see {page}/latest"
        return question.finding("status-changed", f"Zenodo record {number} has a newer version", evidence, edit=edit)


def _removal(tombstone: object) -> list[str]:
    told = map(tombstone.get, ("removal_date", "note")) if isinstance(tombstone, dict) else ()
    return [str(each)[:200] for each in told if each]


def _is_last(body: Any) -> bool | None:
    versions = body["metadata"].get("relations", {}).get("version")
    return bool(versions[0]["is_last"]) if versions else None
