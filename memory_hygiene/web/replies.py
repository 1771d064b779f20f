"""What comes back from the web: a bounded reply, or the reason why there is none."""

import re
import time
import zlib
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx


class Unanswered(Exception):
    """A claim could not be checked. The message says why."""


class UnknownHost(Unanswered):
    """The name did not resolve, which is also what every name does on a machine that is offline."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} does not resolve from this machine")
        self.host = host


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes
    url: httpx.URL
    cut: bool  # the body went on past the limit
    hops: tuple[tuple[int, httpx.URL], ...] = ()  # each redirect's status, and where it led

    @property
    def validators(self) -> dict[str, str]:
        """The headers that let the server answer 304 next time."""
        names = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
        return {ask: value for ask, name in names.items() if (value := self.headers.get(name, "")) and value.isascii()}

    @property
    def is_throttled(self) -> bool:
        """GitHub says 403 for a spent quota as well as for a refusal."""
        hinted = "retry-after" in self.headers or self.headers.get("x-ratelimit-remaining") == "0"
        said = self.body[:500].lower()
        if self.status == 200:  # its GraphQL may refuse with that status
            return self.url.path.endswith("/graphql") and b"secondary rate limit" in said
        return self.status == 429 or (self.status == 403 and (hinted or b"rate limit" in said))

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait, in whichever way it says so."""
        told = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", told):
            return float(told)
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(told).timestamp() - time.time())
        if window := re.search(r"\br=0;\s*t=([0-9]{1,9})", self.headers.get("ratelimit", "")):
            return float(window[1])
        reset = self.headers.get("x-ratelimit-reset", "")
        if self.headers.get("x-ratelimit-remaining", "0") == "0" and re.fullmatch(r"[0-9]{1,12}", reset):
            return max(0.0, int(reset) - time.time())
        return None


async def read(response: httpx.Response, url: httpx.URL, limit: int) -> Reply:
    """Inflates by hand, since httpx would expand a whole chunk before anyone could count it."""
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    inflater, body = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray()
    try:
        async for chunk in response.aiter_raw():
            body += inflater.decompress(chunk, limit + 1 - len(body)) if packed else chunk
            if len(body) > limit or inflater.eof:
                break
    except zlib.error as error:
        raise Unanswered(f"{url.host} sent a body that cannot be decompressed") from error
    finally:
        await response.aclose()
    return Reply(response.status_code, response.headers, bytes(body[:limit]), url, len(body) > limit)
