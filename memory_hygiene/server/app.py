"""The server process: Prefect's own application and the review page, closed to every origin but itself."""

import asyncio
import os
import sys
import threading
from pathlib import Path
from typing import Any

import uvicorn
from filelock import FileLock

from memory_hygiene.core.collector import collect_rarely
from memory_hygiene.server.busy import App, Scope, retrying
from memory_hygiene.server.launch import HOST, home, password
from memory_hygiene.server.ordering import artifacts_in_order


def same_origin(app: App) -> App:
    """CORS only hides answers. This refuses the request, also from a name that was rebound to loopback."""

    async def guarded(scope: Scope, receive: Any, send: Any) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope.get("headers", ())}
        host = headers.get("host", "")
        # Any port will do, so that an SSH tunnel works.
        ours = host.partition(":")[0] in (HOST, "localhost") and headers.get("origin") in (None, f"http://{host}")
        if scope["type"] == "lifespan" or ours:
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await send({"type": "http.response.start", "status": 403, "headers": [(b"content-type", b"text/plain")]})
            await send({"type": "http.response.body", "body": b"This server answers only its own pages.\n"})

    return guarded


def with_review(prefect: App) -> App:
    from memory_hygiene.server import review  # the embedded server starts sooner without it

    page = review.create(password(), Path(os.environ.get("MEMORY_HYGIENE_SERVED_IN", ".")))

    async def routed(scope: Scope, receive: Any, send: Any) -> None:
        is_ours = scope["type"] == "http" and f"{scope['path']}/".startswith(f"{review.PATH}/")
        await (page if is_ours else prefect)(scope, receive, send)

    return routed


def main(port: int, ui: bool) -> None:
    os.environ.update(
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=f"http://{HOST}:{port}",
        PREFECT_UI_API_URL="/api",
        PREFECT_UI_STATIC_DIRECTORY=str(home() / "ui"),
        PREFECT_API_BLOCKS_REGISTER_ON_START=str(ui),
    )
    from prefect.server.api.server import create_app  # Prefect reads its settings on import

    prefect = retrying(create_app(ephemeral=not ui, final=True))
    app = same_origin(with_review(artifacts_in_order(prefect)) if ui else prefect)
    server = uvicorn.Server(uvicorn.Config(app, HOST, port, log_level="warning", timeout_graceful_shutdown=2))

    def stop_with_parent() -> None:
        os.read(0, 1)
        server.should_exit = True

    async def serve() -> None:
        # Two servers that migrate one new database at once would trip over each other.
        with FileLock(home() / "start.lock"):
            serving = asyncio.create_task(server.serve())
            while not server.started and not serving.done():
                await asyncio.sleep(0.05)
        await serving

    threading.Thread(target=stop_with_parent, daemon=True).start()
    asyncio.run(serve())


if __name__ == "__main__":
    collect_rarely()
    main(int(sys.argv[1]), sys.argv[2] == "ui")
