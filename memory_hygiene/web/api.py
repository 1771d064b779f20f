"""A service's API: each address asked once per run, one at a time, and conditionally where it was asked before."""

from __future__ import annotations

import asyncio
import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import httpx

from memory_hygiene.core import limits
from memory_hygiene.core.errors import HygieneError, ServiceDown
from memory_hygiene.text import secrets
from memory_hygiene.web.client import Client, Exhausted, Home, Lane
from memory_hygiene.web.replies import Reply, Unanswered, UnknownHost

# A registry lists every release that a package ever had, which for old packages is tens of megabytes.
_KIND = "web-answer-1"
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError, SyntaxError)


class Service(NamedTuple):
    title: str
    base: str
    burst: int  # requests, per
    seconds: float


SERVICES = {
    "github": Service("GitHub", "https://api.github.com", 10, 1),
    "doi": Service("doi.org", "https://doi.org", 5, 1),
    "crossref": Service("Crossref", "https://api.crossref.org", 1, 0.25),
    "datacite": Service("DataCite", "https://api.datacite.org", 10, 7),
    "arxiv": Service("arXiv", "https://export.arxiv.org", 1, 3),
    "zenodo": Service("Zenodo", "https://zenodo.org", 10, 12),
    "pypi": Service("PyPI", "https://pypi.org", 20, 1),
    "npm": Service("npm", "https://registry.npmjs.org", 20, 1),
    "huggingface": Service("Hugging Face", "https://huggingface.co", 10, 7),
    "wayback": Service("the Wayback Machine", "https://archive.org", 5, 5),
}


class Answer(NamedTuple):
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


def validators(stored: Mapping[str, Any] | None) -> dict[str, str]:
    """The headers that let a server answer 304."""
    return dict(stored["validators"]) if stored else {}


def validators_of(reply: Reply) -> dict[str, str]:
    names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
    return {ask: value for ask, name in names.items() if (value := reply.headers.get(name, "")) and value.isascii()}


def token_from(*values: str | None) -> str:
    """The first that can stand in a header. An error about one that cannot would quote it."""
    return next((value.strip() for value in values if value and re.fullmatch(r"[!-~]+", value.strip())), "")


class Api:
    def __init__(
        self, client: Client, name: str, headers: Mapping[str, str] | None = None, retries: int | None = None
    ) -> None:
        service = SERVICES[name]
        self.client, self.title = client, service.title
        self.base = client.settings.apis.get(name, service.base)
        self.token = ""
        self.advice = ""  # what to do about a spent quota
        self.notices: list[str] = []
        self._url = _base_url(name, self.base)
        self._headers, self._retries = {"Accept": "application/json", **(headers or {})}, retries
        self._lane, self._turn = Lane(service.burst, service.seconds), asyncio.Lock()
        self._asked: dict[str, asyncio.Task[Answer]] = {}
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
    ) -> Answer:
        """`distil` picks the few facts that are kept from a 200. Raises Unanswered."""
        slot = f"{self.base}{path} {accept}"
        if slot not in self._asked:
            self._asked[slot] = asyncio.create_task(self._get(path, accept, lambda body: distil(parse(body)), limit))
        return await self._asked[slot]

    async def post(self, path: str, body: object, distil: Callable[[Any], Any]) -> Any:
        reply = await self._fetch(self.base + path, {}, limits.RESPONSE_BYTES, body)
        Answer(self.base + path, reply.status).require()
        return self._understand(reply, lambda data: distil(json.loads(data)))

    async def probe(self, url: str) -> Reply:
        """The first answer, even if it is a redirect, and without its body."""
        return await self.client.fetch(url, {}, Home(self._url, self._lane), limit=0, follow=False, retries=0)

    def outage(self) -> ServiceDown | None:
        """One address that keeps failing while the others answer is not an outage."""
        if self._failure and (not self._answered or self.client.has_given_up(self._lane)):
            message = f"{self.title} is down: {self._failure}. --offline goes on without it"
            return ServiceDown(message, self._failure.retry_after)
        return None

    async def _get(self, path: str, accept: str, distil: Callable[[bytes], Any], limit: int) -> Answer:
        url, cache = self.base + path, self.client.cache
        stored = cache.get(_KIND, f"{url} {accept}", lasting=True)
        reply = await self._fetch(url, validators(stored) | ({"Accept": accept} if accept else {}), limit)
        if reply.status == 304 and stored:
            return Answer(url, 200, stored["facts"])
        if reply.status != 200:
            return Answer(url, reply.status, reply=reply)
        facts = self._understand(reply, distil)
        cache.put(_KIND, f"{url} {accept}", "", {"validators": validators_of(reply), "facts": facts}, lasting=True)
        return Answer(url, 200, facts)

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
            if reply.status == 401 and self.token and b"credentials" in refusal.lower():
                self.token = ""
                self.notices.append(f"{self.title} refused the token, so it was asked without one")
                if post is None:
                    reply = await self._send(url, headers, limit, post)
            return reply

    async def _send(self, url: str, headers: dict[str, str], limit: int, post: object) -> Reply:
        if self._spent:
            raise Unanswered(self._spent)
        home = Home(self._url, self._lane, self.token)
        try:
            reply = await self.client.fetch(
                url, self._headers | headers, home, limit=limit, post=post, follow=post is None, retries=self._retries
            )
        except UnknownHost as error:
            self._failure = Exhausted(str(error))
            raise
        except Exhausted as error:
            if not error.throttled:
                self._failure = error if error.retry_after is not None else self._failure or error
            elif post is None:  # GitHub counts GraphQL apart, so its REST quota may be whole
                self._spent = f"the quota of {self.title} is spent"
                again = time.strftime(" until %H:%M", time.localtime(time.time() + (error.retry_after or 0)))
                notice = f"{self._spent}{again if error.retry_after else ''}, so some claims stay unchecked"
                self.notices.append(f"{notice}; {self.advice}" if self.advice else notice)
                raise Unanswered(self._spent) from error
            raise
        self._answered = True
        return reply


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
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return secrets.mask(value[:8000])[:2001] if isinstance(value, str) and value else value
