"""Zenodo: records, their tombstones, and newer versions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered


class Zenodo(Checker):
    async def prepare(self, batch: Sequence[Question]) -> Sequence[Question]:
        self.api = self.open("zenodo")
        return batch

    async def judge(self, question: Question) -> Results:
        number = question.claim.target
        answer = await self.api.get(f"/api/records/{number}", _is_last)
        if answer.status == 410:
            stone = answer.error.get("tombstone")
            told = (
                [str(stone.get(key) or "")[:200] for key in ("removal_date", "note")] if isinstance(stone, dict) else []
            )
            return await self.dead(
                question, "was removed", ", ".join(filter(None, [f"{answer.url} answered 410", *told]))
            )
        if answer.status == 404:
            return await self.dead(question, "is not on Zenodo", f"{answer.url} answered 404", "it may be a draft")
        is_last, page = answer.require(), f"https://zenodo.org/records/{number}"
        if question.claim.stated == "latest" and is_last is None:
            raise Unanswered("Zenodo does not say whether it is the latest version")
        if question.claim.stated == "latest" and not is_last:
            newest = (await self.api.get(f"/api/records/{number}/versions/latest", lambda body: int(body["id"]))).facts
            edit = question.rewrite(question.claim.subject.replace(number, str(newest))) if newest else None
            evidence = f"{answer.url} gives is_last: false; see {page}/latest"
            return question.finding(
                "status-changed", f"Zenodo record {number} has a newer version", evidence, edit=edit
            )
        return question.holds(f"Zenodo has the record: {page}")


def _is_last(body: Any) -> bool | None:
    versions = body["metadata"].get("relations", {}).get("version")
    return bool(versions[0]["is_last"]) if versions else None
