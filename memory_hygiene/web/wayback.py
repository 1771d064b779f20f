"""Archived copies of dead links. They are a courtesy: the archive's failures fail nothing."""

import asyncio
import re
from typing import Any
from urllib.parse import quote, urldefrag

import httpx

from memory_hygiene.web.api import Api
from memory_hygiene.web.client import WebClient
from memory_hygiene.web.replies import Unanswered


class Wayback:
    def __init__(self, client: WebClient) -> None:
        self._client, self._api = client, Api(client, "wayback")
        self._copies: dict[str, str | None] = {}
        self._turn, self._is_down = asyncio.Lock(), False

    async def copy_of(self, link: str) -> str | None:
        address, fragment = urldefrag(link)
        # The public archive has no copy of an internal site, and should not learn its addresses.
        if self._client.routes.allows(httpx.URL(address)) and "wayback" not in self._client.settings.apis:
            return None
        async with self._turn:
            if address not in self._copies and not self._is_down:
                try:
                    answer = await self._api.get(f"/wayback/available?url={quote(address, safe='')}", _closest)
                    self._copies[address] = answer.facts or await self._newest(address)
                except Unanswered:
                    self._is_down = True
        copy = self._copies.get(address)
        return f"{copy}#{fragment}" if copy and fragment else copy

    async def _newest(self, address: str) -> str | None:
        """The availability API often finds nothing where this redirect does."""
        base = self._client.settings.apis.get("wayback", "https://web.archive.org")
        reply = await self._client.fetch(f"{base}/web/{address}", {}, self._api.host, limit=0, follow=False, retries=0)
        found = re.fullmatch(r"(https?://[^/]+)?(/web/\d{14}/.+)", reply.headers.get("location", ""))
        return (found[1] or base) + found[2] if found else None


def _closest(body: Any) -> str | None:
    copy = body["archived_snapshots"].get("closest") or {}
    usable = copy.get("available") and str(copy.get("status", 200)) == "200" and re.match(r"https?://", copy["url"])
    return re.sub(r"^http://(?=web\.archive\.org/)", "https://", copy["url"]) if usable else None
