"""The review page's routes. The page itself holds no data; whatever it asks for needs Prefect's password."""

import base64
import hmac
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from prefect.client.orchestration import get_client
from pydantic import BaseModel

from memory_hygiene.core.errors import HygieneError, Refused
from memory_hygiene.core.model import Proposal, Root
from memory_hygiene.core.settings import Settings
from memory_hygiene.pipeline import decisions, pending
from memory_hygiene.reports import review_page
from memory_hygiene.reports.summary import printable
from memory_hygiene.server.review_runs import Runs
from memory_hygiene.text.secrets import mask

PATH = "/review"
api = APIRouter()


class Decided(BaseModel):
    approve: list[str] = []
    dismiss: dict[str, Literal["not a problem", "history"]] = {}


class Edited(BaseModel):
    text: str
    digest: str


def create(password: str, cwd: Path) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.cwd = cwd
    page, policy = review_page.render()
    expected = b"Basic " + base64.b64encode(password.encode())

    def signed_in(response: Response, authorization: Annotated[str, Header()] = "") -> None:
        # No challenge is sent: a browser would remember the answer, and add it to any site's request.
        if not hmac.compare_digest(authorization.encode(), expected):
            raise HTTPException(401, "That is not the password.")
        response.headers["Cache-Control"] = "no-store"

    @app.get(PATH)
    def show() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": policy})

    @app.exception_handler(HygieneError)
    def explain(_: Request, error: HygieneError) -> JSONResponse:
        return JSONResponse({"detail": printable(mask(str(error)))}, 409)

    app.include_router(api, prefix=f"{PATH}/api", dependencies=[Depends(signed_in)])
    return app


def _runs(request: Request, run: UUID | None = None) -> Iterator[Runs]:
    with get_client(sync_client=True) as client:
        runs = Runs(client, request.app.state.cwd)
        runs.linked = runs.read(run) if run else None
        yield runs


Served = Annotated[Runs, Depends(_runs)]


@api.get("/pending")
def queue(runs: Served) -> dict[str, Any]:
    return review_page.queue(pending.load(runs.settings()))


@api.post("/settle")
def settle(decided: Decided, runs: Served) -> dict[str, Any]:
    """An approved id that is no longer pending goes to the flow all the same, which says so."""
    settings, approved = runs.settings(), [*dict.fromkeys(decided.approve)]
    if decided.dismiss.keys() & approved:
        raise Refused("a proposal cannot be both approved and dismissed")
    proposals = {each.id: each for plan in pending.load(settings) for each in plan.proposals}
    dismissed = {key: why for key, why in decided.dismiss.items() if key in proposals}
    for why in set(dismissed.values()):
        decisions.dismiss([proposals[key] for key in dismissed if dismissed[key] == why], why, settings)
    roots = {proposals[key].root for key in (*approved, *dismissed) if key in proposals}
    if approved:
        return {"run": runs.resume(approved, roots) or runs.apply(approved), "dismissed": len(dismissed)}
    if roots and all(key in dismissed for key, each in proposals.items() if each.root in roots):
        runs.resume([], roots)  # with nothing left to ask, it would wait until it timed out
    return {"run": None, "dismissed": len(dismissed)}


@api.get("/proposals/{key}/page")
def page_of(key: str, runs: Served) -> dict[str, str]:
    return {"text": printable(decisions.page_text(*_found(key, settings := runs.settings()), settings))}


@api.get("/proposals/{key}/edit")
def text_to_edit(key: str, runs: Served) -> Edited:
    text, digest = decisions.text_to_edit(*_found(key, settings := runs.settings()), settings)
    return Edited(text=text, digest=digest)


@api.post("/proposals/{key}/edit")
def edit(key: str, body: Edited, runs: Served) -> dict[str, str]:
    return {"id": decisions.edited(*_found(key, settings := runs.settings()), body.text, body.digest, settings).id}


@api.post("/proposals/{key}/other-way")
def other_way(key: str, runs: Served) -> dict[str, str]:
    return {"id": decisions.the_other_way(*_found(key, settings := runs.settings()), settings).id}


@api.post("/check")
def check(runs: Served) -> dict[str, UUID]:
    return {"run": runs.check()}


@api.get("/runs/{key}")
def status(key: UUID, runs: Served) -> dict[str, Any]:
    return runs.status(runs.read(key))


@api.post("/runs/{key}/undo")
def undo(key: UUID, runs: Served) -> dict[str, UUID]:
    return {"run": runs.undo(runs.read(key))}


def _found(key: str, settings: Settings) -> tuple[Proposal, Root]:
    for plan in pending.load(settings):
        for proposal in plan.proposals:
            if proposal.id == key:
                return proposal, plan.root
    raise Refused("this proposal is no longer pending: a newer run replaced it, or it was settled elsewhere")
