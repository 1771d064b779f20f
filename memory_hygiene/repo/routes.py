"""Web routes such as `/settings`, in frameworks where a route is a file."""

from __future__ import annotations

import re
from collections.abc import Iterable

_FILE = re.compile(
    r"(?:^|/)app((?:/[^/]+)*)/(?:page|route)\.[jt]sx?$"
    r"|(?:^|/)routes((?:/[^/]+)*)/\+(?:page\.svelte|server\.[jt]s)$"
    r"|(?:^|/)pages((?:/[a-z0-9\[][^/.A-Z]*)+?)(?:/index)?\.(?:[jt]sx?|vue|astro)$"
)
_NAMED = re.compile(r"/\+?(?:page|route|server)\.")
REDIRECTING = ("next.config.js", "next.config.mjs", "next.config.ts", "vercel.json", "netlify.toml", "middleware.ts")


def of_files(paths: Iterable[str]) -> dict[str, list[str]]:
    """Route -> the files that serve it. A group in brackets and a locale are no part of a route."""
    routes: dict[str, list[str]] = {}
    for path in sorted(paths):
        if (route := of_file(path)) is not None:
            routes.setdefault(route, []).append(path)
    return routes


def of_file(path: str) -> str | None:
    found = _FILE.search(path) if "pages/" in path or _NAMED.search(path, path.rfind("/")) else None
    return re.sub(r"/\([^/]*\)|/\[(?:locale|lang)\]", "", found[found.lastindex or 0]) if found else None


def is_served(route: str, routes: Iterable[str]) -> bool:
    """Whether a route with a parameter matches, or the route is the stem of others."""
    wanted = route.split("/")
    for other in routes:
        parts = other.split("/")
        same = all(part == name or part.startswith("[") for part, name in zip(parts, wanted, strict=False))
        if same and (len(parts) >= len(wanted) or "..." in parts[-1]):
            return True
    return False
