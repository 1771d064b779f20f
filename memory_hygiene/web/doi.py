"""DOIs: doi.org knows whether one is registered, Crossref whether it was retracted, DataCite the rest."""

from typing import Any
from urllib.parse import quote

from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_TAKEN_BACK = {"retraction": "retracted", "withdrawal": "withdrawn", "removal": "removed"}
_UNREGISTERED = 100


class Doi(Checker):
    services = ("doi", "crossref", "datacite")

    async def check(self, question: Question) -> Results:
        _, crossref, datacite = self.apis
        doi = question.claim.target
        path = quote(doi.lower())
        if {".", ".."} & set(doi.split("/")):
            raise Unanswered("it cannot be written as an address")
        handle = await self.api.get(f"/api/handles/{path}?type=URL", lambda body: int(body["responseCode"]))
        if handle.status == 404 and handle.error.get("responseCode") == _UNREGISTERED:
            return await self.dead(question, "is not a registered DOI", f"{handle.url} gives responseCode 100")
        if handle.require() not in (1, 200):
            raise Unanswered(f"doi.org gives responseCode {handle.facts}")
        work = await crossref.get(f"/works/{path}", _notices)
        if work.status != 404:
            for state, notice, day in work.require():
                evidence = f"Crossref lists the notice https://doi.org/{notice}" + (f" of {day}" if day else "")
                return question.finding("status-changed", f"{doi} was {state}", evidence)
            return question.holds(f"https://doi.org/{doi} is registered, and Crossref lists no retraction")
        record = await datacite.get(f"/dois/{path}", lambda body: str(body["data"]["attributes"]["state"]))
        # Neither knows the DOIs of the other agencies.
        known = "" if record.status == 404 else f", and DataCite gives it as {record.require()}"
        return question.holds(f"https://doi.org/{doi} is registered{known}")


def _notices(body: Any) -> list[list[str]]:
    """`update-to` is the other direction: it marks the notice itself, which stands."""
    updates = body["message"].get("updated-by") or []
    if any(each.get("type") == "reinstatement" for each in updates):
        return []
    return [
        [_TAKEN_BACK[each["type"]], str(each["DOI"]), str((each.get("updated") or {}).get("date-time", ""))[:10]]
        for each in updates
        if each.get("type") in _TAKEN_BACK
    ]
