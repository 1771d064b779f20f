"""The state of GitHub's pull requests and issues, for as little quota as it can be had."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memory_hygiene.web.api import Answer, Api
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_KIND = "web-thread-1"
_BATCH = 100
_FIELDS = "... on PullRequest { url state isDraft closedAt } ... on Issue { url state stateReason closedAt }"


class Thread(NamedTuple):
    state: str  # open, draft, merged or closed
    is_pull: bool
    url: str
    closed: str  # the day
    reason: str


class Threads:
    def __init__(self, api: Api) -> None:
        self._api, self._cache = api, api.client.cache
        self._known: dict[str, Thread] = {}
        self._pulls: set[str] = set()

    async def prepare(self, batch: Sequence[Question]) -> None:
        """Merges are remembered for good. With a token, the rest is asked a hundred at a time."""
        targets = list(dict.fromkeys(question.claim.target.lower() for question in batch))
        self._pulls = {question.claim.target.lower() for question in batch if question.claim.kind == "pull"}
        for target in targets:
            if (stored := self._stored(target)) and stored["thread"] and stored["thread"][0] == "merged":
                self._known[target] = Thread(*stored["thread"])
        wanted = [target for target in targets if target not in self._known]
        with suppress(Unanswered):  # REST answers whatever is left
            for start in range(0, len(wanted) if len(wanted) > 1 else 0, _BATCH):
                if self._api.token:
                    await self._ask_many(wanted[start : start + _BATCH])

    def last_asked(self, target: str) -> float:
        stored = self._stored(target.lower())
        return float(stored["at"]) if stored else 0.0

    async def get(self, target: str) -> Thread | Answer:
        """The thread, or else GitHub's refusal."""
        key = target.lower()
        if key in self._known:
            return self._known[key]
        repository, _, number = target.partition("#")
        pulls, issues = (f"/repos/{repository}/{kind}/{number}" for kind in ("pulls", "issues"))
        answer = await self._api.get(pulls, _pull) if key in self._pulls else None
        if answer is None or answer.status == 404:
            answer = await self._api.get(issues, _issue)
            if answer.status == 200 and answer.facts is None:
                answer = await self._api.get(pulls, _pull)
        self._remember(key, answer.facts)
        return Thread(*answer.facts) if answer.facts else answer

    async def _ask_many(self, targets: Sequence[str]) -> None:
        parts = []
        for position, target in enumerate(targets):
            repository, _, number = target.partition("#")
            owner, name = map(json.dumps, repository.split("/"))
            thread = f"issueOrPullRequest(number: {int(number)}) {{ {_FIELDS} }}"
            parts.append(f"t{position}: repository(owner: {owner}, name: {name}) {{ {thread} }}")
        found = await self._api.post("/graphql", {"query": f"query {{ {' '.join(parts)} }}"}, _many)
        for position, target in enumerate(targets):
            if thread := found.get(f"t{position}"):
                self._known[target] = Thread(*thread)
                self._remember(target, thread)

    def _stored(self, target: str) -> Any:
        return self._cache.get(_KIND, f"{self._api.base} {target}", lasting=True)

    def _remember(self, target: str, thread: list[Any] | None) -> None:
        self._cache.put(_KIND, f"{self._api.base} {target}", "", {"thread": thread, "at": time.time()}, lasting=True)


def _row(state: str, draft: object, is_pull: bool, url: object, closed: object, reason: object) -> list[Any]:
    state = {"open": "draft" if draft else "open", "closed": "closed", "merged": "merged"}[state.lower()]
    return [state, is_pull, str(url or ""), str(closed or "")[:10], str(reason or "").lower().replace("_", " ")]


def _pull(body: Any) -> list[Any]:
    state = "merged" if body.get("merged") or body.get("merged_at") else body["state"]
    return _row(
        state, body.get("draft"), True, body.get("html_url"), body.get("merged_at") or body.get("closed_at"), ""
    )


def _issue(body: Any) -> list[Any] | None:
    """None for a pull request of which this answer tells too little."""
    if "pull_request" not in body:
        return _row(body["state"], False, False, body.get("html_url"), body.get("closed_at"), body.get("state_reason"))
    return _pull(body | body["pull_request"]) if "merged_at" in body["pull_request"] else None


def _many(body: Any) -> dict[str, list[Any]]:
    nodes = {alias: (repository or {}).get("issueOrPullRequest") for alias, repository in body["data"].items()}
    return {
        alias: _row(it["state"], it.get("isDraft"), "isDraft" in it, it["url"], it["closedAt"], it.get("stateReason"))
        for alias, it in nodes.items()
        if it
    }
