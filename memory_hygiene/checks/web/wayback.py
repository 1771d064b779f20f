"""Archived copies of dead links. They are a courtesy: the archive's failures fail nothing."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urldefrag

import httpx

from memory_hygiene.checks.web.api import Api
from memory_hygiene.checks.web.client import Client
from memory_hygiene.checks.web.replies import Unanswered


class Wayback:
    def __init__(self, client: Client) -> None:
        self._client, self._api = client, Api(client, "wayback", retries=0)

    async def copy_of(self, link: str) -> str | None:
        address, fragment = urldefrag(link)
        # The public archive has no copy of an internal site, and should not learn its addresses.
        if self._client.routes.allows(httpx.URL(address)) and "wayback" not in self._client.settings.apis:
            return None
        try:
            copy = (await self._api.get(f"/wayback/available?url={quote(address, safe='')}", _closest)).facts
            copy = copy or await self._newest(address)
        except Unanswered:
            return None
        return f"{copy}#{fragment}" if copy and fragment else copy

    async def _newest(self, address: str) -> str | None:
        """The availability API often finds nothing where this redirect does."""
        base = self._client.settings.apis.get("wayback", "https://web.archive.org")
        reply = await self._api.probe(f"{base}/web/{address}")
        return str(reply.url) if reply.status == 200 and re.match(r"/web/\d{14}/", reply.url.path) else None


def _closest(body: Any) -> str | None:
    copy = body["archived_snapshots"].get("closest") or {}
    usable = copy.get("available") and str(copy.get("status", 200)) == "200" and re.match(r"https?://", copy["url"])
    return re.sub(r"^http://(?=web\.archive\.org/)", "https://", copy["url"]) if usable else None
