"""The state of GitHub's pull requests and issues, for as little quota as it can be had."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memory_hygiene.web.api import Api, ApiResult
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Unanswered

_KIND = "web-thread-2"
_BATCH = 100
# The two states are of different types, which GraphQL refuses under one name.
_FIELDS = (
    "... on PullRequest { url state isDraft closedAt } ... on Issue { url issueState: state stateReason closedAt }"
)


class Thread(NamedTuple):
    state: str  # open, draft, merged or closed
    is_pull: bool
    url: str
    closed: str  # the day
    reason: str

    def __str__(self) -> str:
        if self.state in ("open", "draft"):
            return self.state
        return f"{self.state}{self.closed and ' on ' + self.closed}{self.reason and ' as ' + self.reason}"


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
            if (thread := self._stored(target).get("thread")) and thread.state == "merged":
                self._known[target] = thread
        wanted = [target for target in targets if target not in self._known]
        with suppress(Unanswered):  # REST answers whatever is left
            for start in range(0, len(wanted) if len(wanted) > 1 else 0, _BATCH):
                if self._api.host.token:
                    await self._ask_many(wanted[start : start + _BATCH])

    def last_asked(self, target: str) -> float:
        return float(self._stored(target.lower()).get("at", 0))

    async def get(self, target: str) -> Thread | ApiResult:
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
        return answer.facts or answer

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
                self._known[target] = thread
                self._remember(target, thread)

    def _stored(self, target: str) -> dict[str, Any]:
        return self._cache.get(_KIND, f"{self._api.base} {target}", lasting=True) or {}

    def _remember(self, target: str, thread: Thread | None) -> None:
        self._cache.put(_KIND, f"{self._api.base} {target}", "", {"thread": thread, "at": time.time()}, lasting=True)


def _make(state: str, draft: object, is_pull: bool, url: object, closed: object, reason: object) -> Thread:
    state = {"open": "draft" if draft else "open", "closed": "closed", "merged": "merged"}[state.lower()]
    return Thread(state, is_pull, str(url or ""), str(closed or "")[:10], str(reason or "").lower().replace("_", " "))


def _pull(body: Any) -> Thread:
    state = "merged" if body.get("merged") or body.get("merged_at") else body["state"]
    closed = body.get("merged_at") or body.get("closed_at")
    return _make(state, body.get("draft"), True, body.get("html_url"), closed, "")


def _issue(body: Any) -> Thread | None:
    """None for a pull request of which this answer tells too little."""
    if "pull_request" not in body:
        return _make(body["state"], False, False, body.get("html_url"), body.get("closed_at"), body.get("state_reason"))
    return _pull(body | body["pull_request"]) if "merged_at" in body["pull_request"] else None


def _many(body: Any) -> dict[str, Thread]:
    nodes = {alias: (repository or {}).get("issueOrPullRequest") for alias, repository in body["data"].items()}
    return {alias: _node(it) for alias, it in nodes.items() if it}


def _node(it: Any) -> Thread:
    state = it.get("issueState") or it["state"]
    return _make(state, it.get("isDraft"), "isDraft" in it, it["url"], it["closedAt"], it.get("stateReason"))
