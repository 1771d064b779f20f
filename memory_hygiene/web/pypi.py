"""PyPI: projects, their latest version, and yanked releases."""

from contextlib import suppress
from typing import Any

from packaging.utils import canonicalize_name

from memory_hygiene.core import limits
from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker, latest
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_SIMPLE = "application/vnd.pypi.simple.v1+json"


class PyPI(Checker):
    services = ("pypi",)

    async def check(self, question: Question) -> Results:
        written, _, version = question.claim.target.partition(" ")
        name = canonicalize_name(written)
        page = f"https://pypi.org/project/{name}/"
        newest = question.claim.stated.startswith("latest")
        path = f"/pypi/{name}/{version}/json" if version and not newest else f"/pypi/{name}/json"
        answer = await self.api.get(path, _release, limit=limits.LISTING_BYTES)
        if answer.status == 404:
            if await self._status(name) == "quarantined":
                return question.finding("status-changed", f"PyPI has quarantined {name}", f"its status at {page}")
            if not question.is_link:
                raise Unanswered("PyPI does not have it, but another index may")
            return await self.dead(question, "is gone", f"{answer.url} answered 404")
        release = answer.require()
        if newest:
            return latest(question, f"version of {name}", release["version"], page)
        if version and release["yanked"]:
            evidence = f"PyPI gives the reason as: {release['reason'] or 'none'}; see {page}{version}/"
            return question.finding("status-changed", f"{name} {version} was yanked", evidence)
        with suppress(Unanswered):
            if not version and await self._status(name) == "archived":
                doubt = "it can still be installed"
                return question.finding("status-changed", f"{name} is archived", f"its status at {page}", doubt=doubt)
        return question.holds(f"PyPI has {name} {release['version']}: {page}")

    async def _status(self, name: str) -> Any:
        answer = await self.api.get(f"/simple/{name}/", _status, accept=_SIMPLE, limit=limits.LISTING_BYTES)
        return None if answer.status == 404 else answer.require()


def _release(body: Any) -> dict[str, Any]:
    info = body["info"]
    return {"version": str(info["version"]), "yanked": bool(info.get("yanked")), "reason": info.get("yanked_reason")}


def _status(body: Any) -> str:
    return str(body.get("project-status", {}).get("status", "active"))
