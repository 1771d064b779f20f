"""Decides how a request leaves the machine. An address that memory or a redirect chose must be public."""

import asyncio
import ipaddress
from collections.abc import Iterable
from functools import cache, cached_property
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import httpx
from ssrfguard import Policy, resolve
from ssrfguard.httpx import AsyncSafeTransport


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def origin(url: httpx.URL) -> tuple[str, str, int]:
    return url.scheme, url.host, port_of(url)


def host_and_port(url: httpx.URL) -> str:
    return f"[{url.host}]:{port_of(url)}" if ":" in url.host else f"{url.host}:{port_of(url)}"


class Routes:
    """Bare transports, not clients: they keep no cookies, read no .netrc and follow no redirect by themselves."""

    def __init__(self, allowed: Iterable[str]) -> None:
        self._allowed = {host.lower().rpartition("://")[2].rstrip("/") for host in allowed}
        self._transports: dict[tuple[bool, str | None], httpx.AsyncHTTPTransport] = {}
        self._proxies = getproxies()

    def allows(self, url: httpx.URL) -> bool:
        return not self._allowed.isdisjoint((url.host, f"[{url.host}]", host_and_port(url)))

    async def send(self, request: httpx.Request, *, trusted: bool) -> httpx.Response:
        """Raises SSRFGuardError for an address that is refused. The response's body is still unread."""
        guarded, proxy = not (trusted or self.allows(request.url)), self._proxy(request.url)
        if guarded and proxy:
            # A proxy makes the connection, so it cannot be pinned. The name is still vetted here first.
            await asyncio.to_thread(resolve, _policy().check_url(str(request.url)), policy=_policy())
        pinned = guarded and not proxy
        key = (pinned, proxy)
        if key not in self._transports:
            self._transports[key] = (
                AsyncSafeTransport(policy=_policy(), verify=self._tls)
                if pinned
                else httpx.AsyncHTTPTransport(verify=self._tls, proxy=proxy)
            )
        return await self._transports[key].handle_async_request(request)

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    @cached_property
    def _tls(self) -> SSLContext:
        return httpx.create_ssl_context()

    def _proxy(self, url: httpx.URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or is_loopback(url.host) or proxy_bypass(host_and_port(url)):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _policy() -> Policy:
    return Policy(allowed_ports=frozenset(range(1, 65536)))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
