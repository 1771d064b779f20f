"""Runs the checkers. Only a check that is online imports this, and with it httpx and asyncio."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from memory_hygiene.core.cache import Cache
from memory_hygiene.core.errors import ServiceDown
from memory_hygiene.core.model import Results
from memory_hygiene.core.settings import Settings
from memory_hygiene.web import arxiv, doi, github, huggingface, links, npm, pypi, zenodo
from memory_hygiene.web.checker import Checker
from memory_hygiene.web.client import WebClient
from memory_hygiene.web.question import Question
from memory_hygiene.web.wayback import Wayback

_CHECKERS: dict[str, type[Checker]] = {
    "links": links.Links,
    "github": github.GitHub,
    "doi": doi.Doi,
    "arxiv": arxiv.Arxiv,
    "zenodo": zenodo.Zenodo,
    "pypi": pypi.PyPI,
    "npm": npm.Npm,
    "huggingface": huggingface.HuggingFace,
}


def run(batches: Mapping[str, Sequence[Question]], settings: Settings) -> list[tuple[Results, ServiceDown | None]]:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:  # a thread has room for one event loop
            return pool.submit(run, batches, settings).result()
    return asyncio.run(_all(batches, settings))


async def _all(
    batches: Mapping[str, Sequence[Question]], settings: Settings
) -> list[tuple[Results, ServiceDown | None]]:
    with Cache() as cache:
        client = WebClient(settings, cache)
        wayback = Wayback(client)
        checkers = [_CHECKERS[service](client, wayback) for service in batches]
        try:
            return await asyncio.gather(*map(Checker.run, checkers, batches.values()))
        finally:
            await client.routes.close()
