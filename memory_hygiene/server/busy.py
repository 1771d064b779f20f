"""Repeats a request that found the database busy.

SQLite refuses at once when a transaction that has read wants to write beside another writer. Prefect answers 503 and
leaves the retry to the caller. Its Python client does retry, but its UI does not, so a click would be lost.
"""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
App = Callable[[Scope, Any, Any], Awaitable[None]]

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.0, 1.0, 2.0, 2.0, 2.0)


def retrying(app: App, pauses: tuple[float, ...] = _PAUSES) -> App:
    """After the last pause the caller gets the application's answer, whatever it is."""

    async def with_retries(scope: Scope, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        received: list[Any] = []
        for pause in pauses:
            if await _answered(app, dict(scope), _replaying(received, receive), send):
                return None
            await asyncio.sleep(pause)
        return await app(scope, _replaying(received, receive), send)

    return with_retries


def _replaying(received: list[Any], receive: Any) -> Callable[[], Awaitable[Any]]:
    earlier = iter(received.copy())

    async def again() -> Any:
        if (message := next(earlier, None)) is None:
            received.append(message := await receive())
        return message

    return again


async def _answered(app: App, scope: Scope, receive: Any, send: Any) -> bool:
    busy = False

    async def unless_busy(message: Any) -> None:
        nonlocal busy
        busy = busy or message.get("status") == 503
        if not busy:
            await send(message)

    try:
        await app(scope, receive, unless_busy)
    except Exception:
        if not busy:  # Starlette raises the database's error again after it has answered
            raise
    return not busy
