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
            verdict = await self._part(question, name, detail, repository)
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

    async def _part(self, question: Question, name: str, detail: str, repository: dict[str, Any]) -> Results:
        """A release, commit or file of a repository that is known to be there."""
        paths = {
            # A bare tag has a release page too.
            "release": [f"releases/tags/{quote(detail, safe='')}", f"git/ref/tags/{quote(detail)}"],
            "commit": [f"commits/{detail}"],
            "file": [_content(*each) for each in _splits(detail)],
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
        if question.claim.kind == "file" and (renaming := await self._renamed(name, detail, repository["branch"])):
            old, new = renaming
            path = _content(new, detail[len(old) + 1 :])
            answer = await self.api.get(f"/repos/{name}/{path}", bool, limit=limits.LISTING_BYTES)
            if answer.status != 404:
                answer.require()
                return _branch_moved(question, name, old, new, answer.url)
            refusals.insert(0, answer)
        evidence = f"{refusals[0].url} answered {refusals[0].status}, while the repository itself is there"
        doubt = "the token may not reach it" if repository["private"] else ""
        return await self.dead(question, "is gone", evidence, doubt)

    async def _renamed(self, name: str, detail: str, default: str) -> tuple[str, str] | None:
        """The old and new name of a link's branch. The site follows a renaming; of the API, only `branches` does."""
        if re.match(rf"(?:{re.escape(default)}|HEAD|[0-9a-f]{{7,40}})/", detail):
            return None
        for branch, _ in _splits(detail):
            answer = await self.api.get(f"/repos/{name}/branches/{quote(branch)}", lambda body: str(body["name"]))
            if answer.status != 404:
                return None if answer.require() == branch else (branch, answer.facts)
            if branch == "master" and default:  # where there is none, it stands for the default branch
                return branch, default
        return None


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
    names = {"name": str(body["full_name"]), "branch": str(body.get("default_branch") or "")}
    return names | {"archived": bool(body.get("archived")), "private": bool(body.get("private"))}


def _branch_moved(question: Question, name: str, old: str, new: str, proof: str) -> Results:
    before = rf"(?i:/{re.escape(name)}/)(?:(?:blob|tree|raw)/)?(?:refs/heads/)?"
    subject, count = re.subn(rf"({before}){re.escape(old)}(?=/)", lambda it: it[1] + quote(new), question.claim.subject)
    edit = question.rewrite(subject) if count == 1 else None
    return question.finding(
        "link-moved", f"the branch {old} of {name} is now {new}", f"{proof} answered 200", edit=edit
    )


def _content(ref: str, path: str) -> str:
    return f"contents/{quote(path)}?ref={quote(ref, safe='')}"


def _splits(detail: str) -> list[tuple[str, str]]:
    """A link does not show where the branch's name ends and the path begins."""
    parts = detail.split("/")
    cuts = range(1, min(len(parts), _DEEPEST_REF + 1) + 1)
    return [("/".join(parts[:cut]), "/".join(parts[cut:])) for cut in cuts]


def _token_of_gh() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        argv = ["gh", "auth", "token", "--hostname", "github.com"]
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True)
        return token_from(done.stdout.decode(errors="replace"))
    return ""
