"""Puts a run's artifacts in the order to read them. Prefect's UI asks for them by id, and ids are random."""

import json
from typing import Any

from memory_hygiene.server.busy import App, Scope

_FIRST = ("applied", "restored", "summary", "proposals", "findings", "roster", "roots", "snapshot")


def artifacts_in_order(app: App) -> App:
    async def ordered(scope: Scope, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["path"] != "/api/artifacts/filter":
            return await app(scope, receive, send)
        asked: list[Any] = []
        answered: list[Any] = []

        async def listen() -> Any:
            asked.append(message := await receive())
            return message

        async def hold(message: Any) -> None:
            answered.append(message)

        uncompressed = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
        await app({**scope, "headers": uncompressed}, listen, hold)
        start, body = answered[0], _body(answered)
        if start["status"] == 200 and _is_of_one_run(json.loads(_body(asked) or "{}") or {}):
            body = json.dumps(sorted(json.loads(body), key=_place)).encode()
        headers = [pair for pair in start["headers"] if pair[0] != b"content-length"]
        await send({**start, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return None

    return ordered


def _body(messages: list[Any]) -> bytes:
    return b"".join(each.get("body", b"") for each in messages)


def _is_of_one_run(query: dict[str, Any]) -> bool:
    return query.get("sort") == "ID_DESC" and bool((query.get("artifacts") or {}).get("flow_run_id"))


def _place(artifact: dict[str, Any]) -> tuple[int, str]:
    """The gates come last, by number."""
    key = artifact["key"] or ""
    return _FIRST.index(key) if key in _FIRST else len(_FIRST), key
