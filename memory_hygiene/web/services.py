"""Runs the checkers. Only a check that is online imports this, and with it httpx and asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import ServiceDown
from memory_hygiene.core.model import Results
from memory_hygiene.core.settings import Settings
from memory_hygiene.web import arxiv, doi, github, huggingface, links, npm, pypi, zenodo
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.client import Client
from memory_hygiene.web.question import Question
from memory_hygiene.web.wayback import Wayback

CHECKERS: dict[str, type[Checker]] = {
    "links": links.Links,
    "github": github.GitHub,
    "doi": doi.Doi,
    "arxiv": arxiv.Arxiv,
    "zenodo": zenodo.Zenodo,
    "pypi": pypi.PyPI,
    "npm": npm.Npm,
    "huggingface": huggingface.HuggingFace,
}


class Asked(NamedTuple):
    results: Results
    outage: ServiceDown | None


def run(batches: Mapping[str, Sequence[Question]], settings: Settings) -> list[Asked]:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:  # a thread has room for one event loop
            return pool.submit(run, batches, settings).result()
    return asyncio.run(_all(batches, settings))


async def _all(batches: Mapping[str, Sequence[Question]], settings: Settings) -> list[Asked]:
    with Cache() as cache:
        client = Client(settings, cache)
        wayback = Wayback(client)
        checkers = [CHECKERS[service](client, wayback) for service in batches]
        try:
            return await asyncio.gather(*map(_one, checkers, batches.values()))
        finally:
            await client.routes.close()


async def _one(checker: Checker, batch: Sequence[Question]) -> Asked:
    results = await checker.run(batch)
    return Asked(results, next(filter(None, (api.outage() for api in checker.apis)), None))
