"""GitHub: pull requests, issues, repositories, releases, commits and files."""

import asyncio
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from memory_hygiene.core import limits
from memory_hygiene.core.model import Results
from memory_hygiene.web.api import ApiResult, token_from
from memory_hygiene.web.checker import Checker, latest, renamed
from memory_hygiene.web.github_threads import Thread, Threads
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_DEEPEST_REF = 3  # slashes in a branch's name


class GitHub(Checker):
    services = ("github",)

    async def prepare(self, batch: Sequence[Question]) -> Sequence[Question]:
        self.api.headers = _HEADERS
        self.api.host.token = self.api.host.token or await asyncio.to_thread(_token_of_gh)
        self._threads = Threads(self.api)
        await self._threads.prepare([each for each in batch if each.claim.kind in ("pull", "issue")])

        # A short quota goes to stated statuses first, and among them to those that have waited longest.
        def urgency(question: Question) -> tuple[bool, float]:
            return question.claim.stated in ("", "merged"), self._threads.last_asked(question.claim.target)

        return sorted(batch, key=urgency)

    async def check(self, question: Question) -> Results:
        claim = question.claim
        if claim.kind in ("pull", "issue"):
            return await self._thread(question)
        name, _, detail = claim.target.partition("@")
        answer = await self.api.get(f"/repos/{name}", _repository)
        repository = _visible(answer, name)
        moved = renamed(question, name, repository["name"] or name, answer.url)
        if claim.stated.startswith("latest"):
            verdict = await self._latest(question, name)
        elif detail:
            verdict = await self._part(question, name, detail, repository["private"])
        else:
            verdict = question.holds(f"{answer.url} answered 200")
        if claim.kind == "repository" and repository["archived"] and not verdict.findings:
            doubt = "" if claim.stated == "active" else "the page does not say that it is maintained"
            evidence = f"{answer.url} gives archived: true; see https://github.com/{name}"
            verdict = question.finding("status-changed", f"{name} is archived", evidence, doubt=doubt)
        return Results.join([moved, verdict])

    async def _thread(self, question: Question) -> Results:
        claim = question.claim
        name, _, number = claim.target.partition("#")
        thread = await self._threads.get(claim.target)
        if not isinstance(thread, Thread):
            if thread.status == 410 and "disabled" not in str(thread.error.get("message")):
                return await self.dead(question, "was deleted", f"{thread.url} answered 410")
            _visible(thread, claim.target)
            raise Unanswered(f"{thread.url} says nothing about it")
        link = thread.url or f"https://github.com/{name}/{'pull' if thread.is_pull else 'issues'}/{number}"
        evidence = f"GitHub gives {claim.target} as {thread}: {link}"
        moved = _thread_moved(question, link)
        if claim.stated in ("", thread.state) or (claim.stated, thread.state) == ("open", "draft"):
            return Results.join([moved, question.holds(evidence)])
        mistaken = claim.kind == "pull" and not thread.is_pull
        doubt = "that number is an issue, so the page may mean another repository" if mistaken else ""
        if claim.stated == "merged":
            doubt = doubt or "it may have been merged by hand"
        return Results.join([moved, question.outdated(thread.state, evidence, doubt)])

    async def _latest(self, question: Question, name: str) -> Results:
        answer = await self.api.get(f"/repos/{name}/releases/latest", lambda body: str(body["tag_name"]))
        if answer.status == 404:
            raise Unanswered(f"{name} has published no release on GitHub")
        return latest(question, f"release of {name}", answer.require(), f"https://github.com/{name}/releases/latest")

    async def _part(self, question: Question, name: str, detail: str, private: bool) -> Results:
        """A release, commit or file of a repository that is known to be there."""
        paths = {
            # A bare tag has a release page too.
            "release": [f"releases/tags/{quote(detail, safe='')}", f"git/ref/tags/{quote(detail)}"],
            "commit": [f"commits/{detail}"],
            "file": _contents(detail),
        }[question.claim.kind]
        refusals = []
        for path in paths:
            answer = await self.api.get(f"/repos/{name}/{path}", bool, limit=limits.LISTING_BYTES)
            if answer.status not in (404, 422):
                answer.require()
                return question.holds(f"{answer.url} answered 200")
            refusals.append(answer)
            # This refusal names no ref, so the branch was found and only the file was not.
            if question.claim.kind == "file" and answer.error.get("message") == "Not Found":
                break
        evidence = f"{refusals[0].url} answered {refusals[0].status}, while the repository itself is there"
        return await self.dead(question, "is gone", evidence, "the token may not reach it" if private else "")


def _visible(answer: ApiResult, name: str) -> Any:
    if answer.status == 404:
        raise Unanswered(f"GitHub answers 404 for {name}, which may be private as well as deleted")
    return answer.require()


def _thread_moved(question: Question, link: str) -> Results:
    name, _, number = question.claim.target.partition("#")
    now = re.search(r"github\.com/([^/]+/[^/]+)/\w+/(\d+)$", link)
    if not now or not question.is_link:
        return Results()
    if now[2] == number:
        return renamed(question, name, now[1], link)
    return question.finding("link-moved", f"{question.claim.target} was transferred", link, edit=question.rewrite(link))


def _repository(body: Any) -> dict[str, Any]:
    name = str(body["full_name"])
    return {"name": name, "archived": bool(body.get("archived")), "private": bool(body.get("private"))}


def _contents(detail: str) -> list[str]:
    """A link does not show where the branch's name ends and the path begins."""
    parts = detail.split("/")
    cuts = range(1, min(len(parts), _DEEPEST_REF + 1) + 1)
    return [f"contents/{quote('/'.join(parts[cut:]))}?ref={quote('/'.join(parts[:cut]), safe='')}" for cut in cuts]


def _token_of_gh() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        argv = ["gh", "auth", "token", "--hostname", "github.com"]
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True)
        return token_from(done.stdout.decode(errors="replace"))
    return ""
