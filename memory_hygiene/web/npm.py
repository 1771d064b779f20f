"""npm: packages, their latest version, and what was unpublished or deprecated."""

from typing import Any
from urllib.parse import quote

from memory_hygiene.core import limits
from memory_hygiene.core.model import Results
from memory_hygiene.web.checker import Checker, latest
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_ABBREVIATED = "application/vnd.npm.install-v1+json"


class Npm(Checker):
    services = ("npm",)

    async def check(self, question: Question) -> Results:
        name, _, version = question.claim.target.partition(" ")
        path, page = f"/{quote(name, safe='@')}", f"https://www.npmjs.com/package/{name}"
        answer = await self.api.get(path, _package, accept=_ABBREVIATED, limit=limits.LISTING_BYTES)
        package = answer.facts
        if not package or not package["versions"] or (version and version not in package["versions"]):
            # Only the full document, which is far larger, tells what was unpublished.
            answer = await self.api.get(path, _package, limit=limits.LISTING_BYTES)
            package = answer.facts
        if answer.status == 404 and not (package := _unpublished(answer.error)):
            if name.startswith("@") or not question.is_link:
                raise Unanswered("npm does not show it, but it may be private")
            return await self.dead(question, "is gone", f"{answer.url} answered 404")
        package = package or answer.require()
        if package["unpublished"] and not package["versions"]:
            return await self.dead(question, "was unpublished", f"{answer.url} gives time.unpublished and no versions")
        if question.claim.stated.startswith("latest") and package["latest"]:
            return latest(question, f"version of {name}", package["latest"], page)
        if version in package["withdrawn"]:
            evidence = f"{answer.url} has {version} under time, but not under versions"
            return question.finding("status-changed", f"{name} {version} was unpublished", evidence)
        version = version or package["latest"]
        if version not in package["versions"]:
            raise Unanswered(f"npm lists no such version of {name}")
        if notice := package["versions"][version]:
            message, doubt = f"{name} {version} is deprecated", "it can still be installed"
            return question.finding("status-changed", message, f"npm says: {notice}; see {page}", doubt=doubt)
        return question.holds(f"npm has {name} {version}: {page}")


def _package(body: Any) -> dict[str, Any]:
    versions, times = body.get("versions") or {}, body.get("time") or {}
    return {
        "latest": str((body.get("dist-tags") or {}).get("latest", "")),
        "versions": {number: str(each.get("deprecated") or "")[:200] for number, each in versions.items()},
        "withdrawn": [number for number in times if number[:1].isdigit() and number not in versions],
        "unpublished": "unpublished" in times,
    }


def _unpublished(refusal: dict[str, Any]) -> dict[str, Any] | None:
    """Some registries send the same tombstone with a 404."""
    times = refusal.get("time")
    return _package({"time": times}) if isinstance(times, dict) and "unpublished" in times else None
