import asyncio

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from memory_hygiene.server.busy import retrying


@pytest.mark.parametrize(
    ("failures", "status", "answer", "tries"),
    [(0, 503, 200, 1), (2, 503, 200, 3), (9, 503, 503, 3), (1, 500, 500, 1)],
)
def test_only_a_busy_answer_is_repeated_with_the_whole_body_and_not_for_ever(failures, status, answer, tries):
    bodies = []

    async def write(request):
        bodies.append(await request.body())
        if len(bodies) <= failures:
            raise OSError("database is locked")
        return Response()

    async def pieces():
        yield b"one "
        yield b"two"

    app = Starlette(
        routes=[Route("/", write, methods=["POST"])],
        exception_handlers={Exception: lambda request, error: Response(status_code=status)},
    )
    transport = httpx.ASGITransport(retrying(app, pauses=(0, 0)), raise_app_exceptions=False)
    response = asyncio.run(httpx.AsyncClient(transport=transport).post("http://server.invalid/", content=pieces()))

    assert (response.status_code, bodies) == (answer, [b"one two"] * tries)
