"""Plain URLs. A site that is slow, walled or down leaves its links unchecked, and fails nothing."""

import asyncio
import html
import re
from collections.abc import Sequence
from urllib.parse import urldefrag

import httpx

from memory_hygiene.core.model import Results
from memory_hygiene.text import secrets
from memory_hygiene.web import content
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.question import Question
from memory_hygiene.web.replies import Reply, Unanswered, UnknownHost

_KIND = "web-link-2"
_ACCEPT = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_LOGIN = re.compile(
    r"(?i)^(?:login|signin|sso|auth|accounts?|consent|id|idp)\.|\.(?:okta|auth0|cloudflareaccess|onelogin)\.com/"
    r"|/(?:log[_-]?[io]n|sign[_-]?in|sso|saml2?|oauth2?|auth|authorize|authwall|servicelogin|consent|captcha)(?![\w-])"
)
_WALL = re.compile(
    r"(?i)^(?:just a moment|attention required|access denied|client challenge|are you a (?:robot|human)|captcha"
    r"|(?:please )?(?:log|sign)[ -]?in(?:$| to\b| ?[|·–—•:-])|making sure you)|[|·–—•-] (?:log|sign) ?in$"
)
_NOT_FOUND = re.compile(
    r"(?i)(?:^|[|·–—] |- )(?:(?:error )?404(?: error)?[ :.-]*)?"
    r"(?:(?:(?:page|file|article) )?not found|(?<=404)|page does not exist|页面不存在|ページが見つかりません)"
    r"(?: \(?404\)?)?[.!]?(?:$| [|·–—-])"
)
# These answer 404 for what is private, exactly as for what is gone.
_HIDES_PRIVATE = re.compile(
    r"(?:^|\.)(?:(?:github|githubusercontent|figma|slack|trello|vercel|x|twitter|facebook|instagram|linkedin"
    r"|sharepoint|dev\.azure|(?:docs|drive|console\.cloud)\.google)\.com|bitbucket\.org|codeberg\.org|notion\.so"
    r"|atlassian\.net|linear\.app|huggingface\.co|wandb\.ai|sentry\.io)$|^(?:gitlab|gitea|git|github)\."
)
_INTERNAL = re.compile(r"^[^.]*$|\.(?:local|lan|internal|intranet|corp|home|arpa|svc|ts\.net)$")
# Redirecting is what these are for.
_SHORTENS = re.compile(
    r"(?:bit|ow|buff)\.ly|(?:t|a|g)\.co|youtu\.be|discord\.gg|tinyurl\.com|aka\.ms|amzn\.to|lnkd\.in|git\.io"
    r"|(?:\w+\.)*goo\.gl|forms\.gle|purl\.org|w3id\.org|hdl\.handle\.net|go\..+"
)
_HOME = re.compile(r"(?i)(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/?(?:index\.\w+|home/?)?")


class Links(Checker):
    async def prepare(self, batch: Sequence[Question]) -> Sequence[Question]:
        targets = dict.fromkeys(question.claim.target for question in batch)
        self._worker = asyncio.Lock()  # one thread at a time: name look-ups need the others
        self._visits = {target: asyncio.create_task(self._visit(target)) for target in targets}
        return batch

    async def check(self, question: Question) -> Results:
        address = question.claim.target
        try:
            reply, title, hashes = await self._visits[address]
        except UnknownHost as error:
            return await self._unresolved(question, error)
        asked = httpx.URL(address)
        answer = f"GET {address} answered {reply.status}" + (f" at {reply.url}" if reply.hops else "")
        if not _is_login(asked) and (any(_is_login(url) for _, url in reply.hops) or _WALL.search(title)):
            raise Unanswered("it leads to a login page or a bot wall")
        if reply.status in (404, 410):
            if reply.status == 404 and _HIDES_PRIVATE.search(reply.url.host):
                raise Unanswered(f"{reply.url.host} answers 404 for private pages as well as for missing ones")
            bare = reply.status == 404 and asked.path == "/" and not asked.query
            return await self.dead(question, "is gone", answer, "it may be only a base address" if bare else "")
        if not 200 <= reply.status < 300:
            raise Unanswered(f"{reply.url.host} answered {reply.status}")
        if _NOT_FOUND.search(title):
            evidence = f'{answer}, with the title "{title}"'
            return await self.dead(question, "seems to be gone", evidence, "its title says so, its status does not")
        if _is_home(reply.url) and not _is_home(asked):
            raise Unanswered(f"it redirects to the home page, {reply.url}, as missing pages often do")
        async with self._worker:
            compared = await asyncio.to_thread(content.compare, question, hashes, self.client.settings.as_of, answer)
        return Results.join([_moved(question, asked, reply), compared])

    async def _visit(self, address: str) -> tuple[Reply, str, tuple[int, ...]]:
        """The reply without its body, the title, and hashes of the main text."""
        cache = self.client.cache
        stored = cache.get(_KIND, address, lasting=True)
        reply = await self.client.fetch(address, _ACCEPT | (stored["validators"] if stored else {}))
        if reply.status == 304 and stored:
            return reply._replace(status=200), stored["title"], stored["hashes"]
        if not 200 <= reply.status < 300:
            return reply._replace(body=b""), "", ()
        async with self._worker:
            title, hashes = _title(reply), await asyncio.to_thread(content.hashes_of, reply)
        cache.put(_KIND, address, "", {"validators": reply.validators, "title": title, "hashes": hashes}, lasting=True)
        return reply._replace(body=b""), title, hashes

    async def _unresolved(self, question: Question, error: UnknownHost) -> Results:
        """An archived copy of the site shows both that this machine is online and that the name was public."""
        url = httpx.URL(question.claim.target)
        own = error.host == url.host and not _INTERNAL.search(url.host)
        if not (own and await self.wayback.copy_of(f"{url.scheme}://{url.host}/")):
            raise error
        return await self.dead(question, "seems to be gone", str(error), "its name no longer resolves")


def _moved(question: Question, asked: httpx.URL, reply: Reply) -> Results:
    """Only the permanent redirects at the start of a chain say where the page lives now."""
    new = asked
    for status, url in reply.hops:
        if status not in (301, 308):
            break
        new = url
    if _place(new) == _place(asked) or _SHORTENS.fullmatch(asked.host):
        return Results()
    fragment = urldefrag(question.claim.subject).fragment
    address = f"{new}#{fragment}" if fragment and not new.fragment else str(new)
    evidence = f"GET {question.claim.target} answered {reply.hops[0][0]}, leading to {new}"
    message = f"{question.claim.subject} moved to {address}"
    return question.finding("link-moved", message, evidence, edit=question.rewrite(address))


def _title(reply: Reply) -> str:
    found = re.search(rb"(?i)<title[^<>]{0,200}>([^<]{1,300})<", reply.body[:200_000])
    return secrets.mask(" ".join(html.unescape(found[1].decode(errors="replace")).split())) if found else ""


def _is_login(url: httpx.URL) -> bool:
    return bool(_LOGIN.search(url.host + url.path))


def _is_home(url: httpx.URL) -> bool:
    return bool(_HOME.fullmatch(url.path))


def _place(url: httpx.URL) -> tuple[object, ...]:
    """A `www.` or a final slash is not worth the owner's attention."""
    return url.scheme, url.host.removeprefix("www."), url.port, url.path.rstrip("/"), url.query
