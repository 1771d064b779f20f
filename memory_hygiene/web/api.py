"""A service's API: each address asked once per run, one at a time, and conditionally where it was asked before."""

import asyncio
import json
import os
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx

from memory_hygiene.core import limits
from memory_hygiene.core.errors import HygieneError, ServiceDown
from memory_hygiene.text import secrets
from memory_hygiene.web.client import Exhausted, ServiceHost, WebClient
from memory_hygiene.web.replies import Reply, Unanswered, UnknownHost

_KIND = "web-answer-3"
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, SyntaxError)


class Service(NamedTuple):
    title: str
    base: str
    burst: int  # requests, per
    seconds: float
    token_variables: tuple[str, ...] = ()
    retries: int | None = None  # None: as the settings say
    pause: float = 0.0  # the seconds that it wants after a limit for which it names no time


SERVICES = {
    "github": Service(
        "GitHub", "https://api.github.com", 10, 1, token_variables=("GITHUB_TOKEN", "GH_TOKEN"), pause=60
    ),
    "doi": Service("doi.org", "https://doi.org", 5, 1),
    "crossref": Service("Crossref", "https://api.crossref.org", 1, 0.25),
    "datacite": Service("DataCite", "https://api.datacite.org", 10, 7),
    "arxiv": Service("arXiv", "https://export.arxiv.org", 1, 3),
    "zenodo": Service("Zenodo", "https://zenodo.org", 10, 12),
    "pypi": Service("PyPI", "https://pypi.org", 20, 1),
    "npm": Service("npm", "https://registry.npmjs.org", 20, 1),
    "huggingface": Service("Hugging Face", "https://huggingface.co", 10, 7, token_variables=("HF_TOKEN",)),
    "wayback": Service("the Wayback Machine", "https://archive.org", 5, 5, retries=0),
}


class ApiResult(NamedTuple):
    url: str
    status: int
    facts: Any = None  # of a 200
    reply: Reply | None = None  # of anything else

    @property
    def error(self) -> dict[str, Any]:
        try:
            body = json.loads(self.reply.body if self.reply else b"")
        except _MISSHAPEN:
            return {}
        return body if isinstance(body, dict) else {}

    def require(self) -> Any:
        if self.status != 200:
            raise Unanswered(f"{self.url} answered {self.status}")
        return self.facts


def token_from(*values: str | None) -> str:
    """The first that can stand in a header. An error about one that cannot would quote it."""
    return next((value.strip() for value in values if value and re.fullmatch(r"[!-~]+", value.strip())), "")


class Api:
    def __init__(self, client: WebClient, name: str) -> None:
        service = SERVICES[name]
        self.client, self._service = client, service
        self.title, self.base = service.title, client.settings.apis.get(name, service.base)
        token = token_from(*map(os.environ.get, service.token_variables))
        self.host = ServiceHost(_base_url(name, self.base), token, service.burst, service.seconds, service.pause)
        self.headers = {"Accept": "application/json"}
        self.notices: list[str] = []
        self._turn = asyncio.Lock()
        self._asked: dict[str, asyncio.Task[ApiResult]] = {}
        self._answered, self._spent = False, ""
        self._failure: Exhausted | None = None

    async def get(
        self,
        path: str,
        distil: Callable[[Any], Any],
        *,
        accept: str = "",
        parse: Callable[[bytes], Any] = json.loads,
        limit: int = limits.RESPONSE_BYTES,
    ) -> ApiResult:
        """`distil` picks the few facts that are kept from a 200. Raises Unanswered."""
        slot = f"{self.base}{path} {accept}"
        if slot not in self._asked:
            self._asked[slot] = asyncio.create_task(self._get(path, accept, lambda body: distil(parse(body)), limit))
        return await self._asked[slot]

    async def post(self, path: str, body: object, distil: Callable[[Any], Any]) -> Any:
        reply = await self._fetch(self.base + path, {}, limits.RESPONSE_BYTES, body)
        ApiResult(self.base + path, reply.status).require()
        return self._understand(reply, lambda data: distil(json.loads(data)))

    def outage(self) -> ServiceDown | None:
        """One address that keeps failing while the others answer is not an outage."""
        if self._failure and (not self._answered or self.client.has_given_up(self.host)):
            message = f"{self.title} is down: {self._failure}. --offline goes on without it"
            return ServiceDown(message, self._failure.retry_after)
        return None

    async def _get(self, path: str, accept: str, distil: Callable[[bytes], Any], limit: int) -> ApiResult:
        url, cache = self.base + path, self.client.cache
        stored = cache.get(_KIND, f"{url} {accept}", lasting=True)
        validators = stored["validators"] if stored else {}
        reply = await self._fetch(url, validators | ({"Accept": accept} if accept else {}), limit)
        if reply.status == 304 and stored:
            return ApiResult(url, 200, stored["facts"])
        if reply.status != 200:
            return ApiResult(url, reply.status, reply=reply)
        facts = self._understand(reply, distil)
        cache.put(_KIND, f"{url} {accept}", "", {"validators": reply.validators, "facts": facts}, lasting=True)
        return ApiResult(url, 200, facts)

    def _understand(self, reply: Reply, distil: Callable[[bytes], Any]) -> Any:
        if reply.cut:
            raise Unanswered(f"the answer of {self.title} is over the limit of {len(reply.body):,} bytes")
        try:
            return _masked(distil(reply.body))
        except _MISSHAPEN as error:
            raise Unanswered(f"the answer of {self.title} has an unknown shape") from error

    async def _fetch(self, url: str, headers: dict[str, str], limit: int, post: object = None) -> Reply:
        async with self._turn:
            reply = await self._send(url, headers, limit, post)
            refusal = reply.body[:500] + reply.headers.get("x-error-message", "").encode()
            if reply.status == 401 and self.host.token and b"credentials" in refusal.lower():
                self.host.token = ""
                self.notices.append(f"{self.title} refused the token, so it was asked without one")
                if post is None:
                    reply = await self._send(url, headers, limit, post)
            return reply

    async def _send(self, url: str, headers: dict[str, str], limit: int, post: object) -> Reply:
        if self._spent:
            raise Unanswered(self._spent)
        headers, retries = self.headers | headers, self._service.retries
        try:
            reply = await self.client.fetch(
                url, headers, self.host, limit=limit, post=post, follow=post is None, retries=retries
            )
        except UnknownHost as error:
            self._failure = Exhausted(str(error))
            raise
        except Exhausted as error:
            if not error.throttled:
                self._failure = error if error.retry_after is not None else self._failure or error
            # GitHub counts GraphQL apart, so its REST quota may be whole. Its secondary limit is on both.
            elif post is None or not error.out_of_quota:
                self._spent = f"the quota of {self.title} is spent"
                self.notices.append(self._quota_notice(error.retry_after))
                raise Unanswered(self._spent) from error
            raise
        self._answered = True
        return reply

    def _quota_notice(self, wait: float | None) -> str:
        until = time.strftime(" until %H:%M", time.localtime(time.time() + wait)) if wait else ""
        variables = self._service.token_variables
        advice = f"; {variables[0]} raises it" if variables and not self.host.token else ""
        return f"{self._spent}{until}, so some claims stay unchecked{advice}"


def _base_url(name: str, base: str) -> httpx.URL:
    try:
        if (url := httpx.URL(base)).scheme in ("http", "https") and url.host and not url.userinfo:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise HygieneError(f"MEMORY_HYGIENE_{name.upper()}_API must be an http or https address without a password")


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if hasattr(value, "_make"):  # a named tuple
        return value._make(map(_masked, value))
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return secrets.mask(value[:8000])[:2001] if isinstance(value, str) and value else value
