"""The one way to make a request: paced, retried, bounded in time and size, and guarded at every redirect."""

import asyncio
import socket
import ssl
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping

import httpx
from aiolimiter import AsyncLimiter
from ssrfguard import SSRFGuardError

from memory_hygiene.core import limits
from memory_hygiene.core.cache import Cache
from memory_hygiene.core.settings import Settings
from memory_hygiene.core.version import VERSION
from memory_hygiene.web import replies
from memory_hygiene.web.replies import Reply, Unanswered, UnknownHost
from memory_hygiene.web.routes import Routes, host_and_port, origin

_LONGEST_WAIT = 60.0  # seconds; a server that asks for more is left alone for this run
_AT_ONCE = 16
_HEADERS = {"User-Agent": f"memory-hygiene/{VERSION}", "Accept-Encoding": "gzip"}
_REDIRECTS = (301, 302, 303, 307, 308)


class Host:
    """One host's pace and health during a run."""

    def __init__(self, burst: int = 5, seconds: float = 1.0) -> None:
        self.pace = AsyncLimiter(burst, seconds)
        self.slots = asyncio.Semaphore(2)
        self.not_before = 0.0
        self.failures = 0  # attempts in a row that got no answer
        self.problem = ""
        self.pause = 0.0  # seconds to wait when it throttles and names no time; 0 leaves that to the retry delay


class ServiceHost(Host):
    """A service's base address. The user chose it, so it is not guarded, and only it sees the token."""

    def __init__(self, url: httpx.URL, token: str, burst: int, seconds: float, pause: float = 0.0) -> None:
        super().__init__(burst, seconds)
        self.url, self.token, self.pause = url, token, pause


class Exhausted(Unanswered):
    """The retries ran out, or the server asked for a longer wait than we give."""

    def __init__(self, message: str, last: Reply | None = None) -> None:
        super().__init__(message)
        self.throttled = bool(last and last.is_throttled)
        self.out_of_quota = bool(last and last.headers.get("x-ratelimit-remaining") == "0")
        self.retry_after = last.retry_after if last else None


class WebClient:
    def __init__(self, settings: Settings, cache: Cache) -> None:
        self.settings, self.cache = settings, cache
        self.routes = Routes(settings.allow_host)
        self._hosts: dict[str, Host] = defaultdict(Host)
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def fetch(
        self,
        address: str,
        headers: Mapping[str, str],
        service: ServiceHost | None = None,
        *,
        limit: int = limits.RESPONSE_BYTES,
        post: object = None,
        follow: bool = True,
        retries: int | None = None,
    ) -> Reply:
        """Raises Unanswered."""
        hops: list[tuple[int, httpx.URL]] = []
        try:
            url = httpx.URL(address)
            while True:
                own = service if service and origin(url) == origin(service.url) else None
                secret = {"Authorization": f"Bearer {own.token}"} if own and own.token else {}
                wait = httpx.Timeout(self.settings.http_timeout or None).as_dict()
                request = httpx.Request(
                    "GET" if post is None else "POST",
                    url,
                    headers={**_HEADERS, **headers, **secret},
                    json=post,
                    extensions={"timeout": wait},
                )
                reply = await self._retrying(request, own, limit, retries)
                if reply.status not in _REDIRECTS or "location" not in reply.headers or not follow:
                    return reply._replace(hops=tuple(hops))
                url = url.join(reply.headers["location"])
                hops.append((reply.status, url))
                if url.scheme not in ("http", "https") or url.userinfo:
                    raise Unanswered("it redirects to something other than a plain web address")
                if len(hops) > limits.REDIRECTS:
                    raise Unanswered(f"it redirects more than {limits.REDIRECTS} times")
        except (httpx.InvalidURL, ValueError, OverflowError, ImportError) as error:
            raise Unanswered(f"the address, or the proxy for it, cannot be used ({type(error).__name__})") from error

    async def _retrying(self, request: httpx.Request, own: Host | None, limit: int, retries: int | None) -> Reply:
        name = request.url.netloc.decode()
        host = own or self._hosts[name]
        retries = self.settings.http_retries if retries is None else retries
        paused = False
        for attempt in range(retries + 1):
            reply = None
            try:
                reply = await self._attempt(request, host, limit)
            except SSRFGuardError as error:
                permit = f"--allow-host {host_and_port(request.url)} permits it"
                raise Unanswered(f"{name} is not a public address, so it was not called; {permit}") from error
            except (httpx.TransportError, OSError) as error:
                problem = _explain(error, name, self.settings.http_timeout)
            else:
                if not (reply.is_throttled or reply.status == 408 or 500 <= reply.status < 600):
                    host.failures = 0
                    return reply
                problem = f"{name} answered {reply.status}"
            # On a site, an error page says nothing about the other pages.
            if own or reply is None or reply.is_throttled:
                host.failures, host.problem = host.failures + 1, problem
            told = reply.retry_after if reply else None
            if told is None and reply and reply.is_throttled and (host.pause or reply.status == 403):
                if paused or not host.pause:
                    break
                told, paused = host.pause, True
            if attempt == retries or (told or 0) > _LONGEST_WAIT:
                break
            host.not_before = max(host.not_before, time.monotonic() + (told or 0))
            await asyncio.sleep(min(self.settings.retry_delay * 2 ** min(attempt, 20), _LONGEST_WAIT))
        raise Exhausted(problem, reply)

    async def _attempt(self, request: httpx.Request, host: Host, limit: int) -> Reply:
        async with host.slots:
            if self.has_given_up(host):
                raise Exhausted(host.problem)
            await asyncio.sleep(host.not_before - time.monotonic())
            # One deadline for the whole exchange: httpx's own restarts with every byte.
            async with host.pace, self._slots, asyncio.timeout(self.settings.http_timeout or None):
                response = await self.routes.send(request, trusted=isinstance(host, ServiceHost))
                return await replies.read(response, request.url, limit)

    def has_given_up(self, host: Host) -> bool:
        return host.failures >= max(8, 2 * (self.settings.http_retries + 1))


def _explain(error: Exception, host: str, timeout: float) -> str:
    """Why an attempt failed. Raises Unanswered where another attempt would fail in the same way."""
    for each in _causes(error):
        if isinstance(each, socket.gaierror):
            if each.errno == socket.EAI_AGAIN:
                return f"{host} could not be looked up"
            raise UnknownHost(host) from error
        if isinstance(each, ssl.SSLCertVerificationError):
            raise Unanswered(f"the certificate of {host} is not trusted: {each.verify_message}") from error
        if isinstance(each, TimeoutError | httpx.TimeoutException):
            return f"{host} did not answer within {timeout:g} s"
    return f"{host} could not be reached" if isinstance(error, httpx.ConnectError) else f"{host} broke off"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
